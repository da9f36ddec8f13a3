"""The spider. It joins a piece of work to Scrapy's downloader and item pipelines."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from crawler.net.fetch import Fetcher
from crawler.net.session import Session
from crawler.run.work import Work
from pipelines.errors import INTERRUPTED, RunError, VidmapError

if TYPE_CHECKING:
    from exporters.publish.export import Export
    from pipelines.store.recorder import Recorder
    from pipelines.urls.providers import Providers


class VideosSpider(Spider):
    """Its arguments are `url`, `config` and the options of `vidmap crawl`."""

    name = "videos"
    custom_settings = {"ADDONS": {"crawler.addon.VidmapAddon": 0}}

    def __init__(self, work: Work | None = None, **arguments: str) -> None:
        super().__init__()
        self.error: BaseException | None = None
        self.exit_status = INTERRUPTED
        # Scrapyd adds arguments of its own, such as `_job`.
        self._arguments = {name: value for name, value in arguments.items() if name[0] != "_"}
        self._given = work
        self._work = work
        self._held = ExitStack()
        self._saved: asyncio.Queue[BaseException | None] = asyncio.Queue()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._on_saved, signals.item_scraped)
        crawler.signals.connect(spider._on_not_saved, signals.item_error)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        try:
            self._work = work = self._given or self._crawl_from_arguments()
            async for batch in work.batches(Fetcher(self.crawler, work.session).fetch):
                yield batch
                if error := await self._saved.get():
                    raise error
        except Exception as error:
            self.fail(error)

    async def closed(self, reason: str) -> None:
        if self._work:
            await self._work.close()
        if not self._given:
            self._log_outcome()

    def fail(self, error: Exception) -> None:
        self.error = self.error or error

    @property
    def work(self) -> Work:
        assert self._work
        return self._work

    @property
    def session(self) -> Session:
        return self.work.session

    @property
    def providers(self) -> "Providers":
        return self.work.session.providers

    @property
    def recorder(self) -> "Recorder":
        return self.work.recorder

    @property
    def export(self) -> "Export | None":
        return self._work.export if self._work else None

    def _on_saved(self) -> None:
        self._saved.put_nowait(None)

    def _on_not_saved(self, failure: Failure) -> None:
        self._saved.put_nowait(failure.value)

    def _crawl_from_arguments(self) -> Work:
        from crawler.config.load import load_options
        from crawler.run.crawl import Crawl
        from crawler.run.job import open_walk

        file = self._arguments.pop("config", None)
        options = load_options("crawl", self._arguments, file)
        return Crawl(*self._held.enter_context(open_walk("crawl", options)))

    def _log_outcome(self) -> None:
        from crawler.run.counts import exit_status
        from crawler.run.summary import failure_of, summary_lines

        try:
            with self._held:
                if self.error:
                    raise self.error
            if export := self.export:
                if export.report.error:
                    raise RunError(failure_of(export.report))
                self.logger.info("\n".join(summary_lines(export.report)))
                self.exit_status = exit_status(export.report.counts, self.session.options.fail_on)
        except Exception as error:
            expected = isinstance(error, VidmapError)
            self.logger.error("%s", error, exc_info=not expected)
            self.exit_status = error.exit_status if isinstance(error, VidmapError) else 3
