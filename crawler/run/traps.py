"""Detect crawl traps: endless sets of URLs, such as calendars, filters and session ids.

A URL is refused only if it has never been visited, no sitemap names it, it was found on a page of
its own family, and that family has stopped showing new videos and new links to anywhere else.
A page that shows neither is called barren.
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
from pipelines.model.crawl_items import PageItem
from pipelines.model.page import Outcome
from pipelines.model.tasks import Task
from pipelines.urls import without_query
from pipelines.urls.sections import series_of

LONGEST_BARREN_CHAIN = 500
# A page that only repeats the one before it counts as this many in its chain.
_REPETITION = 5
# After this many URLs of one series in a row that are not pages, another is not a new link.
_DEAD_ENDS = 3
_REMEMBERED = 50_000


class Traps:
    def __init__(self, closed: set[str], is_known: Callable[[str], bool]) -> None:
        # The patterns of closed traps. They are stored, or a trap would grow a little every night.
        self.closed = closed
        self._family = partial(family_of, is_known=is_known)
        self._strikes: Counter[str] = Counter()
        self._dead_ends: Counter[str] = Counter()
        self._seen: set[tuple[str, Hashable]] = set()
        # For each series, the links and videos of its latest page, and that page's likeness.
        self._chains: dict[str, tuple[set[str], int]] = {}
        self._last_depth = (0, 0)

    def refuses(self, task: Task) -> str | None:
        """Return the pattern of the trap that a page is in, if any."""
        if task.visited or task.named:
            return None
        if repeated := repeating_start(task.url):
            return repeated
        if task.depth > LONGEST_BARREN_CHAIN:
            return series_of(task.url)
        family = self._family(task.url) if task.depth and self.closed else None
        return family.pattern if family and family.pattern in self.closed else None

    def depth_of(self, found_on: PageItem, url: str) -> int:
        """Return how many similar pages in a row led to `url`."""
        if not self._are_similar(found_on.task.url, url):
            return 0
        if self._last_depth[0] != found_on.task.id:
            self._last_depth = found_on.task.id, self._next_depth(found_on)
        return self._last_depth[1]

    def observe(self, item: PageItem) -> None:
        """Count a barren page against its family, and close the family at its limit."""
        task, page = item.task, item.page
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
        new_filter = self._any_new(subject, filters)
        if not (family := self._family(task.url)):
            return
        # A page that was not compared with the others says nothing either way.
        if family.trap is Trap.IDS and not (item.likeness or page.videos):
            return
        if self._shows_something_new(item, family):
            del self._strikes[family.pattern]
            self.closed.discard(family.pattern)
            return
        # Only a new combination of known filters is a sign of a trap.
        if filters and family.trap is Trap.FACETS:
            new_combination = self._any_new(subject, [tuple(filters)])
            if new_filter or not new_combination:
                return
        self._strikes[family.pattern] += not task.visited
        if self._strikes[family.pattern] >= family.trap.value:
            self.closed.add(family.pattern)

    def _shows_something_new(self, item: PageItem, family: Family) -> bool:
        new_video = self._any_new(family.pattern, _video_keys(item))
        # A known page's videos look new to this run, so only its links count.
        if new_video and not item.task.visited:
            return True
        # Pages that lead to no further ids cannot be endless, however alike they are.
        if family.trap is Trap.IDS and family not in map(self._family, item.discovered):
            return not item.task.visited
        if family.trap in (Trap.SESSION, Trap.IDS):
            is_new = not item.likeness or self._any_new(family.pattern, [item.likeness])
            return is_new and not item.task.visited
        return any(self._leads_out(item.task.url, family, url) for url in item.discovered)

    def _leads_out(self, parent: str, family: Family, url: str) -> bool:
        """Return whether a new link leads anywhere but to more of the same family."""
        if echoes(url, parent) or self._dead_ends[series_of(url)] >= _DEAD_ENDS:
            return False
        other = self._family(url)
        if other and (other == family or other.trap is Trap.CALENDAR):
            return False
        subject = split_filters(url)[0]
        is_variant = subject.removesuffix("?") == split_filters(parent)[0].removesuffix("?")
        return not is_variant and self._any_new(family.pattern, [subject])

    def _any_new(self, subject: str, items: Iterable[Hashable]) -> bool:
        """Remember the items, and return whether any was new for this subject."""
        before = len(self._seen)
        self._seen.update((subject, each) for each in items)
        return len(self._seen) > before

    def _are_similar(self, parent: str, url: str) -> bool:
        if series_of(parent) == series_of(url) or without_query(parent) == without_query(url):
            return True
        if not (family := self._family(url)):
            return False
        parents = self._family(parent)
        return family.trap is Trap.FACETS or (parents is not None and parents.trap is family.trap)

    def _next_depth(self, item: PageItem) -> int:
        """Return the depth of a page's similar links. A page with anything new resets it."""
        task = item.task
        if task.depth < CHAIN_WATCHED_FROM:
            return task.depth + 1
        series = self._series(task.url)
        shown = {
            url for url in item.links if self._series(url) != series and not echoes(url, task.url)
        }
        shown.update(_video_keys(item))
        shown_before, likeness_before = self._chains.get(series, (shown, None))
        self._chains[series] = shown, item.likeness
        if shown - shown_before:
            return 1
        repeats = item.likeness and item.likeness == likeness_before
        return task.depth + (_REPETITION if repeats else 1)

    def _series(self, url: str) -> str:
        family = self._family(url)
        return family.pattern if family and family.trap is Trap.IDS else series_of(url)


def _video_keys(item: PageItem) -> list[str]:
    return [key for video in item.page.videos for key in video.keys] if item.page else []
