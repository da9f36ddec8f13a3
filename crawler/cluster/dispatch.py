"""Sending leased tasks to the workers in batches, each batch as one Dask task."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager
from math import ceil
from random import choice
from typing import Any, NamedTuple, TypeVar
from uuid import uuid4

from distributed import Future, KilledWorker

from crawler.cluster.entry import Parcel, visit_batch
from crawler.cluster.messages import BatchDropped
from crawler.cluster.roster import Member, Roster
from crawler.cluster.schedulers import scheduler_for
from crawler.net.session import Session
from crawler.visitor import Visitor
from pipelines.model.checks import Check, State
from pipelines.model.fault import Fault
from pipelines.model.items import CheckItem, CrawlItem, FrameItem, PageItem
from pipelines.model.page import Page
from pipelines.model.tasks import Kind, Task

T = TypeVar("T")

_BATCH = 8
# Sitemaps are read lazily, and robots.txt is the coordinator's to obey.
_KEPT = (Kind.SITEMAP, Kind.ROBOTS)
_TRIES_ALONE = 2
_DEADLY = "it crashed each worker that tried it"


class _Order(NamedTuple):
    task: Task
    result: asyncio.Future[CrawlItem]


class Dispatcher:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._scheduler = scheduler_for(session)
        self._orders: deque[_Order] = deque()
        self._batches: set[asyncio.Task[None]] = set()
        self._staffed = asyncio.Event()
        self._quarantine = asyncio.Lock()

    @asynccontextmanager
    async def connected(self, visitor: Visitor) -> AsyncIterator[None]:
        """The session must be final. `visitor` holds the pace and robots.txt for all workers."""
        self._visitor = visitor
        async with self._scheduler as self._dask:
            self._roster = Roster(self._dask, self._session, visitor, self._note_staff)
            self._watch = asyncio.create_task(self._roster.watch())
            try:
                await self._while_watched(asyncio.create_task(self._staffed.wait()))
                yield
            finally:
                jobs = [self._watch, *self._batches]
                for job in jobs:
                    job.cancel()
                await asyncio.gather(*jobs, return_exceptions=True)
                await self._roster.close()

    def width(self) -> int:
        """How many tasks of a lane keep the pace's window full, and every worker busy."""
        return 4 * self._session.options.concurrency + _BATCH * len(self._roster.members)

    async def visit(self, task: Task) -> CrawlItem:
        if task.kind in _KEPT:
            return await self._visitor.visit(task)
        order = _Order(task, asyncio.Future())
        if not self._orders:
            # Tasks that are started together leave together.
            asyncio.get_running_loop().call_soon(self._send_batches)
        self._orders.append(order)
        return await self._while_watched(order.result)

    async def _while_watched(self, awaited: asyncio.Future[T]) -> T:
        try:
            either: list[asyncio.Future[Any]] = [awaited, self._watch]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not awaited.done():
                self._watch.result()
            return awaited.result()
        finally:
            awaited.cancel()

    def _note_staff(self) -> None:
        if self._roster.members:
            self._staffed.set()
        else:
            self._staffed.clear()
        self._send_batches()

    def _send_batches(self) -> None:
        members = self._roster.members.values()
        # While all threads are taken, tasks gather here into fuller batches.
        room = sum(member.threads + 1 for member in members)
        size = self._batch_size()
        while self._orders and len(self._batches) < room and not self._watch.done():
            orders = [self._orders.popleft() for _ in range(min(size, len(self._orders)))]
            if wanted := [order for order in orders if not order.result.done()]:
                self._start_batch(wanted)

    def _batch_size(self) -> int:
        idle_workers = max(1, len(self._roster.members) - len(self._batches))
        # A batch that is cut short is lost whole, so it holds about a second's turns at most.
        interval = self._visitor.client.throttle(self._session.scope.host).interval
        most = min(_BATCH, 1 / interval) if interval else _BATCH
        return ceil(min(most, len(self._orders) / idle_workers))

    def _start_batch(self, orders: list[_Order]) -> None:
        def drop_if_unwanted(_: object) -> None:
            if all(order.result.done() for order in orders):
                batch.cancel()

        def make_room(_: object) -> None:
            self._batches.remove(batch)
            self._send_batches()

        batch = asyncio.create_task(self._fulfil(orders))
        batch.add_done_callback(make_room)
        self._batches.add(batch)
        for order in orders:
            order.result.add_done_callback(drop_if_unwanted)

    async def _fulfil(self, orders: list[_Order]) -> None:
        tasks = [order.task for order in orders]
        try:
            results = await self._run(tasks, await self._members()) or [
                await self._run_alone(task) for task in tasks
            ]
        except Exception as error:
            for order in orders:
                if not order.result.done():
                    order.result.set_exception(error)
            return
        for order, result in zip(orders, results, strict=True):
            if not order.result.done():
                order.result.set_result(result)

    async def _run_alone(self, task: Task) -> CrawlItem:
        """For a task of a batch that no worker survived. One at a time shows which is to blame."""
        async with self._quarantine:
            for _ in range(_TRIES_ALONE):
                if results := await self._run([task], [choice(await self._members())]):
                    return results[0]
        return _unknown(task)

    async def _members(self) -> list[Member]:
        while not self._roster.members:
            await self._staffed.wait()
        return list(self._roster.members.values())

    async def _run(self, tasks: list[Task], members: list[Member]) -> list[CrawlItem] | None:
        """Dask picks one of `members`, and another if that one dies. None if it runs out."""
        key = f"vidmap-{uuid4().hex}"
        addresses = [member.address for member in members]
        submitted = self._dask.submit(
            visit_batch, self._dask.id, key, Parcel(tasks), key=key, workers=addresses
        )
        outcome = asyncio.create_task(_results_of(submitted))
        all_gone: asyncio.Task[Any] = asyncio.create_task(
            asyncio.wait([member.service for member in members])
        )
        try:
            await asyncio.wait([outcome, all_gone], return_when=asyncio.FIRST_COMPLETED)
            return outcome.result() if outcome.done() else None
        finally:
            all_gone.cancel()
            if outcome.cancel():
                # Dask cannot stop a task that has begun.
                for member in members:
                    member.link.send(BatchDropped(key))
            submitted.release()


def _unknown(task: Task) -> CrawlItem:
    if task.kind is Kind.PAGE:
        return PageItem(task, Page(task.url, last_error=Fault("page-unreachable", _DEADLY)))
    check = Check(State.UNKNOWN, Fault("not-checked", task.url, _DEADLY))
    return FrameItem(task, check) if task.kind is Kind.FRAME else CheckItem(task, check)


async def _results_of(submitted: Future) -> list[CrawlItem] | None:
    try:
        parcel = await submitted
    except (KilledWorker, CancelledError):
        return None
    return parcel.open() if parcel else None
