"""`vidmap crawl`."""

from crawler.cli.export import conclude
from crawler.cli.progress import run_with_progress
from crawler.crawl import Crawl
from crawler.job import open_walk
from crawler.options import Options


def run(options: Options) -> int:
    with open_walk("crawl", options) as (job, session):
        crawl = Crawl(job, session)
        run_with_progress(crawl)
    assert crawl.export
    for finding in crawl.export.report.findings:
        finding.file = finding.file or session.file_of(finding.url)
    return conclude(crawl.export.report, options)
