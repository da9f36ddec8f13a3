"""Endless URL spaces, told from long real ones by what their pages yield.

A URL is refused only if it has never been visited, no sitemap names it, it was found on a page of
its own kind, and that kind has stopped showing new videos and new links to anywhere else.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from functools import partial

from crawler.fetch.url_shapes import (
    CHAIN_WATCHED_FROM,
    Family,
    Trap,
    echoes,
    family_of,
    repeating_start,
    split_filters,
)
from pipelines.model.items import PageItem
from pipelines.model.page import Outcome
from pipelines.model.tasks import Task
from pipelines.urls import without_query
from pipelines.urls.patterns import series_of

LONGEST_BARREN_CHAIN = 500
# A page that only repeats the one before it counts as this many in its chain.
_REPETITION = 5
# After this many URLs of one shape in a row that are not pages, another is no news.
_DEAD_ENDS = 3
_REMEMBERED = 50_000


class Traps:
    def __init__(self, closed: set[str], is_known: Callable[[str], bool]) -> None:
        # Patterns, kept from run to run so that a trap does not grow a little every night.
        self.closed = closed
        self._family = partial(family_of, is_known=is_known)
        self._strikes: Counter[str] = Counter()
        self._dead_ends: Counter[str] = Counter()
        self._seen: set[tuple[str, Hashable]] = set()
        # For each shape, what the latest page of its chain showed.
        self._chains: dict[str, tuple[set[str], int]] = {}
        self._last_depth = (0, 0)

    def refuses(self, task: Task) -> str | None:
        """The pattern of the trap that the page is in."""
        if task.visited or task.named:
            return None
        if repeated := repeating_start(task.url):
            return repeated
        if task.depth > LONGEST_BARREN_CHAIN:
            return series_of(task.url)
        family = self._family(task.url) if task.depth and self.closed else None
        return family.pattern if family and family.pattern in self.closed else None

    def depth_of(self, found_on: PageItem, url: str) -> int:
        """How many pages of its own kind led to `url`."""
        if not self._akin(found_on.task.url, url):
            return 0
        if self._last_depth[0] != found_on.task.id:
            self._last_depth = found_on.task.id, self._next_depth(found_on)
        return self._last_depth[1]

    def observe(self, result: PageItem) -> None:
        task, page = result.task, result.page
        if not page:
            return
        memories = self._seen, self._strikes, self._dead_ends, self._chains
        if sum(map(len, memories)) > _REMEMBERED:
            for memory in memories:
                memory.clear()
        if page.outcome in (Outcome.NOT_A_PAGE, Outcome.GONE):
            self._dead_ends[series_of(task.url)] += 1
        elif self._dead_ends:
            del self._dead_ends[series_of(task.url)]
        subject, filters = split_filters(task.url)
        new_filter = self._news(subject, filters)
        if not (family := self._family(task.url)):
            return
        if self._is_fruitful(result, family):
            del self._strikes[family.pattern]
            self.closed.discard(family.pattern)
            return
        # A filter's first use, or the next page of the same filters, multiplies nothing.
        if filters and family.trap is Trap.FACETS:
            new_combination = self._news(subject, [tuple(filters)])
            if new_filter or not new_combination:
                return
        self._strikes[family.pattern] += not task.visited
        if self._strikes[family.pattern] >= family.trap.value:
            self.closed.add(family.pattern)

    def _is_fruitful(self, result: PageItem, family: Family) -> bool:
        new_video = self._news(family.pattern, _video_keys(result))
        # What earlier runs saw is forgotten, so a known page can only show new links.
        if new_video and not result.task.visited:
            return True
        if family.trap is Trap.SESSION:
            is_new = not result.likeness or self._news(family.pattern, [result.likeness])
            return is_new and not result.task.visited
        return any(self._leads_out(result.task.url, family, url) for url in result.discovered)

    def _leads_out(self, parent: str, family: Family, url: str) -> bool:
        if echoes(url, parent) or self._dead_ends[series_of(url)] >= _DEAD_ENDS:
            return False
        other = self._family(url)
        if other and (other == family or other.trap is Trap.CALENDAR):
            return False
        subject = split_filters(url)[0]
        is_variant = subject.removesuffix("?") == split_filters(parent)[0].removesuffix("?")
        return not is_variant and self._news(family.pattern, [subject])

    def _news(self, subject: str, items: Iterable[Hashable]) -> bool:
        before = len(self._seen)
        self._seen.update((subject, item) for item in items)
        return len(self._seen) > before

    def _akin(self, parent: str, url: str) -> bool:
        if series_of(parent) == series_of(url) or without_query(parent) == without_query(url):
            return True
        if not (family := self._family(url)):
            return False
        parents = self._family(parent)
        return family.trap is Trap.FACETS or (parents is not None and parents.trap is family.trap)

    def _next_depth(self, result: PageItem) -> int:
        """A chain starts anew where a page shows anything that the one before it did not."""
        task = result.task
        if task.depth < CHAIN_WATCHED_FROM:
            return task.depth + 1
        shape = series_of(task.url)
        shown = {
            url for url in result.links if series_of(url) != shape and not echoes(url, task.url)
        }
        shown.update(_video_keys(result))
        shown_before, likeness_before = self._chains.get(shape, (shown, None))
        self._chains[shape] = shown, result.likeness
        if shown - shown_before:
            return 1
        repeats = result.likeness and result.likeness == likeness_before
        return task.depth + (_REPETITION if repeats else 1)


def _video_keys(result: PageItem) -> list[str]:
    return [key for video in result.page.videos for key in video.keys] if result.page else []
