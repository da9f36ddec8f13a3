"""The last item pipeline: collect the videos, and publish them when the spider closes."""

import logging
from collections.abc import Iterator
from typing import Any, Protocol, Self, cast

import msgspec
from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from exporters.formats.video_items import IncompleteItem
from exporters.items import VideoItem, items_of
from exporters.publish.export import Export
from exporters.spool import EntrySpool, checked_entry
from pipelines.model.video import Entry, Video

logger = logging.getLogger(__name__)


class SpiderWithErrors(Protocol):
    error: Exception | None


class ExportPipeline:
    """Publishes only after the spider has given it every video, and nothing has failed."""

    def __init__(self, spider: SpiderWithErrors) -> None:
        self._spider = spider
        self._complete: Export | None = None
        # A spider that is closed early, as by Ctrl-C, never becomes idle.
        self._ended_by_itself = False
        # What came through the pipelines. None if the videos did not travel as items.
        self._received: EntrySpool | None = None
        # A hash of each item as it left the spider, to tell whether a pipeline changed it.
        self._sent: set[int] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(cast(SpiderWithErrors, crawler.spider))
        crawler.signals.connect(pipeline._note_idle, signals.spider_idle)
        return pipeline

    def items_for(self, export: Export) -> Iterator[VideoItem]:
        """One item for each listed video. Those that come back here are published."""
        self._received = EntrySpool()
        for entry in export.entries():
            for item in items_of(entry):
                self._sent.add(_hash_of(dict(item)))
                yield item
        self._complete = export

    def publish_directly(self, export: Export) -> None:
        """Publish without making items, when no feed or other pipeline would read them."""
        self._complete = export

    def process_item(self, item: Any) -> Any:
        if self._received:
            self._received.add(self._entry_of(ItemAdapter(item).asdict()))
        return item

    def close_spider(self) -> None:
        try:
            if self._complete and self._ended_by_itself and not self._spider.error:
                self._complete.run(self._received.entries() if self._received else None)
        except Exception as error:
            self._spider.error = error
        finally:
            if self._received:
                self._received.close()

    def _note_idle(self) -> None:
        self._ended_by_itself = True

    def _entry_of(self, fields: dict[str, Any]) -> Entry:
        if _hash_of(fields) in self._sent:
            return Entry(fields["loc"], [msgspec.convert(fields, Video)], fields.get("lastmod"))
        # A pipeline's own values must be made valid, like any page's.
        try:
            return checked_entry(fields)
        except IncompleteItem as error:
            raise DropItem(f"A pipeline left a video incomplete: {error}.") from error


def _hash_of(fields: dict[str, Any]) -> int:
    return hash(repr(fields))
