"""Crawl a site and write the audit's report."""

from pathlib import Path
from typing import NamedTuple

import msgspec

from crawler.compatibility import with_scrapy_settings
from crawler.config.options import Options
from crawler.reactor import RunningSpider, project_settings
from crawler.run.crawl import Crawl
from crawler.run.job import open_walk
from crawler.spiders.videos import VideosSpider
from exporters.audit import Auditor, AuditSummary
from exporters.audit.changes import recover_last_audit
from exporters.audit.document import AuditResult
from exporters.audit.results import FileOf
from pipelines.errors import UsageError
from pipelines.rules.history import Alarms
from vidmap.commands.crawl import Observer

DEFAULT_FOLDER = "vidmap-audit"


class FinishedAudit(NamedTuple):
    summary: AuditSummary
    alarms: Alarms
    folder: Path
    file_of: FileOf


def run(options: Options, observe: Observer = lambda crawl: None) -> FinishedAudit:
    if "://" in (options.out or ""):
        raise UsageError("An audit is written to a local folder. Name one with -o.")
    out = Path(options.out or DEFAULT_FOLDER)
    settings = project_settings()
    with open_walk("audit", with_scrapy_settings(options, settings)) as (job, session):
        store, judging = job.store, job.judging
        if store.site:
            recover_last_audit(store, judging.judge(store, store.site))
        crawl = Crawl(job, session)
        observe(crawl)
        RunningSpider(VideosSpider, settings, crawl=crawl).wait(lambda: observe(crawl))
        out.mkdir(parents=True, exist_ok=True)
        site = session.scope.site
        auditor = Auditor(
            store,
            judging.judge(store, site),
            site,
            judging.ignores,
            session.file_of,
            session.scope.page,
            crawl.measurements,
        )
        summary, alarms = auditor.write(out)
        store.sitemaps.drop_bodies()
        store.runs.end()
        store.commit()
    return FinishedAudit(summary, alarms, out, session.file_of)


def read_result(folder: Path) -> AuditResult:
    return msgspec.json.decode((folder / "audit.json").read_bytes(), type=AuditResult)
