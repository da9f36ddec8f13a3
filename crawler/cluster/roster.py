"""Which workers serve this run: each is vetted, given the session, and watched."""

import asyncio
import logging
import pkgutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from distributed import Client

from crawler import __version__
from crawler.cluster.entry import Parcel, enlist, has_module
from crawler.cluster.lender import Lender
from crawler.cluster.link import Link
from crawler.net.session import Session
from crawler.visitor import Visitor
from pipelines.errors import RunError, VidmapError

logger = logging.getLogger(__name__)

_POLL = 0.5
# Time for a worker to be started, or started again.
_PATIENCE = 20
_TIME_TO_ENLIST = 60
# Only the standard library can be counted on to answer this.
_ASK_VERSION = (pkgutil.resolve_name, "crawler:__version__")


@dataclass
class Member:
    address: str
    threads: int
    link: Link
    # Ends when the worker leaves.
    service: asyncio.Task[None]


class Roster:
    def __init__(
        self, dask: Client, session: Session, visitor: Visitor, on_change: Callable[[], None]
    ) -> None:
        self.members: dict[str, Member] = {}
        self._dask = dask
        self._session = Parcel(session)
        self._extras = _extras_needed(session)
        self._visitor = visitor
        self._on_change = on_change
        self._candidates: dict[str, asyncio.Task[None]] = {}
        self._refused: set[str] = set()
        # Refusals wait until it is clear whether they end the run.
        self._unreported: list[str] = []

    async def watch(self) -> None:
        """Ends only by raising why the run cannot go on."""
        try:
            await self._vet_scheduler()
            waited = 0.0
            while waited < _PATIENCE:
                await self._call_roll()
                self._report_refusals()
                waited = 0 if self.members or self._candidates else waited + _POLL
                await asyncio.sleep(_POLL)
        except OSError as error:
            raise RunError("Lost the Dask scheduler. The same command resumes.") from error
        raise RunError(
            f"The cluster has had no workers for {_PATIENCE} seconds. "
            "Start some with `dask worker`; the same command then resumes."
        )

    async def close(self) -> None:
        if self.members:
            self._report_refusals()
        jobs = [*self._candidates.values(), *(each.service for each in self.members.values())]
        for job in jobs:
            job.cancel()
        await asyncio.gather(*jobs, return_exceptions=True)

    async def _vet_scheduler(self) -> None:
        try:
            await self._dask.run_on_scheduler(pkgutil.resolve_name, f"{enlist.__module__}:__name__")
        except ImportError:
            raise RunError(
                f"The scheduler needs vidmap too. Install vidmap[cluster]=={__version__} there."
            ) from None

    async def _call_roll(self) -> None:
        known = dict(self.members)
        present: dict[str, int] = await self._dask.nthreads()
        for address in known.keys() - present:
            known[address].service.cancel()
        self._refused &= present.keys()
        for address in present.keys() - {*known, *self.members, *self._candidates, *self._refused}:
            self._candidates[address] = asyncio.create_task(self._admit(address, present[address]))

    async def _admit(self, address: str, threads: int) -> None:
        try:
            async with asyncio.timeout(_TIME_TO_ENLIST):
                await self._vet(address)
                peer = await self._run_on(address, enlist, self._dask.id, self._session)
            if isinstance(peer, VidmapError):
                raise peer
            self._add(address, threads, Link(self._dask, peer))
        except VidmapError as refusal:
            self._refuse(address, str(refusal))
        except Exception as error:
            # One that died meanwhile is no one's concern.
            with suppress(OSError):
                if address in await self._dask.nthreads():
                    self._refuse(address, f"It met {type(error).__name__}. See its log.")
        finally:
            del self._candidates[address]

    async def _vet(self, address: str) -> None:
        advice = f"Install vidmap[{','.join(['cluster', *self._extras])}]=={__version__} there."
        try:
            version = await self._run_on(address, *_ASK_VERSION)
        except (ImportError, AttributeError):
            raise RunError(f"It has no vidmap. {advice}") from None
        if version != __version__:
            raise RunError(f"It has vidmap version {version}, not {__version__}. {advice}")
        for extra, module in self._extras.items():
            if not await self._run_on(address, has_module, module):
                raise RunError(f"It lacks the {extra} extra. {advice}")

    async def _run_on(self, address: str, *call: Any) -> Any:
        return (await self._dask.run(*call, workers=[address]))[address]

    def _add(self, address: str, threads: int, link: Link) -> None:
        service = asyncio.create_task(Lender(link, self._visitor).serve())
        service.add_done_callback(lambda _: self._remove(address))
        self.members[address] = Member(address, threads, link, service)
        self._on_change()

    def _remove(self, address: str) -> None:
        del self.members[address]
        self._on_change()

    def _refuse(self, address: str, why: str) -> None:
        self._refused.add(address)
        self._unreported.append(f"Refused the worker at {address}. {why}")

    def _report_refusals(self) -> None:
        if self._unreported and not (self.members or self._candidates):
            raise RunError(self._unreported[0])
        while self._unreported and self.members:
            logger.warning("%s", self._unreported.pop(0))


def _extras_needed(session: Session) -> dict[str, str]:
    """With a module of each. A worker must find what the coordinator alone would have found."""
    extras = {"render": "playwright"} if session.options.render != "never" else {}
    if find_spec("av") and not session.options.no_check:
        extras["media"] = "av"
    return extras
