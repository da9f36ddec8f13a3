"""Leasing tasks, running a bounded number of them, and handing on their results in batches."""

import asyncio
import time
from collections import Counter, defaultdict, deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from pipelines.model.crawl_items import CrawlItem
from pipelines.model.tasks import PAGES, SITEMAPS, Task
from pipelines.store import Store

_LEASE = 64
_SITEMAPS_AT_ONCE = 2
_HOSTS_AT_ONCE = 16
# The longest that a result waits for others to be saved with, in seconds.
_GATHERING = 0.05


class Frontier:
    def __init__(
        self,
        store: Store,
        extraction_key: str,
        perform: Callable[[Task], Awaitable[CrawlItem | None]],
        width: Callable[[], int],
    ) -> None:
        """`perform` gives None for a task that it leaves to a later run, with the rest of its lane.

        `width` gives how many tasks of one lane may run at once.
        """
        self._tasks = store.tasks
        self._extraction_key = extraction_key
        self._perform = perform
        self._width = width
        self._leased: defaultdict[str, deque[Task]] = defaultdict(deque)
        self._running: dict[asyncio.Future[CrawlItem | None], str] = {}
        self._load: Counter[str] = Counter()
        self._done: Counter[str] = Counter()
        self._finished: list[asyncio.Future[CrawlItem | None]] = []
        self._changed = asyncio.Event()
        # Lanes from which no more tasks are started.
        self.paused: set[str] = set()

    async def work(
        self, deadline: float | None, only: str | None = None
    ) -> AsyncIterator[list[CrawlItem]]:
        """Until nothing is left or time is up. Each batch is saved before the next is asked for."""
        try:
            while deadline is None or time.monotonic() < deadline:
                self._start_tasks(only)
                if not self._running:
                    return
                with suppress(TimeoutError):
                    async with asyncio.timeout(deadline and deadline - time.monotonic()):
                        await self._changed.wait()
                self._changed.clear()
                if self._finished:
                    yield self._collect()
        finally:
            self._abandon()

    def _start_tasks(self, only: str | None) -> None:
        lanes = [only] if only else sorted(self._tasks.waiting.union(self._leased) - self.paused)
        for lane in lanes:
            if lane in (PAGES, SITEMAPS) or self._load[lane] or len(self._load) < _HOSTS_AT_ONCE:
                self._fill(lane)

    def _fill(self, lane: str) -> None:
        leased = self._leased[lane]
        width = _SITEMAPS_AT_ONCE if lane == SITEMAPS else self._width()
        while self._load[lane] < width:
            if not leased and lane in self._tasks.waiting:
                leased.extend(self._tasks.lease(lane, _LEASE, self._extraction_key))
            if not leased:
                del self._leased[lane]
                return
            running = asyncio.ensure_future(self._perform(leased.popleft()))
            running.add_done_callback(self._finish)
            self._running[running] = lane
            self._load[lane] += 1

    def _finish(self, running: asyncio.Future[CrawlItem | None]) -> None:
        if (lane := self._running.get(running)) is None:
            return
        self._finished.append(running)
        self._done[lane] += 1
        # Each batch costs a commit, and half of a lane's tasks keep its host busy.
        if 2 * self._done[lane] >= self._load[lane]:
            self._changed.set()
        elif len(self._finished) == 1:
            asyncio.get_running_loop().call_later(_GATHERING, self._changed.set)

    def _collect(self) -> list[CrawlItem]:
        finished, self._finished = self._finished, []
        lanes = list(map(self._running.pop, finished))
        self._load -= self._done
        self._done.clear()
        errors = [error for running in finished if (error := running.exception())]
        if errors:
            raise errors[0]
        results = []
        for running, lane in zip(finished, lanes, strict=True):
            if result := running.result():
                results.append(result)
            else:
                self.paused.add(lane)
        return results

    def _abandon(self) -> None:
        for running in self._running:
            if not running.cancel():
                running.exception()
        for kept in (self._running, self._leased, self._load, self._done, self._finished):
            kept.clear()
        self._changed.clear()
