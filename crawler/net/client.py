"""Polite requests: paced per host, tried again when that may help, and led through redirects."""

import asyncio
from dataclasses import replace

from crawler.net.messages import Fetch, FetchRequest, FetchResult
from crawler.net.others import OtherHost
from crawler.net.session import Session
from crawler.net.throttle import Throttle
from pipelines.model.fault import Fault
from pipelines.model.tasks import MAX_REDIRECTS
from pipelines.urls import host_of

RETRY_DELAYS = (0.5, 1.5)
SITE_PATIENCE = 300
# After this many retries in a row have failed too, retrying only adds load.
_FUTILE_RETRIES = 32


class Client:
    def __init__(self, fetch: Fetch, session: Session) -> None:
        self._fetch = fetch
        self._session = session
        self._interval = 1 / session.options.rate if session.options.rate else 0
        # While the start URL's redirects are followed, a host can be first one and then the other.
        self._site_throttles: dict[str, Throttle] = {}
        self._others: dict[str, OtherHost] = {}
        self._futile_retries = 0

    def throttle(self, host: str) -> Throttle:
        if host != self._session.scope.host:
            return self._other(host).throttle
        if host not in self._site_throttles:
            interval = max(self._interval, self._other(host).crawl_delay)
            concurrency = self._session.options.concurrency
            self._site_throttles[host] = Throttle(concurrency, interval, SITE_PATIENCE)
        return self._site_throttles[host]

    def obey_delay(self, host: str, seconds: float) -> None:
        other = self._other(host)
        other.crawl_delay = seconds
        other.throttle.space_by(seconds)
        if host in self._site_throttles:
            self._site_throttles[host].space_by(seconds)

    async def once(self, request: FetchRequest, fetch: Fetch | None = None) -> FetchResult:
        """`fetch` uses the turn in this client's stead."""
        host, fetch = host_of(request.url), fetch or self._fetch
        if self._session.is_on_disk(request.url):
            return await fetch(request)
        if host != self._session.scope.host:
            return await self._other(host).once(request, fetch)
        throttle = self.throttle(host)
        async with throttle:
            answer = await fetch(request)
            throttle.note(answer)
        return answer

    async def request(self, request: FetchRequest) -> FetchResult:
        answer = await self.once(request)
        for delay in RETRY_DELAYS:
            if not self._worth_retrying(request, answer):
                break
            await asyncio.sleep(delay)
            answer = await self.once(request)
            self._futile_retries = self._futile_retries + 1 if answer.transient else 0
            if answer.timed_out:
                break
        return answer

    async def follow(self, request: FetchRequest) -> FetchResult:
        for _ in range(MAX_REDIRECTS + 1):
            answer = await self.request(request)
            if not (location := answer.location):
                return answer
            request = replace(request, url=self._session.scope.request_url(location))
        return FetchResult.failure(request.url, Fault("redirect-loop", "too many redirects"))

    def _worth_retrying(self, request: FetchRequest, answer: FetchResult) -> bool:
        host = host_of(request.url)
        if not answer.transient or self.throttle(host).failing:
            return False
        if answer.timed_out and host != self._session.scope.host:
            return False
        return self._futile_retries < _FUTILE_RETRIES or answer.retry_after is not None

    def _other(self, host: str) -> OtherHost:
        if host not in self._others:
            options = self._session.options
            self._others[host] = OtherHost(options.concurrency, self._interval, options.timeout)
        return self._others[host]
