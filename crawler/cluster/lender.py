"""Lending turns to a worker. Each is taken from the coordinator's own pace, like any request."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from crawler.cluster.link import Link
from crawler.cluster.messages import (
    Message,
    Response,
    RobotsWanted,
    Turn,
    TurnBegun,
    TurnEnded,
    TurnWanted,
)
from crawler.net.messages import FetchRequest, FetchResult
from crawler.visitor import Visitor
from pipelines.urls import host_of

logger = logging.getLogger(__name__)


class _Loan:
    def __init__(self) -> None:
        self.begun = asyncio.Event()
        self.answer: asyncio.Future[FetchResult] = asyncio.Future()


class Lender:
    def __init__(self, link: Link, visitor: Visitor) -> None:
        self._link = link
        self._visitor = visitor
        self._jobs: dict[int, asyncio.Task[None]] = {}
        self._loans: dict[int, _Loan] = {}
        self._slowest_answer = 0.0

    async def serve(self) -> None:
        """Until the worker has gone."""
        try:
            await self._link.serve(self._receive)
        finally:
            self._take_back()

    def _receive(self, message: Message) -> None:
        match message:
            case RobotsWanted(number, url):
                self._start(number, self._look_up_robots(number, url))
            case TurnWanted(number, url, timeout):
                self._start(number, self._lend(number, FetchRequest(url, timeout=timeout)))
            case TurnBegun(number):
                self._loans[number].begun.set()
            case TurnEnded(number, FetchResult() as answer):
                self._loans[number].answer.set_result(answer)
            case TurnEnded(number, None) if number in self._jobs:
                self._jobs[number].cancel()

    def _start(self, number: int, job: Coroutine[Any, Any, None]) -> None:
        self._jobs[number] = asyncio.create_task(job)
        self._jobs[number].add_done_callback(lambda _: self._jobs.pop(number))

    async def _look_up_robots(self, number: int, url: str) -> None:
        self._link.send(Response(number, await self._visitor.checker.robots(url)))

    async def _lend(self, number: int, request: FetchRequest) -> None:
        try:
            answer = await self._visitor.client.once(
                request, lambda request: self._fetch(number, request)
            )
            if number not in self._loans:
                self._link.send(Response(number, answer))
        finally:
            self._loans.pop(number, None)

    async def _fetch(self, number: int, request: FetchRequest) -> FetchResult:
        loan = self._loans[number] = _Loan()
        throttle = self._visitor.client.throttle(host_of(request.url))
        self._link.send(Response(number, Turn(request.timeout, spaced=throttle.interval > 0)))
        if throttle.interval:
            # A busy worker begins late, and its request must not land on top of the next.
            with throttle.held():
                await loan.begun.wait()
        answer = await loan.answer
        self._slowest_answer = max(self._slowest_answer, answer.seconds)
        logger.debug("%s %s", answer.reply.status or answer.problem, request.url)
        return answer

    def _take_back(self) -> None:
        # The site may still be working on a dead worker's requests.
        grace = 1 + self._slowest_answer
        for number, job in self._jobs.items():
            asyncio.get_running_loop().call_later(grace if number in self._loans else 0, job.cancel)
