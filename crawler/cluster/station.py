"""A worker's part in one run: the same `Visitor` as anywhere, with each turn borrowed."""

import asyncio
import logging
from concurrent.futures import Future
from threading import Thread

from distributed import Security, Worker

from crawler.cluster.borrower import Borrower, BorrowingChecker, BorrowingClient
from crawler.cluster.link import Link
from crawler.cluster.messages import BatchDropped, Message, Response
from crawler.cluster.schedulers import new_client
from crawler.net.messages import Fetch
from crawler.net.session import Session
from crawler.run import reactor
from crawler.run.connection import connect
from crawler.visitor import Visitor
from pipelines.model.items import CrawlItem
from pipelines.model.tasks import Task

# By the id of each coordinator's Dask client. A station is here only while it serves.
STATIONS: dict[str, "Station"] = {}


class Station:
    """It closes itself when the coordinator hangs up or dies."""

    def __init__(self, run: str, session: Session, worker: Worker) -> None:
        self._run = run
        self._session = session
        self._worker = worker
        self._opened: Future[str] = Future()
        self._batches: dict[str, asyncio.Future[list[CrawlItem]]] = {}

    def open(self) -> str:
        """Gives the id of the station's Dask client."""
        Thread(target=self._live, name="vidmap-station", daemon=True).start()
        return self._opened.result()

    def _live(self) -> None:
        try:
            with connect(self._session) as fetch:
                # What they would log about a page ends up as a finding instead.
                for name in ("scrapy", "twisted"):
                    logging.getLogger(name).setLevel(logging.CRITICAL)
                reactor.submit(self._serve(fetch)).result()
        except Exception as error:
            if self._opened.done():
                raise
            self._opened.set_exception(error)

    async def _serve(self, fetch: Fetch) -> None:
        worker, session = self._worker, self._session
        async with new_client(worker.scheduler.address, _as_client(worker.security)) as dask:
            link = Link(dask, self._run)
            self._borrower = Borrower(link)
            client = BorrowingClient(fetch, session, self._borrower)
            checker = BorrowingChecker(client, session, self._borrower)
            self._visitor = Visitor(client, session, checker=checker)
            STATIONS[self._run] = self
            self._opened.set_result(dask.id)
            try:
                await link.serve(self._receive)
            finally:
                await self._close()

    async def _close(self) -> None:
        if STATIONS.get(self._run) is self:
            del STATIONS[self._run]
        self._borrower.abandon()
        for batch in self._batches.values():
            batch.cancel()
        await self._visitor.close()

    def _receive(self, message: Message) -> None:
        match message:
            case Response():
                self._borrower.deliver(message)
            case BatchDropped(key) if key in self._batches:
                self._batches[key].cancel()

    async def visit(self, key: str, tasks: list[Task]) -> list[CrawlItem]:
        self._batches[key] = asyncio.gather(*map(self._visitor.visit, tasks))
        try:
            return await self._batches[key]
        finally:
            del self._batches[key]


def _as_client(security: Security) -> Security:
    """`dask worker` is given a certificate for the worker's role only."""
    return Security(
        require_encryption=security.require_encryption,
        tls_ca_file=security.tls_ca_file,
        tls_client_cert=security.tls_worker_cert,
        tls_client_key=security.tls_worker_key,
    )


async def visit_at_station(run: str, key: str, tasks: list[Task]) -> list[CrawlItem] | None:
    return await STATIONS[run].visit(key, tasks) if run in STATIONS else None
