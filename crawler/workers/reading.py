"""The function that a worker runs. A worker keeps nothing between calls but caches."""

import pickle
from dataclasses import fields, replace
from functools import lru_cache

from crawler.config.options import without_secrets
from crawler.fetch.pages import read_page
from crawler.net.messages import FetchResult
from crawler.net.session import Session
from pipelines.model.items import PageItem
from pipelines.model.tasks import Task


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
