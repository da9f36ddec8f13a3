"""`vidmap why`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from crawler.cli.terminal import print_json, say
from crawler.cli.verdicts import outcome_of, verdict_record
from crawler.job import Job, reporting_state_errors, resume, saved_state, site_of
from crawler.options import Options
from crawler.scope import Scope
from crawler.summary import counted
from crawler.target import Target, web_address
from pipelines.identity import keys_of
from pipelines.model import Video
from pipelines.observations import Outcome
from pipelines.robots import rules_of
from pipelines.rules.standing import key_of, name_of
from pipelines.store import Store
from pipelines.tasks import Kind
from pipelines.urls import origin_of
from pipelines.verdicts import Verdict

_SHOWN_PER_REASON = 3
_KEPT_PER_REASON = 1000


def run(options: Options, subject: str) -> int:
    url = web_address(subject) if " " not in subject.strip() else None
    path = _state_for(url, options)
    with reporting_state_errors(path), closing(Store.open(path)) as store:
        job = resume(store, "why", options)
        site = site_of(store)
        page_url = (
            Scope(site, site).page(url or subject, site) if url or subject[0] == "/" else None
        )
        groups: dict[tuple[str, str | None], list[tuple[str, Verdict]]] = {}
        totals: Counter[tuple[str, str | None]] = Counter()
        for loc, verdict in _matches(job, subject, url, page_url):
            key = key_of(verdict), verdict.reason
            totals[key] += 1
            if totals[key] <= _KEPT_PER_REASON:
                groups.setdefault(key, []).append((loc, verdict))
        answer = None if groups else _why_nothing(job, subject, page_url)
    if options.json:
        videos = [{"loc": loc} | verdict_record(v) for group in groups.values() for loc, v in group]
        print_json({"videos": videos, "answer": answer})
        return 0
    for key, group in sorted(groups.items(), key=lambda item: item[1][0][1].reason is not None):
        say(name_of(group[0][1].video), bold=True)
        for loc, verdict in group[:_SHOWN_PER_REASON]:
            say(f"  {loc}: {outcome_of(verdict)}")
        if (more := totals[key] - _SHOWN_PER_REASON) > 0:
            say(f"  ... and {counted(more, 'more page')} like these")
    if answer:
        say(answer)
    return 0


def _state_for(url: str | None, options: Options) -> Path:
    if url and not options.state and Target(url).state_file().is_file():
        options = replace(options, target=url)
    return saved_state(options)


def _matches(
    job: Job, subject: str, url: str | None, page_url: str | None
) -> Iterator[tuple[str, Verdict]]:
    judge = job.judging.judge(job.store, site_of(job.store))
    page = job.store.pages.get(page_url) if page_url else None
    if page and page.videos:
        yield from ((page.url, verdict) for verdict in judge.selected(page).verdicts)
        return
    keys = set(keys_of(Video(player_loc=url), job.judging.providers)) if url else set()
    words = subject.strip().casefold()
    for judged in judge.pages():
        for verdict in judged.verdicts:
            names = [verdict.video.title or "", *verdict.seen.keys]
            if keys.intersection(verdict.seen.keys) or any(
                words in name.casefold() for name in names
            ):
                yield judged.page.url, verdict


def _why_nothing(job: Job, subject: str, page_url: str | None) -> str:
    if not page_url:
        return f"No crawled page has a video that matches {subject!r}. Ask about its page instead."
    page = job.store.pages.get(page_url)
    robots = job.store.checks.get(Kind.ROBOTS, f"{origin_of(page_url)}/robots.txt")
    if job.judging.excluded(page_url):
        fate = "is excluded in the settings"
    elif robots and not rules_of(robots.text).allows(page_url, "vidmap"):
        fate = "is closed to vidmap by robots.txt"
    elif not page:
        known = job.store.tasks.get(Kind.PAGE, page_url, "")
        fate = (
            "has not been visited yet" if known else "is named by no link or sitemap that was read"
        )
    elif page.redirect:
        fate = f"redirects to {page.redirect}"
    elif page.doubt:
        fate = f"gave no usable answer ({page.doubt.value or page.doubt.rule})"
    elif page.outcome is Outcome.GONE:
        fate = f"answers {page.status}"
    elif page.facts.script_built:
        fate = "is an empty shell that scripts fill; crawl with --render auto"
    else:
        fate = "held no video when it was crawled"
    return f"{page_url} {fate}. `vidmap inspect` shows the page as it is now."
