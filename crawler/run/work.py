"""What the spider can be given to do."""

from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from threading import Event
from typing import TYPE_CHECKING

from crawler.net.session import Session

if TYPE_CHECKING:
    from crawler.net.messages import Fetch
    from exporters.publish.export import Export
    from pipelines.model.items import Batch
    from pipelines.store.recorder import Recorder


class Work(ABC):
    # Set before the first batch.
    recorder: "Recorder"

    def __init__(self, session: Session) -> None:
        self.session = session
        self.export: Export | None = None
        self.interrupted = Event()
        # `batches` cannot close what it opens: a stopped spider never resumes the generator.
        self.resources = AsyncExitStack()

    async def close(self) -> None:
        """Let go of whatever `batches` opened, however it ended."""
        await self.resources.aclose()

    @abstractmethod
    def batches(self, fetch: "Fetch") -> "AsyncIterator[Batch]":
        """Each batch has passed the item pipelines before the next is asked for."""
