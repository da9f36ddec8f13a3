"""Deciding where each page is read: in this process, or in a batch on a worker."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Coroutine
from importlib.util import find_spec
from typing import NamedTuple

from crawler.fetch.page_responses import read_page
from crawler.net.messages import FetchResult
from crawler.net.session import Session
from crawler.workers.forking import may_fork
from crawler.workers.pool import Pool, WorkerLost, pack_session, read_pages
from pipelines.errors import RunError, UsageError
from pipelines.model.crawl_items import PageItem
from pipelines.model.fault import Fault
from pipelines.model.page import Page
from pipelines.model.tasks import Task

logger = logging.getLogger(__name__)

_LOOP_PASSES_TO_SEND = 7
_BATCH = 8
# Responses come in bursts, and a worker must not run dry between two.
_BATCHES_PER_WORKER = 6
_SECONDS_TO_FILL_BATCH = 0.02
# Workers pay if reading takes this share of the time, and enough of it is still to come.
_BUSY_SHARE = 0.15
_FEWEST_PAGES_LEFT = 4 * _BATCH
# About what it costs to start workers anew, and to start them as copies of this process.
_SECONDS_OF_BACKLOG = 0.7
_SECONDS_OF_BACKLOG_TO_FORK = 0.1
# The share and the backlog are judged afresh this many times in those seconds.
_SAMPLES = 5


class _WaitingPage(NamedTuple):
    task: Task
    response: FetchResult
    item: asyncio.Future[PageItem]


class PageReader:
    """Reads pages itself until a backlog shows that workers will pay, and whenever all are busy.

    With `--cluster` it sends every page to the cluster.
    """

    def __init__(self, session: Session) -> None:
        self._session = session
        self._cluster = _cluster_for(session)
        self._pool: Pool | None = None
        # Set once the workers can take pages. It is cleared while they restart.
        self._is_ready = False
        self._pages_left: Callable[[], int] = lambda: 0
        self._sample_began, self._sample_reading, self._sample_pages = time.monotonic(), 0.0, 0
        self._has_paid = False
        self._waiting: deque[_WaitingPage] = deque()
        self._batches_out = 0
        self._timer: asyncio.TimerHandle | None = None
        self._jobs: set[asyncio.Task[None]] = set()
        self._recovering = asyncio.Lock()
        self._restarts = 0
        self._has_failed = False

    async def allow_workers(self, pages_left: Callable[[], int]) -> None:
        """Call this once the site's scope is known, because the workers get a copy of it."""
        self._pages_left = pages_left
        self._packed_session = pack_session(self._session)
        if self._cluster:
            self._pool = self._cluster
            await self._pool.start()
            self._is_ready = True

    @property
    def capacity(self) -> int:
        """How many pages the workers can hold."""
        return self._pool.size * _BATCHES_PER_WORKER * _BATCH if self._pool else 0

    async def read(self, task: Task, response: FetchResult) -> PageItem:
        if not (response.body and (self._is_ready or (self._cluster and self._pool))):
            # Reading holds up the event loop, so first let the next request go out.
            for _ in range(_LOOP_PASSES_TO_SEND):
                await asyncio.sleep(0)
            return self._read_here(task, response)
        page = _WaitingPage(task, response, asyncio.Future())
        self._waiting.append(page)
        self._hand_out()
        return await page.item

    async def close(self) -> None:
        self._waiting.clear()
        if self._timer:
            self._timer.cancel()
        for job in self._jobs:
            job.cancel()
        await asyncio.gather(*self._jobs, return_exceptions=True)
        if self._pool:
            await self._pool.close()

    def _read_here(self, task: Task, response: FetchResult) -> PageItem:
        # CPU time, which other work on the machine does not stretch.
        began = time.thread_time()
        item = read_page(task, response, self._session)
        if not self._pool and self._workers_would_pay(time.thread_time() - began):
            from crawler.workers.local import LocalPool

            self._pool = LocalPool(self._session.options.workers)
            if self._pool.size:
                self._run(self._start(self._pool))
        return item

    def _workers_would_pay(self, seconds_reading: float) -> bool:
        self._sample_reading += seconds_reading
        self._sample_pages += 1
        elapsed = time.monotonic() - self._sample_began
        enough = _SECONDS_OF_BACKLOG_TO_FORK if may_fork() else _SECONDS_OF_BACKLOG
        if elapsed < enough / _SAMPLES or self._sample_pages < _BATCH:
            return False
        share, left = self._sample_reading / elapsed, self._pages_left()
        backlog = self._sample_reading / self._sample_pages * left
        self._sample_began, self._sample_reading, self._sample_pages = time.monotonic(), 0.0, 0
        pays = share >= _BUSY_SHARE and backlog >= enough and left >= _FEWEST_PAGES_LEFT
        # The first pages also pay for setting the readers up, so one sample is not enough.
        paid_before, self._has_paid = self._has_paid, pays
        return pays and paid_before

    async def _start(self, pool: Pool) -> None:
        self._is_ready = await self._restart(pool)

    def _run(self, coroutine: Coroutine[None, None, None]) -> None:
        job = asyncio.create_task(coroutine)
        self._jobs.add(job)
        job.add_done_callback(self._jobs.discard)

    def _hand_out(self, is_overdue: bool = False) -> None:
        """Send full batches while the workers have room, and see to the pages that are left."""
        waiting = self._waiting
        while len(waiting) >= (1 if is_overdue else _BATCH) and self._has_room():
            self._batches_out += 1
            self._run(
                self._read_batch([waiting.popleft() for _ in range(min(_BATCH, len(waiting)))])
            )
        if waiting and not self._timer:
            delay = _SECONDS_TO_FILL_BATCH if self._has_room() or self._cluster else 0
            self._timer = asyncio.get_running_loop().call_later(delay, self._attend_to_waiting)

    def _attend_to_waiting(self) -> None:
        """Read one page at a time, so that a worker that finishes soon gets its next batch."""
        self._timer = None
        if self._waiting and not (self._has_room() or self._cluster):
            page = self._waiting.popleft()
            if not page.item.done():
                page.item.set_result(self._read_here(page.task, page.response))
        self._hand_out(is_overdue=True)

    def _has_room(self) -> bool:
        return self._is_ready and self._batches_out * _BATCH < self.capacity

    async def _read_batch(self, batch: list[_WaitingPage]) -> None:
        try:
            restarts = self._restarts
            items = await self._read_on_worker(batch) or await self._retry(batch, restarts)
            for page, item in zip(batch, items, strict=True):
                if not page.item.done():
                    page.item.set_result(item)
        except Exception as error:
            for page in batch:
                if not page.item.done():
                    page.item.set_exception(error)
        finally:
            self._batches_out -= 1
            self._hand_out()

    async def _read_on_worker(self, batch: list[_WaitingPage]) -> list[PageItem] | None:
        """None if the worker died, or took longer than `--timeout`."""
        assert self._pool
        pages = [(page.task, page.response) for page in batch]
        try:
            async with asyncio.timeout(self._session.options.timeout):
                return await self._pool.call(read_pages, self._packed_session, pages)
        except (WorkerLost, TimeoutError):
            return None

    async def _retry(self, batch: list[_WaitingPage], restarts_before: int) -> list[PageItem]:
        """Read a lost batch's pages one at a time. A page that fails by itself is to blame."""
        assert self._pool
        items = []
        async with self._recovering:
            self._is_ready = False
            if self._restarts == restarts_before:
                await self._restart(self._pool)
            for page in batch:
                if self._has_failed:
                    items.append(self._read_here(page.task, page.response))
                elif read := await self._read_on_worker([page]):
                    items += read
                else:
                    fault = Fault("unreadable-page", "a crash or a hang of its worker")
                    items.append(PageItem(page.task, Page(page.task.url, last_error=fault)))
                    await self._restart(self._pool)
            self._is_ready = not self._has_failed
        return items

    async def _restart(self, pool: Pool) -> bool:
        """Tells whether there are workers now. A crawl can do without local ones."""
        try:
            await pool.start()
        except RunError as error:
            if self._cluster:
                raise
            logger.warning("%s The crawl goes on in one process.", error)
            self._has_failed = True
        self._restarts += 1
        return not self._has_failed


def _cluster_for(session: Session) -> Pool | None:
    if not session.options.cluster:
        return None
    if session.options.workers:
        raise UsageError("Give --workers for this machine or --cluster for others, not both.")
    if not find_spec("distributed"):
        raise UsageError("--cluster needs the cluster extra: pip install 'vidmap[cluster]'")
    from crawler.workers.cluster import Cluster

    return Cluster(session)
