"""What vidmap's spiders share: the add-on, the downloader, and the way to the item pipelines."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DropItem
from twisted.python.failure import Failure

from crawler.compatibility import refuse_unsupported
from crawler.net.client import Client
from crawler.net.fetcher import Fetcher
from crawler.net.session import Session
from exporters.items import VideoItem
from exporters.pipeline import ExportPipeline
from exporters.publish.export import Export
from pipelines.errors import UsageError
from pipelines.model.crawl_items import CrawlItem, SkippedItem
from pipelines.persist import Stored
from pipelines.store.recorder import Recorder


class BaseSpider(Spider):
    """A subclass does its work in `run`. A failure is kept in `error` for whoever started it."""

    # The downloader middlewares and the item pipelines read these.
    session: Session
    recorder: Recorder

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name)
        self.error: Exception | None = None
        # `run` cannot close what it opens: a spider that is stopped never resumes it.
        self.resources = AsyncExitStack()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.settings["ADDONS"]["crawler.addon.VidmapAddon"] = 0
        crawler.signals.connect(spider._note_item_error, signals.item_error)
        return spider

    async def start(self) -> AsyncIterator[VideoItem]:
        try:
            self._check_settings()
            if export := await self.run():
                async for item in self._video_items(export):
                    yield item
        except CloseSpider:
            raise
        except Exception as error:
            self.error = error

    async def run(self) -> Export | None:
        """Do the spider's work. Returns the videos to list, if it is to publish any."""
        raise NotImplementedError

    async def closed(self, reason: str) -> None:
        await self.resources.aclose()

    def new_client(self) -> Client:
        """A client whose requests wait for vidmap's throttle, and then use Scrapy's downloader."""
        return Client(Fetcher(self.crawler, self.session).fetch, self.session)

    async def send_to_pipelines(self, items: Iterable[CrawlItem]) -> None:
        """Normalise, dedupe and store the items, all in one transaction.

        They are not yielded, because the next tasks can be leased only once these are saved,
        and because feeds and item counts are about videos.
        """
        pipelines = self.crawler.engine.scraper.itemproc
        with self.recorder.transaction():
            for item in items:
                try:
                    await pipelines.process_item_async(item)
                except Stored:
                    pass
                except DropItem:
                    self.recorder.save(SkippedItem(item.task))

    def _check_settings(self) -> None:
        """The user's add-ons have had their say only now."""
        refuse_unsupported(self.settings)
        if self.settings.getdict("FEEDS") and not any(
            hasattr(extension, "feeds") for extension in self.crawler.extensions.middlewares
        ):
            raise UsageError("Scrapy cannot write the FEEDS. Check their formats and locations.")

    async def _video_items(self, export: Export) -> AsyncIterator[VideoItem]:
        pipeline = self.crawler.get_item_pipeline(ExportPipeline)
        slot = self.crawler.engine.scraper.slot
        assert pipeline and slot
        if not self.settings.getbool("VIDMAP_VIDEO_ITEMS", True):
            pipeline.publish_directly(export)
            return
        for item in pipeline.items_for(export):
            yield item
            # Scrapy takes start items as fast as they come, however slow a pipeline is.
            while slot.itemproc_size >= self.settings.getint("CONCURRENT_ITEMS"):
                await asyncio.sleep(0.01)

    def _note_item_error(self, failure: Failure) -> None:
        self.error = self.error or failure.value  # type: ignore[assignment]
