"""Carrying out one task. Nothing here touches the store."""

from typing import TYPE_CHECKING

from crawler.fetch.checker import Checker, is_allowed
from crawler.fetch.page_responses import request_for, second_request
from crawler.fetch.site_sitemaps import visit_sitemap
from crawler.media.prober import Prober
from crawler.net.client import Client
from crawler.net.messages import FetchResult
from crawler.net.session import Session
from crawler.workers.page_reader import PageReader
from pipelines.model.crawl_items import CrawlItem, PageItem, SkippedItem
from pipelines.model.tasks import Kind, Task

if TYPE_CHECKING:
    from crawler.render import Renderer


class Visitor:
    """Turns a task into its item: fetches the URL, and reads the response."""

    def __init__(self, client: Client, session: Session, keep_sitemaps: bool = False) -> None:
        self.client = client
        self.checker = Checker(client, session)
        self.reader = PageReader(session)
        self._prober = Prober(client, self.checker, session)
        self._session = session
        self._keep_sitemaps = keep_sitemaps
        self.renderer: Renderer | None = None
        if session.options.render != "never":
            from crawler import render

            self.renderer = render.Renderer(client, self.checker, session)

    def width(self) -> int:
        """How many tasks of one lane to run at once, so that a request is always ready to go."""
        return 2 * self._session.options.concurrency + self.reader.capacity

    async def close(self) -> None:
        await self.reader.close()
        if self.renderer:
            await self.renderer.close()

    async def visit(self, task: Task) -> CrawlItem:
        if task.kind is Kind.PAGE:
            return await self.visit_page(task)
        if task.kind is Kind.SITEMAP:
            return await visit_sitemap(task, self.client, self._session, self._keep_sitemaps)
        if not is_allowed(task.kind, task.url, self._session):
            return SkippedItem(task)
        if task.kind is Kind.FRAME:
            return await self._prober.probe(task)
        if task.kind is Kind.DURATION:
            return await self._prober.read_duration(task)
        return await self.checker.check(task)

    async def visit_page(self, task: Task, response: FetchResult | None = None) -> PageItem:
        """`response` is given for the start page, which was fetched to learn where the site is."""
        response = response or await self.client.request(request_for(task, self._session))
        if request := second_request(task, response, self._session):
            response = await self.client.request(request)
        if self.renderer:
            return await self.renderer.read(task, response)
        return await self.reader.read(task, response)
