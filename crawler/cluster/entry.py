"""The functions that Dask calls on a worker. The scheduler imports them too, so they are light."""

import asyncio
import pickle
from concurrent.futures import CancelledError
from importlib.util import find_spec
from typing import Any

from distributed import Worker

from pipelines.errors import VidmapError


class Parcel:
    """Shows nothing of its content: Dask logs a failed call's arguments, credentials and all."""

    def __init__(self, content: object) -> None:
        self._pickled = pickle.dumps(content)

    def open(self) -> Any:
        return pickle.loads(self._pickled)


def has_module(name: str) -> bool:
    return find_spec(name) is not None


async def enlist(run: str, session: Parcel, dask_worker: Worker) -> str | VidmapError:
    """Gives the id of the worker's Dask client, or why it cannot serve."""

    def open_station() -> str:
        from crawler.cluster.station import Station

        return Station(run, session.open(), dask_worker).open()

    try:
        return await asyncio.to_thread(open_station)
    except VidmapError as refusal:
        return refusal


def visit_batch(run: str, key: str, tasks: Parcel) -> Parcel | None:
    """None if the batch was dropped, or the worker no longer serves this run."""
    from crawler.cluster.station import visit_at_station
    from crawler.run import reactor

    try:
        results = reactor.submit(visit_at_station(run, key, tasks.open())).result()
    except CancelledError:
        return None
    return Parcel(results) if results else None
