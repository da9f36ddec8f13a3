"""Making the browser's requests for it, under all the rules that bind the crawler's own."""

import asyncio
from collections import OrderedDict
from dataclasses import replace

from crawler.fetch.checks import Checker
from crawler.net.client import Client
from crawler.net.messages import OTHER_HOST, FetchRequest, FetchResult
from crawler.net.session import NOWHERE, Session

_CACHE_BYTES = 64 * 2**20
_CACHED_FILES = 2_000
_SLOW_CALL = 4
# How many requests may be waiting for the pace before one of ours.
_TURNS_AHEAD = 30


class Relay:
    def __init__(self, client: Client, checker: Checker, session: Session) -> None:
        self._client = client
        self._checker = checker
        self._session = session
        self._coming: dict[str, asyncio.Task[FetchResult]] = {}
        self._cache: OrderedDict[str, FetchResult] = OrderedDict()
        self._cached_bytes = 0

    @property
    def slow_call(self) -> float:
        """A call that takes more seconds than this may be one that never ends."""
        return _SLOW_CALL + _TURNS_AHEAD * self._client.throttle(self._session.scope.host).interval

    async def send(self, wanted: FetchRequest) -> FetchResult:
        session = self._session
        url = session.scope.request_url(wanted.url)
        if url.startswith(NOWHERE) or not session.may_request(url):
            return FetchResult.failure(url, OTHER_HOST)
        if closed := await self._checker.closed_to_us(url):
            return FetchResult.failure(url, closed)
        return await self._client.request(replace(wanted, url=url))

    async def send_once(self, wanted: FetchRequest) -> FetchResult:
        """For scripts and styles, which many pages share."""
        if wanted.url in self._cache:
            self._cache.move_to_end(wanted.url)
            return self._cache[wanted.url]
        if wanted.url not in self._coming:
            self._coming[wanted.url] = asyncio.ensure_future(self._send_and_keep(wanted))
        return await asyncio.shield(self._coming[wanted.url])

    def close(self) -> None:
        for request in self._coming.values():
            request.cancel()

    async def _send_and_keep(self, wanted: FetchRequest) -> FetchResult:
        try:
            answer = await self.send(wanted)
        finally:
            del self._coming[wanted.url]
        if not (answer.fault or answer.transient):
            self._cache[wanted.url] = answer
            self._cached_bytes += len(answer.body)
        while self._cached_bytes > _CACHE_BYTES or len(self._cache) > _CACHED_FILES:
            self._cached_bytes -= len(self._cache.popitem(last=False)[1].body)
        return answer
