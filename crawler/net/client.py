"""Polite requests: paced per host, tried again when that may help, and led through redirects."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from crawler.net.answers import Answer, Ask
from crawler.net.pace import Pace
from crawler.session import Session
from pipelines.observations import Fault
from pipelines.tasks import MAX_REDIRECTS
from pipelines.urls import host_of

Fetch = Callable[[Ask], Awaitable[Answer]]

RETRY_DELAYS = (0.5, 1.5)
SITE_PATIENCE = 300
# Other hosts only add detail, so they may not hold up the run.
OTHER_PATIENCE = 10
OTHER_CONCURRENCY = 4
OTHER_TIMEOUT = 10
OTHER_DELAY_BUDGET = 60
# After this many retries in a row have failed too, retrying only adds load.
_FUTILE_RETRIES = 32


class Client:
    def __init__(self, fetch: Fetch, session: Session) -> None:
        self._fetch = fetch
        self._session = session
        self._paces: dict[str, Pace] = {}
        self._futile_retries = 0
        # Seconds that each other host has cost in silence, pauses and crawl delay.
        self._lost: dict[str, float] = {}
        self._delays: dict[str, float] = {}

    def pace(self, host: str) -> Pace:
        if host not in self._paces:
            options = self._session.options
            interval = 1 / options.rate if options.rate else 0
            if host == self._session.scope.host:
                pace = Pace(options.concurrency, interval, SITE_PATIENCE)
            else:
                pace = Pace(min(options.concurrency, OTHER_CONCURRENCY), interval, OTHER_PATIENCE)
            self._paces[host] = pace
        return self._paces[host]

    def obey_delay(self, host: str, seconds: float) -> None:
        self._delays[host] = seconds
        self.pace(host).space_by(seconds)

    async def once(self, ask: Ask, fetch: Fetch | None = None) -> Answer:
        """`fetch` uses the turn in this client's stead."""
        host, fetch = host_of(ask.url), fetch or self._fetch
        if self._session.is_on_disk(ask.url):
            return await fetch(ask)
        if host != self._session.scope.host:
            return await self._once_elsewhere(ask, host, fetch)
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

    async def _once_elsewhere(self, ask: Ask, host: str, fetch: Fetch) -> Answer:
        pace = self.pace(host)
        abandoned = Answer.failure(ask.url, Fault("not-checked", "a host that is down or busy"))
        # A turn is spent before it is waited for, so that no queue builds up behind a long delay.
        self._lose(host, self._delays.get(host, 0))
        if self._given_up(host):
            return abandoned
        async with pace:
            if pace.failing or (host not in self._delays and self._given_up(host)):
                return abandoned
            timeout = ask.timeout or min(self._session.options.timeout, OTHER_TIMEOUT)
            answer = await fetch(replace(ask, timeout=timeout))
            pace.note(answer)
        self._lose(host, timeout * 2 if answer.timed_out else answer.retry_after or 0)
        return answer

    def _lose(self, host: str, seconds: float) -> None:
        self._lost[host] = self._lost.get(host, 0) + seconds

    def _given_up(self, host: str) -> bool:
        return self.pace(host).failing or self._lost[host] > OTHER_DELAY_BUDGET
