"""Polite requests: throttled per host, retried when that may help, and led through redirects."""

import asyncio
from dataclasses import replace

from crawler.net.messages import HOST_ABANDONED, REDIRECT_LOOP, Fetch, FetchRequest, FetchResult
from crawler.net.session import Session
from crawler.net.throttle import Throttle
from pipelines.model.tasks import MAX_REDIRECTS
from pipelines.urls import host_of

_CONCURRENCY = 4
# All in seconds.
_PATIENCE = 10
_TIMEOUT = 10
_BUDGET = 60

RETRY_DELAYS = (0.5, 1.5)
# The longest wait, in seconds, that the site may demand.
SITE_PATIENCE = 300
# After this many retries in a row have failed too, retrying only adds load.
_FUTILE_RETRIES = 32


class OtherHost:
    """Abandons a host that keeps failing, or whose timeouts and delays use up its time budget."""

    def __init__(self, concurrency: int, interval: float, timeout: float) -> None:
        self.throttle = Throttle(min(concurrency, _CONCURRENCY), interval, _PATIENCE)
        self.crawl_delay = 0.0
        self._timeout = min(timeout, _TIMEOUT)
        self._spent = 0.0

    async def once(self, request: FetchRequest, fetch: Fetch) -> FetchResult:
        # Charge the delay before waiting, so that no queue builds up behind a long one.
        self._spent += self.crawl_delay
        if self.throttle.failing or self._spent > _BUDGET:
            return FetchResult.failure(request.url, HOST_ABANDONED)
        async with self.throttle:
            # A request whose delay was charged is sent, whatever later ones have spent.
            if self.throttle.failing or (self._spent > _BUDGET and not self.crawl_delay):
                return FetchResult.failure(request.url, HOST_ABANDONED)
            timeout = request.timeout or self._timeout
            response = await fetch(replace(request, timeout=timeout))
            self.throttle.note(response)
        self._spent += timeout * 2 if response.timed_out else response.retry_after or 0
        return response


class Client:
    def __init__(self, fetch: Fetch, session: Session) -> None:
        self._fetch = fetch
        self._session = session
        self._interval = 1 / session.options.rate if session.options.rate else 0
        # The site's host can change while the start URL's redirects are followed.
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

    async def once(self, request: FetchRequest) -> FetchResult:
        """Send a request when its host's throttle allows."""
        host = host_of(request.url)
        if self._session.is_on_disk(request.url):
            return await self._fetch(request)
        if host != self._session.scope.host:
            return await self._other(host).once(request, self._fetch)
        throttle = self.throttle(host)
        async with throttle:
            response = await self._fetch(request)
            throttle.note(response)
        return response

    async def request(self, request: FetchRequest) -> FetchResult:
        response = await self.once(request)
        for delay in RETRY_DELAYS:
            if not self._worth_retrying(request, response):
                break
            await asyncio.sleep(delay)
            response = await self.once(request)
            self._futile_retries = self._futile_retries + 1 if response.transient else 0
            if response.timed_out:
                break
        return response

    async def follow(self, request: FetchRequest) -> FetchResult:
        for _ in range(MAX_REDIRECTS + 1):
            response = await self.request(request)
            if not (location := response.location):
                return response
            request = replace(request, url=self._session.scope.request_url(location))
        return FetchResult.failure(request.url, REDIRECT_LOOP)

    def _worth_retrying(self, request: FetchRequest, response: FetchResult) -> bool:
        host = host_of(request.url)
        if not response.transient or self.throttle(host).failing:
            return False
        if response.timed_out and host != self._session.scope.host:
            return False
        return self._futile_retries < _FUTILE_RETRIES or response.retry_after is not None

    def _other(self, host: str) -> OtherHost:
        if host not in self._others:
            options = self._session.options
            self._others[host] = OtherHost(options.concurrency, self._interval, options.timeout)
        return self._others[host]
