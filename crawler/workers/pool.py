"""What `PageReader` needs of a pool of workers."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class WorkerLost(Exception):
    """The worker died before it gave a result."""


class Pool(Protocol):
    # How many calls can run at once.
    size: int

    async def start(self) -> None:
        """Make the workers ready, giving up any that are stuck. Raises `RunError` if it cannot."""

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run the function on a worker. Raises `WorkerLost` if that dies."""

    async def close(self) -> None: ...
