"""What a pool of workers offers, and the work that each of them does."""

import pickle
from collections.abc import Callable
from dataclasses import fields, replace
from functools import lru_cache
from typing import Any, Protocol, TypeVar

from crawler.config.options import without_secrets
from crawler.fetch.page_responses import read_page
from crawler.net.messages import FetchResult
from crawler.net.session import Session
from pipelines.model.crawl_items import PageItem
from pipelines.model.tasks import Task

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


def pack_session(session: Session) -> bytes:
    """What a worker needs to read the site's pages. It gets no credentials."""
    arguments = {
        field.name: getattr(session, field.name) for field in fields(session) if field.init
    }
    arguments["options"] = without_secrets(session.options)
    arguments["target"] = replace(session.target, auth=None)
    return pickle.dumps(arguments)


def read_pages(packed_session: bytes, pages: list[tuple[Task, FetchResult]]) -> list[PageItem]:
    session = _unpack_session(packed_session)
    return [read_page(task, response, session) for task, response in pages]


@lru_cache(maxsize=4)
def _unpack_session(packed: bytes) -> Session:
    return Session(**pickle.loads(packed))
