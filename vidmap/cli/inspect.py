"""`vidmap inspect`."""

from contextlib import closing
from pathlib import Path

from crawler.config.options import Options
from crawler.config.target import Target, parse_target
from crawler.run.counts import counted
from crawler.run.inspection import inspect_page
from crawler.run.job import Job, resume
from pipelines.model.reasons import Reason
from pipelines.model.verdicts import JudgedPage
from pipelines.rules import Ignores
from pipelines.rules.page import page_findings
from pipelines.store import Store
from pipelines.store.database import reporting_state_errors
from vidmap.cli.terminal import print_json, say, show_findings
from vidmap.cli.verdicts import show_verdict, verdict_record

# What one page cannot show by itself.
_SITE_WIDE = (Reason.FURNITURE, Reason.LISTING_PAGE, Reason.NOT_CANONICAL, Reason.EXCLUDED)


def run(options: Options, subject: str, saved_from: str | None) -> int:
    target = parse_target(subject, wants_file=True)
    judged = _judged(target, saved_from, options)
    ignores = Ignores(list(options.ignore))
    findings = [finding for finding in page_findings(judged) if not ignores.covers(finding)]
    videos = [verdict for verdict in judged.verdicts if not verdict.seen.ignored]
    ignored = [verdict for verdict in judged.verdicts if verdict.seen.ignored]
    if options.json:
        print_json(
            {
                "url": judged.page.url,
                "videos": [verdict_record(verdict) for verdict in videos],
                "ignored": [verdict_record(verdict) for verdict in ignored],
                "findings": findings,
            }
        )
        return 0
    moved = f" It redirects to {judged.page.redirect}." if judged.page.redirect else ""
    say(f"{judged.page.url}: {counted(len(videos), 'video')}, {len(ignored):,} ignored.{moved}\n")
    for verdict in (*videos, *ignored):
        show_verdict(verdict)
    show_findings(findings, most_per_rule=20, here=judged.page.url)
    return 0


def _judged(target: Target, saved_from: str | None, options: Options) -> JudgedPage:
    """Under the last crawl's settings and site-wide choices, if there was one."""
    state = Path(options.state) if options.state else target.state_file() if target.url else None
    if not (state and state.is_file()):
        return inspect_page(target, saved_from, options)
    with reporting_state_errors(state), closing(Store.open(state)) as store:
        job = resume(store, "inspect", options)
        judged = inspect_page(target, saved_from, job.options)
        _add_site_wide_reasons(judged, job)
    return judged


def _add_site_wide_reasons(judged: JudgedPage, job: Job) -> None:
    store = job.store
    if not (store.site and (page := store.pages.get(judged.page.url))):
        return
    for saved in job.judging.judge(store, store.site).selected(page).verdicts:
        for verdict in judged.verdicts if saved.reason in _SITE_WIDE else ():
            if not verdict.seen.ignored and set(verdict.seen.keys) & set(saved.seen.keys):
                verdict.reason, verdict.detail = saved.reason, saved.detail
