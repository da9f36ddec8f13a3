"""Polite requests: paced per host, tried again when that may help, and led through redirects."""

import asyncio
from dataclasses import replace

from crawler.net.messages import Answer, Ask, Fetch
from crawler.net.others import OtherHost
from crawler.net.session import Session
from crawler.net.throttle import Pace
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
        self._site_paces: dict[str, Pace] = {}
        self._others: dict[str, OtherHost] = {}
        self._futile_retries = 0

    def pace(self, host: str) -> Pace:
        if host != self._session.scope.host:
            return self._other(host).pace
        if host not in self._site_paces:
            interval = max(self._interval, self._other(host).crawl_delay)
            concurrency = self._session.options.concurrency
            self._site_paces[host] = Pace(concurrency, interval, SITE_PATIENCE)
        return self._site_paces[host]

    def obey_delay(self, host: str, seconds: float) -> None:
        other = self._other(host)
        other.crawl_delay = seconds
        other.pace.space_by(seconds)
        if host in self._site_paces:
            self._site_paces[host].space_by(seconds)

    async def once(self, ask: Ask, fetch: Fetch | None = None) -> Answer:
        """`fetch` uses the turn in this client's stead."""
        host, fetch = host_of(ask.url), fetch or self._fetch
        if self._session.is_on_disk(ask.url):
            return await fetch(ask)
        if host != self._session.scope.host:
            return await self._other(host).once(ask, fetch)
        pace = self.pace(host)
        async with pace:
            answer = await fetch(ask)
            pace.note(answer)
        return answer

    async def request(self, ask: Ask) -> Answer:
        answer = await self.once(ask)
        for delay in RETRY_DELAYS:
            if not self._worth_retrying(ask, answer):
                break
            await asyncio.sleep(delay)
            answer = await self.once(ask)
            self._futile_retries = self._futile_retries + 1 if answer.transient else 0
            if answer.timed_out:
                break
        return answer

    async def follow(self, ask: Ask) -> Answer:
        for _ in range(MAX_REDIRECTS + 1):
            answer = await self.request(ask)
            if not (location := answer.location):
                return answer
            ask = replace(ask, url=self._session.scope.request_url(location))
        return Answer.failure(ask.url, Fault("redirect-loop", "too many redirects"))

    def _worth_retrying(self, ask: Ask, answer: Answer) -> bool:
        host = host_of(ask.url)
        if not answer.transient or self.pace(host).failing:
            return False
        if answer.timed_out and host != self._session.scope.host:
            return False
        return self._futile_retries < _FUTILE_RETRIES or answer.retry_after is not None

    def _other(self, host: str) -> OtherHost:
        if host not in self._others:
            options = self._session.options
            self._others[host] = OtherHost(options.concurrency, self._interval, options.timeout)
        return self._others[host]
