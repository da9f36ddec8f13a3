"""`scrapy crawl`, with vidmap's exit statuses."""

import argparse

from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from crawler.compatibility import refuse_unsupported
from crawler.spiders.videos import VideosSpider
from pipelines.errors import VidmapError


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or args[0] != VideosSpider.name or not self.crawler_process:
            super().run(args, opts)
            return
        try:
            # Before the spider opens, which would empty the feeds.
            refuse_unsupported(self.crawler_process.settings)
        except VidmapError as refusal:
            raise UsageError(str(refusal), print_help=False) from None
        crawler: Crawler = self.crawler_process.create_crawler(VideosSpider)
        self.crawler_process.crawl(crawler, **opts.spargs)
        self.crawler_process.start()
        spider = crawler.spider
        self.exitcode = spider.exit_status if isinstance(spider, VideosSpider) else 3
