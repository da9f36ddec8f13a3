"""The spiders of `vidmap inspect`, of an export with pipelines, and of an audit's last requests."""

import asyncio

from crawler.fetch.checker import Checker
from crawler.net.client import Client
from crawler.net.messages import FetchRequest
from crawler.net.session import Session
from crawler.run.inspection import Inspection
from crawler.spiders.base import BaseSpider
from crawler.visitor import Visitor
from exporters.publish.export import Export
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import GONE, MAX_REDIRECTS


class PageSpider(BaseSpider):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__("page")
        self._inspection = inspection
        self.session, self.recorder = inspection.session, inspection.recorder

    async def run(self) -> None:
        visitor = Visitor(self.new_client(), self.session)
        self.resources.push_async_callback(visitor.close)
        await self._inspection.visit_page(visitor)
        async for items in self._inspection.check(visitor):
            await self.send_to_pipelines(items)


class SavedVideosSpider(BaseSpider):
    """Makes no request. It yields the videos of the state file, as the crawl did."""

    def __init__(self, export: Export) -> None:
        super().__init__("saved")
        self._export = export

    async def run(self) -> Export:
        return self._export


class LandingSpider(BaseSpider):
    """Finds where each of some URLs ends after its redirects, and saves nothing."""

    def __init__(self, session: Session, urls: list[str], landings: dict[str, Page]) -> None:
        super().__init__("landings")
        self.session = session
        self._urls = urls
        self._landings = landings

    async def run(self) -> None:
        client = self.new_client()
        checker, waiting = Checker(client, self.session), iter(self._urls)

        async def take_turns() -> None:
            for url in waiting:
                self._landings[url] = await self._follow(url, client, checker)

        await asyncio.gather(*(take_turns() for _ in range(self.session.options.concurrency)))

    async def _follow(self, url: str, client: Client, checker: Checker) -> Page:
        scope = self.session.scope
        for _ in range(MAX_REDIRECTS):
            if not scope.page(url) or await checker.closed_to_us(scope.request_url(url)):
                break
            response = await client.request(FetchRequest(scope.request_url(url), html_only=True))
            if not response.location:
                return Page(url, Outcome.GONE if response.status in GONE else None, response.status)
            url = scope.page(response.location) or response.location
        return Page(url)
