"""`scrapy crawl`, with vidmap's exit statuses."""

import argparse

from scrapy.commands import crawl
from scrapy.crawler import Crawler

from crawler.spiders.videos import VideosSpider


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or args[0] != VideosSpider.name or not self.crawler_process:
            super().run(args, opts)
            return
        crawler: Crawler = self.crawler_process.create_crawler(VideosSpider)
        self.crawler_process.crawl(crawler, **opts.spargs)
        self.crawler_process.start()
        spider = crawler.spider
        self.exitcode = spider.exit_status if isinstance(spider, VideosSpider) else 3
