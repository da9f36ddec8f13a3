"""Guarded requests for commands that do not crawl, such as `validate`."""

import asyncio
import io
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import Any, BinaryIO

from crawler import reactor
from crawler.config.scope import Scope
from crawler.fetch.site_sitemaps import request_for_sitemap, unmasked
from crawler.net.client import Client
from crawler.net.fetcher import Fetcher
from crawler.net.messages import NO_HTTPS, Fetch, FetchResult
from crawler.net.session import Session
from crawler.spiders.base import BaseSpider
from pipelines.model.tasks import GONE, MAX_REDIRECTS


class DownloadSpider(BaseSpider):
    """Stays open until it is stopped, so that its downloader can be used."""

    def __init__(self, session: Session, opened: Future[Fetch]) -> None:
        super().__init__("download")
        self.session = session
        self._opened = opened

    async def run(self) -> None:
        self._opened.set_result(Fetcher(self.crawler, self.session).fetch)
        await asyncio.Event().wait()


@contextmanager
def connect(session: Session) -> Iterator[Fetch]:
    """Gives a function that makes one request. Await it on the reactor, with `reactor.submit`."""
    opened: Future[Fetch] = Future()
    settings = reactor.project_settings()
    running = reactor.RunningSpider(DownloadSpider, settings, session=session, opened=opened)
    try:
        either: list[Future[Any]] = [opened, running.ended]
        wait(either, return_when=FIRST_COMPLETED)
        if running.ended.done():
            running.ended.result()
        yield opened.result()
    finally:
        running.stop()


class SitemapOpener:
    """Downloads sitemaps for the validator, which reads them as ordinary files."""

    def __init__(self, fetch: Fetch, session: Session) -> None:
        self._client = Client(fetch, session)
        self._session = session

    def open(self, url: str) -> BinaryIO:
        response = unmasked(reactor.submit(self._download(url)).result())
        if response.status == 200:
            return io.BytesIO(response.body)
        # The validator reports these as "could not check", and any other as broken.
        if response.status not in GONE:
            raise ConnectionError(response.problem)
        raise FileNotFoundError(response.problem)

    async def _download(self, url: str) -> FetchResult:
        session = self._session
        if url != session.target.url:
            return await self._client.follow(
                request_for_sitemap(session.scope.request_url(url), session)
            )
        session.private |= await session.resolver.is_private_host(url)
        response = await self._follow_redirects(url)
        if session.target.bare and response.url == url and response.cause in NO_HTTPS:
            return await self._follow_redirects(url.replace("https://", "http://", 1))
        return response

    async def _follow_redirects(self, url: str) -> FetchResult:
        """The site is wherever the named URL's redirects land."""
        session = self._session
        for _ in range(MAX_REDIRECTS):
            session.scope = Scope(url, session.options.public_url)
            response = await self._client.request(request_for_sitemap(url, session))
            if not response.location:
                break
            url = response.location
        return response
