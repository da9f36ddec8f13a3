"""Scrapy's CLOSESPIDER_* settings, for a spider whose items come after its last page.

Scrapy's own extension would close the spider before any video is listed. This one only stops
the fetching of pages, so the run ends like one that has reached `--max-pages`. The limits on
pages and time are those very options; see compatibility.py.
"""

import asyncio
import time
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from pipelines.model.crawl_items import PageItem

# A signal, sent with `item` after a page has been saved.
page_saved = object()

_LIMITS = ("itemcount", "errorcount", "pagecount_no_item", "timeout_no_item")


class CloseSpiderLimits:
    def __init__(self, crawler: Crawler) -> None:
        limits = {
            name: crawler.settings.getfloat(f"CLOSESPIDER_{name.upper()}") for name in _LIMITS
        }
        self._limits = {name: limit for name, limit in limits.items() if limit}
        if not self._limits:
            raise NotConfigured
        self._crawler = crawler
        self._videos = self._errors = self._pages_since_video = self._items = 0
        self._last_video_at = time.monotonic()
        self._closing: asyncio.Task[None] | None = None
        crawler.signals.connect(self._count_page, page_saved)
        crawler.signals.connect(self._count_item, signals.item_scraped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _count_page(self, item: PageItem, spider: Any) -> None:
        page = item.page
        videos = sum(not video.ignored for video in page.videos) if page else item.task.has_videos
        self._videos += videos
        self._errors += bool(page and page.last_error)
        self._pages_since_video += 1
        if videos:
            self._pages_since_video, self._last_video_at = 0, time.monotonic()
        reached = {
            "itemcount": self._videos,
            "errorcount": self._errors,
            "pagecount_no_item": self._pages_since_video,
            "timeout_no_item": time.monotonic() - self._last_video_at,
        }
        for name, limit in self._limits.items():
            if reached[name] >= limit:
                spider.stop_fetching_pages(f"closespider_{name}")

    def _count_item(self) -> None:
        """A feed that is cut short is a sample, so closing the spider here publishes nothing."""
        self._items += 1
        if self._items == self._limits.get("itemcount"):
            closing = self._crawler.engine.close_spider_async(reason="closespider_itemcount")
            self._closing = asyncio.create_task(closing)
