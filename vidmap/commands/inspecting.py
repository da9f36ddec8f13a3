"""Read one page and check its videos, and give a result as `inspect` and `why` do in JSON."""

from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from crawler.config.options import Options
from crawler.config.target import Target, parse_target
from crawler.run.inspection import Inspection
from crawler.run.job import Job, open_last_run
from exporters.formats.rows import video_record
from pipelines.model.page import Page
from pipelines.model.results import Result, results_of
from pipelines.rules import Finding, Ignores, finding_of
from pipelines.rules.page_rules import page_findings


class InspectedPage(NamedTuple):
    page: Page
    videos: list[Result]
    # Adverts, backgrounds and other things that are not the page's videos.
    ignored: list[Result]
    findings: list[Finding]
    watch_page: bool
    # What a saved file cannot show.
    caveat: str


def run(options: Options, subject: str, saved_from: str | None) -> InspectedPage:
    """Use the last crawl's settings and what it learned of the site, if there was one."""
    target = parse_target(subject, wants_file=True)
    state = Path(options.state) if options.state else target.state_file() if target.url else None
    if not (state and state.is_file()):
        return _inspected(target, saved_from, options)
    with open_last_run(options, state) as (job, _):
        return _inspected(target, saved_from, job.options, job)


def _inspected(
    target: Target, saved_from: str | None, options: Options, job: Job | None = None
) -> InspectedPage:
    with closing(Inspection(target, saved_from, options)) as inspection:
        if target.path:
            inspection.read_file(target.path)
        if inspection.needs_requests():
            from crawler.reactor import RunningSpider, project_settings
            from crawler.spiders.helpers import PageSpider

            RunningSpider(PageSpider, project_settings(), inspection=inspection).wait()
        judged = inspection.judged(job)
    saved, ignores = inspection.saved_page, Ignores(list(options.ignore))
    results, findings = list(results_of(judged)), page_findings(judged)
    findings += (finding_of(fault, judged.page.url) for fault in inspection.unmatched_settings)
    if not saved.has_scripts:
        findings = [each for each in findings if each.rule != "player-without-markup"]
    return InspectedPage(
        judged.page,
        [each for each in results if not each.ignored],
        [each for each in results if each.ignored],
        [finding for finding in findings if not ignores.covers(finding)],
        judged.is_watch_page,
        saved.caveat,
    )


def result_record(result: Result) -> dict[str, Any]:
    return video_record(result.video) | {
        "listed": result.reason is None,
        "reason": result.reason,
        "detail": result.detail,
        "reasons": result.reasons,
        "obstacles": [fault.rule for fault in result.obstacles],
        "provider": result.provider,
        "sources": result.sources,
        "sightings": [
            {"syntax": each.syntax, "via": each.via, "region": each.region, "hidden": each.hidden}
            for each in result.sightings
        ],
    }
