"""Guarded requests for code that is not a crawl."""

import asyncio
import io
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from typing import Any, BinaryIO

from crawler.config.scope import Scope
from crawler.fetch.sitemaps import request_for_sitemap, unmasked
from crawler.net.client import Client
from crawler.net.messages import NO_HTTPS, Fetch, FetchResult
from crawler.net.session import Session
from crawler.run import reactor
from crawler.run.start_page import is_on_private_address
from crawler.run.work import Work
from pipelines.model.items import Batch
from pipelines.model.tasks import GONE, MAX_REDIRECTS


class _Standby(Work):
    """Keeps a spider open, so that its downloader can be used."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.opened: Future[Fetch] = Future()

    async def batches(self, fetch: Fetch) -> AsyncIterator[Batch]:
        self.opened.set_result(fetch)
        yield await asyncio.Future[Batch]()


@contextmanager
def connect(session: Session) -> Iterator[Fetch]:
    """The function must be awaited on the reactor, through `reactor.submit`."""
    standby = _Standby(session)
    running = reactor.Running(standby)
    try:
        either: list[Future[Any]] = [standby.opened, running.ended]
        wait(either, return_when=FIRST_COMPLETED)
        if running.ended.done():
            running.ended.result()
        yield standby.opened.result()
    finally:
        running.stop()


class SitemapOpener:
    """Downloads sitemaps for the validator, which reads them as ordinary files."""

    def __init__(self, fetch: Fetch, session: Session) -> None:
        self._client = Client(fetch, session)
        self._session = session

    def open(self, url: str) -> BinaryIO:
        answer = unmasked(reactor.submit(self._download(url)).result())
        if answer.reply.status == 200:
            return io.BytesIO(answer.reply.body)
        # The validator reports these as "could not check", and any other as broken.
        if answer.reply.status not in GONE:
            raise ConnectionError(answer.problem)
        raise FileNotFoundError(answer.problem)

    async def _download(self, url: str) -> FetchResult:
        session = self._session
        if url != session.target.url:
            return await self._client.follow(
                request_for_sitemap(session.scope.request_url(url), session)
            )
        session.private |= await is_on_private_address(url)
        answer = await self._land(url)
        if session.target.bare and answer.reply.url == url and answer.problem in NO_HTTPS:
            return await self._land(url.replace("https://", "http://", 1))
        return answer

    async def _land(self, url: str) -> FetchResult:
        """The site is wherever the named URL's redirects land."""
        session = self._session
        for _ in range(MAX_REDIRECTS):
            session.scope = Scope(url, session.options.public_url)
            answer = await self._client.request(request_for_sitemap(url, session))
            if not answer.location:
                break
            url = answer.location
        return answer
