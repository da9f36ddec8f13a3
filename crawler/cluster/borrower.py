"""A worker's client and checker, which leave pace and robots.txt to the coordinator."""

import asyncio
from dataclasses import replace
from itertools import count
from typing import Any

from crawler.cluster.link import Link
from crawler.cluster.messages import Response, RobotsWanted, TurnBegun, TurnEnded, TurnWanted
from crawler.fetch.checks import Checker
from crawler.net.client import Client
from crawler.net.messages import Fetch, FetchRequest, FetchResult
from crawler.net.session import Session
from pipelines.model.checks import Check, Reply
from pipelines.urls import host_of


class Borrower:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._numbers = count()
        self._awaited: dict[int, asyncio.Future[Any]] = {}

    async def robots(self, url: str) -> Check:
        check: Check = await self._ask(RobotsWanted(next(self._numbers), url))
        return check

    async def fetch_in_turn(self, request: FetchRequest, fetch: Fetch) -> FetchResult:
        number = next(self._numbers)
        report = None
        try:
            turn = await self._ask(TurnWanted(number, request.url, request.timeout))
            if isinstance(turn, FetchResult):
                return turn
            if turn.spaced:
                self._link.send(TurnBegun(number))
            answer = await fetch(replace(request, timeout=turn.timeout))
            report = _outline(answer)
        finally:
            self._link.send(TurnEnded(number, report))
        # Let the turn go back before reading the page takes the processor.
        await asyncio.sleep(0)
        return answer

    def deliver(self, response: Response) -> None:
        if (awaited := self._awaited.get(response.number)) and not awaited.done():
            awaited.set_result(response.value)

    def abandon(self) -> None:
        for awaited in self._awaited.values():
            awaited.cancel()

    async def _ask(self, question: TurnWanted | RobotsWanted) -> Any:
        self._awaited[question.number] = asyncio.Future()
        self._link.send(question)
        try:
            return await self._awaited[question.number]
        finally:
            del self._awaited[question.number]


class BorrowingClient(Client):
    def __init__(self, fetch: Fetch, session: Session, borrower: Borrower) -> None:
        super().__init__(fetch, session)
        self._borrower = borrower

    async def once(self, request: FetchRequest, fetch: Fetch | None = None) -> FetchResult:
        fetch = fetch or self._fetch
        if self._session.is_on_disk(request.url):
            return await fetch(request)
        answer = await self._borrower.fetch_in_turn(request, fetch)
        # This pace hands out no turns. It only tells whether a retry is worth asking for.
        self.throttle(host_of(request.url)).note(answer)
        return answer


class BorrowingChecker(Checker):
    def __init__(self, client: Client, session: Session, borrower: Borrower) -> None:
        super().__init__(client, session)
        self._borrower = borrower

    async def _fetch_robots(self, url: str) -> Check:
        return await self._borrower.robots(url)


def _outline(answer: FetchResult) -> FetchResult:
    """As much of an answer as bears on the pace."""
    reply = answer.reply
    headers = {"retry-after": reply.headers.get("retry-after", "")}
    return replace(answer, reply=Reply(reply.url, reply.status, headers, b""))
