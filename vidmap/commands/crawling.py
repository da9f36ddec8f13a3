"""Crawl a site and publish its videos."""

from collections.abc import Callable

from crawler.compatibility import with_scrapy_settings
from crawler.config.options import Options
from crawler.reactor import RunningSpider, project_settings
from crawler.run.job import open_crawl
from crawler.run.site_crawl import Crawl
from crawler.spiders.videos import VideosSpider
from exporters.publish.report import Report
from vidmap.commands.exporting import published

# Called when the crawl starts, and then a few times a second.
Observer = Callable[[Crawl], None]


def run(options: Options, observe: Observer = lambda crawl: None) -> Report:
    settings = project_settings(publishes=True)
    with open_crawl("crawl", with_scrapy_settings(options, settings)) as (job, session):
        crawl = Crawl(job, session)
        observe(crawl)
        RunningSpider(VideosSpider, settings, crawl=crawl).wait(lambda: observe(crawl))
    report = crawl.export.report if crawl.export else None
    for finding in report.findings if report else ():
        finding.file = finding.file or session.file_of(finding.url)
    return published(report)
