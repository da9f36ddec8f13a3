"""The spider that crawls a site, for `vidmap crawl`, `vidmap audit` and `scrapy crawl videos`."""

from contextlib import ExitStack
from typing import Any

from scrapy import signals
from scrapy.exceptions import CloseSpider

from crawler.compatibility import with_scrapy_settings
from crawler.config.sites import load_one
from crawler.extensions import page_saved
from crawler.run.gate import SiteDown
from crawler.run.job import open_crawl
from crawler.run.scrapy_log import log_outcome
from crawler.run.site_crawl import Crawl
from crawler.spiders.base import BaseSpider
from crawler.visitor import Visitor
from exporters.publish.export import Export
from pipelines.errors import VidmapError
from pipelines.model.crawl_items import CrawlItem, PageItem


class VideosSpider(BaseSpider):
    """Its arguments are `url`, `config` and the options of `vidmap crawl`.

    The queue is in the state file, not in Scrapy's scheduler, so that a killed run resumes
    exactly. Each stage leases tasks from it, and the visitor turns each task into an item: it
    fetches the URL through Scrapy's downloader and, for a page, extracts links and videos.
    Saving an item queues the links and checks that follow from it.
    """

    name = "videos"

    def __init__(self, crawl: Crawl | None = None, **arguments: Any) -> None:
        """vidmap's own commands pass a prepared `crawl`, and report its outcome themselves."""
        super().__init__()
        # For `scrapy crawl`. It stays a failure unless the run gets as far as its outcome.
        self.exit_status = VidmapError.exit_status
        self._crawl = crawl
        self._is_prepared = crawl is not None
        # Scrapyd adds arguments of its own, such as `_job`.
        self._arguments = {name: value for name, value in arguments.items() if name[0] != "_"}
        self._state_and_locks = ExitStack()
        self._limit_reached: str | None = None

    async def run(self) -> Export | None:
        self._crawl = crawl = self._crawl or self._crawl_from_arguments()
        self.session = crawl.session
        visitor = Visitor(self.new_client(), self.session, keep_sitemaps=crawl.is_audit)
        self.resources.push_async_callback(visitor.close)

        start_page = await crawl.find_start_page(visitor)
        first_items = await crawl.begin(visitor, start_page)
        self.recorder = crawl.recorder
        await self._save(crawl, first_items)

        stages = crawl.stages
        try:
            for stage in (
                stages.read_sitemaps,
                stages.visit_pages,
                stages.check,
                stages.take_frames,
            ):
                async for items in stage():
                    await self._save(crawl, items)
        except SiteDown:
            crawl.give_up()
            raise

        # Site-wide selection can now choose each video's page. `start` yields the listed videos.
        self.crawler.signals.connect(self._close_at_limit, signals.spider_idle)
        export = crawl.conclude(start_page)
        await crawl.measure_players(visitor)
        return export

    def stop_fetching_pages(self, reason: str) -> None:
        """Leave the remaining pages to the next run, and go on to list the videos."""
        self._limit_reached = self._limit_reached or reason
        if self._crawl:
            self._crawl.stop_fetching_pages()

    def interrupt(self) -> None:
        """Called from another thread, to stop a publication that has not replaced anything yet."""
        if self._crawl:
            self._crawl.interrupted.set()

    async def closed(self, reason: str) -> None:
        await super().closed(reason)
        if not self._is_prepared:
            self.exit_status = log_outcome(self._state_and_locks, self._crawl, self.error, reason)

    async def _save(self, crawl: Crawl, items: list[CrawlItem]) -> None:
        await self.send_to_pipelines(items)
        crawl.learn_from(items)
        for item in items:
            if isinstance(item, PageItem):
                self.crawler.signals.send_catch_log(page_saved, item=item, spider=self)

    def _crawl_from_arguments(self) -> Crawl:
        file = self._arguments.pop("config", None)
        options = with_scrapy_settings(load_one("crawl", self._arguments, file), self.settings)
        return Crawl(*self._state_and_locks.enter_context(open_crawl("crawl", options)))

    def _close_at_limit(self) -> None:
        """Give Scrapy's usual `finish_reason` for a crawl that a limit cut short."""
        if self._limit_reached:
            raise CloseSpider(self._limit_reached)
        if self._crawl and (progress := self._crawl.progress).pending > 0:
            most_pages = self.session.options.max_pages
            is_full = most_pages and progress.visited >= most_pages
            raise CloseSpider("closespider_pagecount" if is_full else "closespider_timeout")
