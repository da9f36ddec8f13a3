"""Send the browser's requests through the crawler's client, so that the same rules apply."""

import asyncio
from collections import OrderedDict
from dataclasses import replace

from crawler.fetch.checker import Checker
from crawler.net.client import Client
from crawler.net.messages import OTHER_HOST, FetchRequest, FetchResult
from crawler.net.session import NOWHERE, Session
from crawler.render.loops import run_on

_CACHE_BYTES = 64 * 2**20
_CACHED_FILES = 2_000
_SLOW_CALL = 4
# How many requests may be ahead of the browser's in the throttle.
_TURNS_AHEAD = 30


class Relay:
    def __init__(self, client: Client, checker: Checker, session: Session) -> None:
        self._client = client
        self._checker = checker
        self._session = session
        self._loop = asyncio.get_running_loop()
        self._coming: dict[str, asyncio.Task[FetchResult]] = {}
        self._cache: OrderedDict[str, FetchResult] = OrderedDict()
        self._cached_bytes = 0

    @property
    def slow_call(self) -> float:
        """A call that takes more seconds than this may be one that never ends."""
        return _SLOW_CALL + _TURNS_AHEAD * self._client.throttle(self._session.scope.host).interval

    async def send(self, request: FetchRequest) -> FetchResult:
        """May be called from the browser's loop."""
        return await run_on(self._loop, self._send(request))

    async def send_once(self, request: FetchRequest) -> FetchResult:
        """Like `send`, but keeps the response, for the files that many pages share."""
        return await run_on(self._loop, self._send_once(request))

    async def _send(self, request: FetchRequest) -> FetchResult:
        session = self._session
        url = session.scope.request_url(request.url)
        if url.startswith(NOWHERE) or not session.may_request(url):
            return FetchResult.failure(url, OTHER_HOST)
        if closed := await self._checker.closed_to_us(url):
            return FetchResult.failure(url, closed)
        return await self._client.request(replace(request, url=url))

    async def _send_once(self, request: FetchRequest) -> FetchResult:
        if request.url in self._cache:
            self._cache.move_to_end(request.url)
            return self._cache[request.url]
        if request.url not in self._coming:
            self._coming[request.url] = asyncio.ensure_future(self._send_and_keep(request))
        return await asyncio.shield(self._coming[request.url])

    def close(self) -> None:
        for task in self._coming.values():
            task.cancel()

    async def _send_and_keep(self, request: FetchRequest) -> FetchResult:
        try:
            answer = await self._send(request)
        finally:
            del self._coming[request.url]
        if not (answer.fault or answer.transient):
            self._cache[request.url] = answer
            self._cached_bytes += len(answer.body)
        while self._cached_bytes > _CACHE_BYTES or len(self._cache) > _CACHED_FILES:
            self._cached_bytes -= len(self._cache.popitem(last=False)[1].body)
        return answer
