"""Sort URLs into the families that may be crawl traps. `crawler.run.traps` decides which are."""

import re
import zlib
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple
from urllib.parse import unquote

from pipelines.model.tasks import Task
from pipelines.urls import path_and_query, path_of, query_of

# Shorter chains of numbered pages are not worth comparing.
CHAIN_WATCHED_FROM = 10
_MOST_SEGMENTS = 20

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATED = re.compile(
    rf"(?<![^/=_-])\d{{4}}[-/_](?:w?\d\d?|{_MONTH})(?:[-/_]\d\d?)?(?:/[a-z]{{3,5}})?/?(?:[?&]|$)"
    r"|[?&][\w-]*(?:year|month|week|day|date)=-?\d"
    r"|(?:[ck]alend[ae]r|agenda|\bcal\b)[^\d]{0,20}\d[\d/-]*(?:[?&]|$)",
    re.IGNORECASE,
)
_TOKEN = r"(?<![\w-])(?=[A-Za-z-]*\d)(?:[A-Za-z0-9]{12,}|[0-9a-f-]{36}|[0-9a-f]{8,})(?![\w-])"
_TOKEN_IN_URL = re.compile(rf"{_TOKEN}|(?<==)(?<![?&_]id=)(?<![?&][pv]=)\d{{6,}}(?![^&])")
_ENDS_IN_ID = re.compile(r"[^*?;=]*/\*(?:/|\.\w+)?")
_TOKEN_IN_BODY = re.compile(_TOKEN.encode())
_NOT_A_FILTER = re.compile(r"(?:lang\w*|locale|hl|l|paged?|pg|start|offset)=", re.IGNORECASE)
_NAMES_THE_PAGE = re.compile(r"(?:\w*id|p|v|slug)=", re.IGNORECASE)
_TWO_LAST_SEGMENTS = re.compile(r"(https?://[^/]+/[^?]+/)([^/?]+)/(?!\d+/?$)([^/?]+)(/?)")


class Trap(Enum):
    """Each value is how many barren pages in a row close a family of this kind."""

    CALENDAR = 80
    FACETS = 60
    SESSION = 5
    # A token at the end of the path is more often a page's id than a session's.
    IDS = 110


class Family(NamedTuple):
    trap: Trap
    pattern: str


def family_of(url: str, is_known: Callable[[str], bool]) -> Family | None:
    target = path_and_query(url)
    if _DATED.search(target):
        return Family(Trap.CALENDAR, re.sub(r"[\d?].*", "*", target))
    if _TOKEN_IN_URL.search(target):
        pattern = _TOKEN_IN_URL.sub("*", target)
        return Family(Trap.IDS if _ENDS_IN_ID.fullmatch(pattern) else Trap.SESSION, pattern)
    subject, filters = split_filters(url)
    if len(filters) > 1:
        return Family(Trap.FACETS, f"{subject}*")
    # `/shop/red/large`, on a site that has `/shop/red` and `/shop/large`.
    stack = _TWO_LAST_SEGMENTS.fullmatch(url)
    if stack and all(is_known(stack[1] + stack[n] + stack[4]) for n in (3, 2)):
        return Family(Trap.FACETS, f"/{subject.split('/')[1]}/*")
    return None


def split_filters(url: str) -> tuple[str, list[str]]:
    """Split a URL into the part that names the page and the parameters that filter or sort it."""
    path, query = path_of(url), query_of(url)
    if not query:
        return path, []
    parameters = [each for each in query.split("&") if not _NOT_A_FILTER.match(each)]
    names = "".join(f"{each}&" for each in parameters if _NAMES_THE_PAGE.match(each))
    filters = [
        f"{each.partition('=')[0]}={value}"
        for each in parameters
        if not _NAMES_THE_PAGE.match(each)
        for value in re.split(r",|%2C|%7C", each.partition("=")[2])
    ]
    return f"{path}?{names}", filters


def echoes(url: str, parent: str) -> bool:
    """Return whether a link's query holds its page's path, as links to log in or share do."""
    path = unquote(path_of(parent))
    return len(path) > 1 and path in unquote(query_of(url))


def repeating_start(url: str) -> str | None:
    """Return a pattern if the URL keeps growing, by repeated folders or by nested URLs."""
    path, query = path_of(url), query_of(url)
    segments = [segment for segment in path.split("/") if segment]
    words = [segment for segment in segments if not segment.isdigit()]
    if len(words) - len(set(words)) > 2 or len(segments) > _MOST_SEGMENTS:
        return f"/{segments[0]}/*"
    return f"{path}?*" if "%252525" in query or query.count("?") > 2 else None


def likeness(task: Task, body: bytes) -> int:
    """Hash a page without its ids and numbers. Return 0 if the page cannot be in a trap."""
    may_be_session = task.depth and _TOKEN_IN_URL.search(path_and_query(task.url))
    if task.visited or task.named or not (may_be_session or task.depth >= CHAIN_WATCHED_FROM):
        return 0
    return zlib.crc32(_TOKEN_IN_BODY.sub(b"", body).translate(None, b"0123456789"))
