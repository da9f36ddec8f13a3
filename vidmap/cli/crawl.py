"""`vidmap crawl`."""

from crawler.config.options import Options
from crawler.run.crawl import Crawl
from crawler.run.job import open_walk
from vidmap.cli.export import conclude
from vidmap.cli.progress import run_with_progress


def run(options: Options) -> int:
    with open_walk("crawl", options) as (job, session):
        crawl = Crawl(job, session)
        run_with_progress(crawl)
    assert crawl.export
    for finding in crawl.export.report.findings:
        finding.file = finding.file or session.file_of(finding.url)
    return conclude(crawl.export.report, options)
