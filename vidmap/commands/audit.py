"""Crawl a site and write the audit's report."""

from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from crawler.compatibility import with_scrapy_settings
from crawler.config.options import Options
from crawler.net.session import Session
from crawler.reactor import RunningSpider, project_settings
from crawler.run.crawl import Crawl
from crawler.run.job import open_walk
from crawler.spiders.videos import VideosSpider
from exporters.audit import AuditSummary, audit
from pipelines.errors import UsageError
from pipelines.rules import Finding
from vidmap.commands.crawl import Observer

DEFAULT_FOLDER = "vidmap-audit"


class AuditResult(AuditSummary):
    """All of audit.json."""

    findings: list[Finding]
    fixed: list[Finding]
    videos: list[dict[str, Any]]


class FinishedAudit(NamedTuple):
    summary: AuditSummary
    folder: Path
    session: Session


def run(options: Options, observe: Observer = lambda crawl: None) -> FinishedAudit:
    if "://" in (options.out or ""):
        raise UsageError("An audit is written to a local folder. Name one with -o.")
    out = Path(options.out or DEFAULT_FOLDER)
    settings = project_settings()
    with open_walk("audit", with_scrapy_settings(options, settings)) as (job, session):
        crawl = Crawl(job, session)
        observe(crawl)
        RunningSpider(VideosSpider, settings, crawl=crawl).wait(lambda: observe(crawl))
        out.mkdir(parents=True, exist_ok=True)
        store, judging, site = job.store, job.judging, session.scope.site
        judge = judging.judge(store, site)
        summary = audit(
            store, judge, out, site, judging.ignores, session.file_of, session.scope.page
        )
        store.sitemaps.drop_bodies()
        store.runs.end()
        store.commit()
    return FinishedAudit(summary, out, session)


def read_result(folder: Path) -> AuditResult:
    return msgspec.json.decode((folder / "audit.json").read_bytes(), type=AuditResult)
