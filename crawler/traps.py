"""Endless URL spaces, told from long real ones by what their pages yield.

A URL is refused only if it has never been visited, no sitemap names it, it was found on a page of
its own kind, and that kind has stopped showing new videos and new links to anywhere else.
"""

import re
import zlib
from collections import Counter
from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from pipelines.results import PageResult
from pipelines.tasks import Task

LONGEST_BARREN_CHAIN = 500
_CHAIN_WATCHED_FROM = 20
_MOST_SEGMENTS = 20
_REMEMBERED = 50_000

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_DATED = re.compile(
    rf"(?<![^/=_-])\d{{4}}[-/_](?:\d\d?|{_MONTH})(?:[-/_]\d\d?)?(?:/[a-z]{{3,5}})?/?(?:[?&]|$)"
    r"|[?&][\w-]*(?:year|month|week|day|date)=-?\d"
    r"|(?:[ck]alend[ae]r|agenda|\bcal\b)[^\d]{0,20}\d[\d/-]*(?:[?&]|$)",
    re.IGNORECASE,
)
_TOKEN = r"(?<![\w-])(?=[A-Za-z-]*\d)(?:[A-Za-z0-9]{12,}|[0-9a-f-]{36}|[0-9a-f]{8,})(?![\w-])"
_TOKEN_IN_URL = re.compile(_TOKEN)
_TOKEN_IN_BODY = re.compile(_TOKEN.encode())
_NOT_A_FILTER = re.compile(r"(?:lang\w*|locale|hl|l|paged?|pg|start|offset)=", re.IGNORECASE)
_NAMES_THE_PAGE = re.compile(r"(?:\w*id|p|v|slug)=", re.IGNORECASE)
_TWO_LAST_SEGMENTS = re.compile(r"(https?://[^/]+/[^?]+/)([^/?]+)/(?!\d+/?$)([^/?]+)(/?)")
_NUMBER = re.compile(r"-?\d+")


class Trap(Enum):
    """Each value is how many barren pages in a row close a family of this kind."""

    CALENDAR = 80
    FACETS = 60
    SESSION = 5


class Family(NamedTuple):
    trap: Trap
    pattern: str


def likeness(url: str, body: bytes) -> int:
    """Equal for pages that differ only in ids, for a URL that may hold a session's."""
    if not _TOKEN_IN_URL.search(url, url.index("/", 8)):
        return 0
    return zlib.crc32(_TOKEN_IN_BODY.sub(b"", body[:16_000] + body[-16_000:]))


class Traps:
    def __init__(self, closed: set[str], is_known: Callable[[str], bool]) -> None:
        # Patterns, kept from run to run so that a trap does not grow a little every night.
        self.closed = closed
        self._strikes: Counter[str] = Counter()
        self._seen: set[tuple[str, object]] = set()
        self._is_known = is_known
        self._chain_links: dict[str, set[str]] = {}
        self._chain_news: tuple[int, bool] = (0, False)

    def refuses(self, task: Task) -> str | None:
        """The pattern of the trap that the page is in."""
        if task.visited or task.named:
            return None
        if repeated := _repeating_start(task.url):
            return repeated
        if task.depth > LONGEST_BARREN_CHAIN:
            return _NUMBER.sub("*", _path_and_query(task.url))
        family = self._family(task.url) if task.depth and self.closed else None
        return family.pattern if family and family.pattern in self.closed else None

    def depth_of(self, found_on: PageResult, url: str) -> int:
        """How many pages of its own kind led to `url`."""
        parent = found_on.task
        if not self._akin(parent.url, url):
            return 0
        return 1 if self._chain_has_news(found_on) else parent.depth + 1

    def observe(self, result: PageResult) -> None:
        task, page = result.task, result.page
        if not page:
            return
        if len(self._seen) + len(self._strikes) > _REMEMBERED:
            for memory in (self._seen, self._strikes, self._chain_links):
                memory.clear()
        path, filters = _filters(task.url)
        new_filter = self._news(path, filters)
        if not (family := self._family(task.url)):
            return
        trap, pattern = family
        new_video = self._news(pattern, [key for video in page.videos for key in video.keys])
        if trap is Trap.SESSION:
            new_text, new_link = self._news(pattern, [result.likeness]), False
        else:
            new_text, new_link = False, any(not self._akin(task.url, u) for u in result.discovered)
        # What was seen in earlier runs is forgotten, so a known page can only show new links.
        if new_link or (not task.visited and (new_video or new_text)):
            del self._strikes[pattern]
            self.closed.discard(pattern)
        elif not task.visited and not (trap is Trap.FACETS and new_filter):
            self._strikes[pattern] += 1
            if self._strikes[pattern] >= trap.value:
                self.closed.add(pattern)

    def _news(self, subject: str, items: list[str] | list[int]) -> bool:
        before = len(self._seen)
        self._seen.update((subject, item) for item in items)
        return len(self._seen) > before

    def _akin(self, parent: str, url: str) -> bool:
        if parent.partition("?")[0] == url.partition("?")[0]:
            return True
        if _NUMBER.sub("", parent) == _NUMBER.sub("", url):
            return True
        if not (family := self._family(url)):
            return False
        parents = self._family(parent)
        return family.trap is Trap.FACETS or (parents is not None and parents.trap is family.trap)

    def _chain_has_news(self, result: PageResult) -> bool:
        """Whether a page of a long chain shows anything that the one before it did not."""
        task = result.task
        if task.depth >= _CHAIN_WATCHED_FROM and self._chain_news[0] != task.id:
            shape = _NUMBER.sub("", task.url)
            shown = {url for url in result.links if _NUMBER.sub("", url) != shape}
            shown.update(
                k for video in (result.page.videos if result.page else ()) for k in video.keys
            )
            self._chain_news = task.id, bool(shown - self._chain_links.get(shape, shown))
            self._chain_links[shape] = shown
        return self._chain_news == (task.id, True)

    def _family(self, url: str) -> Family | None:
        address = _path_and_query(url)
        if _DATED.search(address):
            return Family(Trap.CALENDAR, re.sub(r"[\d?].*", "*", address))
        if _TOKEN_IN_URL.search(address):
            return Family(Trap.SESSION, _TOKEN_IN_URL.sub("*", address))
        path, filters = _filters(url)
        if len(filters) > 1:
            return Family(Trap.FACETS, f"{path}*")
        return (
            Family(Trap.FACETS, f"/{path.split('/')[1]}/*") if self._stacks_filters(url) else None
        )

    def _stacks_filters(self, url: str) -> bool:
        """Whether it is `/shop/red/large` on a site that has `/shop/red` and `/shop/large`."""
        stack = _TWO_LAST_SEGMENTS.fullmatch(url)
        return stack is not None and all(
            self._is_known(stack[1] + stack[n] + stack[4]) for n in (3, 2)
        )


def _path_and_query(url: str) -> str:
    return url[url.index("/", 8) :]


def _filters(url: str) -> tuple[str, list[str]]:
    """What names the page, and the parameters that only filter or sort it."""
    path, mark, query = _path_and_query(url).partition("?")
    if not mark:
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


def _repeating_start(url: str) -> str | None:
    """For a path that relative links keep lengthening, or a URL that holds itself."""
    address = _path_and_query(url)
    path, _, query = address.partition("?")
    segments = [segment for segment in path.split("/") if segment]
    words = [segment for segment in segments if not segment.isdigit()]
    if len(words) - len(set(words)) > 2 or len(segments) > _MOST_SEGMENTS:
        return f"/{segments[0]}/*"
    return f"{path}?*" if "%252525" in query or query.count("?") > 2 else None
