"""Limit the requests to one host, and notice when it is failing."""

import asyncio
import time
from collections import deque

from crawler.net.messages import FetchResult

# This many failures in a row cast doubt on the host rather than on its pages.
FAILURES_IN_A_ROW = 16
# A host is struggling if it takes over this many seconds, and this many times its best.
_SLOW_RESPONSE = 0.5
_SLOWDOWN = 4
_LONGEST_BACK_OFF = 8
_TRIAL_PAUSE = 1
# A host that limits our rate is worth a longer wait than one that says it is down.
_DOWNTIME = 60


class Throttle:
    """Limits how many requests to one host are in flight, and how close together they start."""

    def __init__(self, most_in_flight: int, interval: float, patience: float) -> None:
        """`patience` is how long, in seconds, the host may make us wait without a response."""
        self.interval = interval
        self._most = most_in_flight
        self._patience = patience
        self._window = float(most_in_flight)
        self._in_flight = 0
        self._not_before = 0.0
        self._waiters: deque[asyncio.Future[None]] = deque()
        self._timer: asyncio.TimerHandle | None = None
        self._narrowed_at = 0.0
        self._latency = self._best_latency = 0.0
        self._failures = 0
        self._waited = 0.0
        self._is_down = False

    @property
    def failing(self) -> bool:
        return self._failures >= FAILURES_IN_A_ROW or self.out_of_patience

    @property
    def out_of_patience(self) -> bool:
        return self._waited > self._patience or (self._is_down and self._waited > _DOWNTIME)

    async def __aenter__(self) -> None:
        turn = asyncio.get_running_loop().create_future()
        self._waiters.append(turn)
        self._grant()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                await self.__aexit__()
            raise

    async def __aexit__(self, *_: object) -> None:
        self._in_flight -= 1
        self._grant()

    def space_by(self, interval: float) -> None:
        self.interval = max(self.interval, interval)
        self._not_before = max(self._not_before, time.monotonic() + self.interval)

    def note(self, response: FetchResult) -> None:
        if not response.transient:
            if not response.fault:
                self._failures, self._waited = 0, 0
                self._follow_latency(response.seconds)
            return
        self._failures += 1
        self._is_down = response.status != 429
        if response.status in (0, 429, 503):
            self._narrow(for_at_least=0)
        if (pause := response.retry_after) is not None:
            self._pause(pause)
        elif response.status == 429:
            self._pause(min(_LONGEST_BACK_OFF, self._waited + 0.5))

    def _pause(self, seconds: float) -> None:
        now = time.monotonic()
        self._waited += max(0, now + seconds - max(now, self._not_before))
        # A demand that we cannot meet may concern one URL only; the next response will tell.
        seconds = min(seconds, _TRIAL_PAUSE) if self.out_of_patience else seconds
        self._not_before = max(self._not_before, now + seconds)

    def _follow_latency(self, seconds: float) -> None:
        self._latency += (seconds - self._latency) * (0.2 if self._latency else 1)
        # The best drifts upwards, so that a slower section of the site becomes the new normal.
        self._best_latency = min(self._latency, self._best_latency * 1.01 or self._latency)
        if min(seconds, self._latency) > max(_SLOW_RESPONSE, _SLOWDOWN * self._best_latency):
            self._narrow(for_at_least=seconds)
        else:
            self._window = min(self._most, self._window + 0.5 / self._window)

    def _narrow(self, for_at_least: float) -> None:
        # Responses to requests that were already in flight say nothing about the narrower window.
        now = time.monotonic()
        if now - self._narrowed_at >= for_at_least:
            self._window = max(1, self._window / 2)
            self._narrowed_at = now

    def _grant(self) -> None:
        while self._waiters and self._in_flight < int(self._window) and not self._timer:
            now = time.monotonic()
            if now < self._not_before:
                loop = asyncio.get_running_loop()
                self._timer = loop.call_later(self._not_before - now, self._wake)
            elif not (turn := self._waiters.popleft()).cancelled():
                self._in_flight += 1
                self._not_before = now + self.interval
                turn.set_result(None)

    def _wake(self) -> None:
        self._timer = None
        self._grant()
