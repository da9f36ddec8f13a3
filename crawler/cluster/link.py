"""A pair of Dask queues between the coordinator and one worker."""

import asyncio
import pickle
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from distributed import Client, Queue

from crawler.cluster.messages import Message

# The scheduler keeps a queue until it is closed as often as it was opened. Making a `Queue` opens
# it, and so does awaiting it.
_OPENINGS = 2


class Link:
    def __init__(self, client: Client, peer: str) -> None:
        """`peer` is the id of the Dask client at the other end."""
        self._client = client
        self._peer = peer
        self._inbox = Queue(f"{peer}>{client.id}", client)
        self._outbox = Queue(f"{client.id}>{peer}", client)
        self._unsent: list[Message] = []
        self._has_unsent = asyncio.Event()
        self._peer_gone = asyncio.Event()

    def send(self, message: Message) -> None:
        self._unsent.append(message)
        self._has_unsent.set()

    async def serve(self, receive: Callable[[Message], None]) -> None:
        """Until either end hangs up or dies, or the scheduler is lost."""
        with suppress(OSError):
            await self._inbox
            await self._outbox
            jobs = list(
                map(asyncio.create_task, (self._read(receive), self._write(), self._watch()))
            )
            try:
                ended, _ = await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*ended)
            finally:
                for job in jobs:
                    job.cancel()
                await self._hang_up()

    async def _read(self, receive: Callable[[Message], None]) -> None:
        while parcel := await self._inbox.get():
            for message in pickle.loads(parcel):
                receive(message)

    async def _write(self) -> None:
        while await self._has_unsent.wait():
            self._has_unsent.clear()
            messages, self._unsent = self._unsent, []
            await self._outbox.put(pickle.dumps(messages))

    async def _watch(self) -> None:
        self._client.subscribe_topic(self._peer, self._note_event)
        for event in await self._client.get_events(self._peer):
            await self._note_event(event)
        await self._peer_gone.wait()

    async def _note_event(self, event: tuple[float, dict[str, Any]]) -> None:
        if event[1].get("action") == "remove-client":
            self._peer_gone.set()

    async def _hang_up(self) -> None:
        if self._client.status != "running":
            return
        self._client.unsubscribe_topic(self._peer)
        for queue in (self._inbox, self._outbox):
            # An empty parcel ends the wait for the next one, at both ends.
            await queue.put(b"")
            # A dead peer cannot close its end.
            for _ in range(_OPENINGS * (2 if self._peer_gone.is_set() else 1)):
                queue.close()
