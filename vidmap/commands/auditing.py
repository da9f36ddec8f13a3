"""Crawl a site and write the audit's report."""

from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from crawler.compatibility import with_scrapy_settings
from crawler.config.options import AUDIT_FOLDER, Options
from crawler.net.session import Session
from crawler.reactor import RunningSpider, project_settings
from crawler.run.job import Job, open_crawl
from crawler.run.site_crawl import Crawl
from crawler.spiders.helpers import LandingSpider
from crawler.spiders.videos import VideosSpider
from exporters.audit import Auditor
from exporters.audit.audit_json import AuditResult, AuditSummary
from exporters.audit.auditor import WrittenAudit
from exporters.audit.baseline_audit import BaselineAudit
from exporters.audit.findings_store import FileOf
from exporters.audit.google_columns import SearchConsoleColumns
from exporters.audit.report.overview_rows import TrendPoint
from exporters.audit.report.sender import Sender
from exporters.engines.indexing_report import ReportedVideo, read_indexing_report
from exporters.engines.search_console import require_google_extra
from pipelines.errors import UsageError
from pipelines.model.page import Page
from pipelines.store import Store
from pipelines.store.audits import Reported
from vidmap.commands.crawling import Observer

_LONGEST_TREND = 30


class FinishedAudit(NamedTuple):
    written: WrittenAudit
    folder: Path
    file_of: FileOf
    # The last audits of the same series, oldest first. It ends with this one.
    trend: list[TrendPoint]


def run(options: Options, observe: Observer = lambda crawl: None) -> FinishedAudit:
    if "://" in (options.out or ""):
        raise UsageError("An audit is written to a local folder. Name one with -o.")
    out = Path(options.out or AUDIT_FOLDER)
    if options.search_console:
        require_google_extra()
    baseline = BaselineAudit(Path(options.baseline), out) if options.baseline else None
    sender = Sender.of(options.report_by, options.report_logo)
    settings = project_settings()
    with ExitStack() as held:
        opened = open_crawl("audit", with_scrapy_settings(options, settings))
        job, session = held.enter_context(opened)
        store, judging = job.store, job.judging
        reported = _read_download(options, session.scope.site)
        crawl = Crawl(job, session)
        observe(crawl)
        RunningSpider(VideosSpider, settings, crawl=crawl).wait(lambda: observe(crawl))
        out.mkdir(parents=True, exist_ok=True)
        site, page_of = session.scope.site, session.scope.page
        auditor = Auditor(store, crawl.judge, site, judging.ignores, session.file_of, page_of)
        auditor.sender, auditor.reported = sender, Reported(job.state.main, job.series)
        if baseline:
            # The state's own history is neither read nor changed.
            scratch = held.enter_context(closing(Store.open(None)))
            auditor.reported, auditor.has_baseline = baseline.as_history(scratch, site), True
        if options.search_console or reported is not None:
            api = options.search_console, options.google_endpoint
            auditor.google = SearchConsoleColumns(
                store, site, page_of, judging.providers, *api, reported, partial(_look_up, session)
            )
        written = auditor.write(out)
        store.sitemaps.drop_bodies()
        store.runs.end()
        store.commit()
        trend = _extend_trend(job, written.summary)
    return FinishedAudit(written, out, session.file_of, trend)


def fail_on(options: Options) -> str:
    return options.fail_on or ("new" if options.baseline else "error")


def _extend_trend(job: Job, summary: AuditSummary) -> list[TrendPoint]:
    """Add this audit to its series in the state. One with a baseline belongs to no series."""
    trend = [TrendPoint(summary.audited_at, summary.funnel.found, summary.funnel.eligible)]
    if not job.options.baseline:
        main, key = job.state.main, f"trend {job.series}"
        trend = [*(main.recall(key, list[TrendPoint]) or ()), *trend][-_LONGEST_TREND:]
        with main.db:
            main.remember(key, trend)
    return trend


def _look_up(session: Session, urls: list[str]) -> dict[str, Page]:
    landings: dict[str, Page] = {}
    if urls:
        RunningSpider(
            LandingSpider, project_settings(), session=session, urls=urls, landings=landings
        ).wait()
    return landings


def _read_download(options: Options, site: str) -> list[ReportedVideo] | None:
    """Read it before the crawl, so that a bad file costs no time."""
    paths = list(map(Path, options.search_console_export))
    return [row for path in paths for row in read_indexing_report(path, site)] if paths else None


def read_result(folder: Path) -> AuditResult:
    return msgspec.json.decode((folder / "audit.json").read_bytes(), type=AuditResult)
