"""The third item pipeline: save what was fetched in the state file."""

from typing import Protocol, Self, cast

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from pipelines.model.crawl_items import CrawlItem
from pipelines.store.recorder import Recorder


class Stored(DropItem):
    """Raised for a saved item, so that later pipelines and feeds see only videos."""


class SpiderWithRecorder(Protocol):
    recorder: Recorder


class StorePipeline:
    def __init__(self, spider: SpiderWithRecorder) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(cast(SpiderWithRecorder, crawler.spider))

    def process_item(self, item: object) -> object:
        if not isinstance(item, CrawlItem):
            return item
        self._spider.recorder.save(item)
        raise Stored("saved in the state file")
