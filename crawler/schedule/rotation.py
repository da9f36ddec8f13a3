"""Share a limited run among new pages, changed pages and the pages that are due another visit."""

from collections import deque
from collections.abc import Sequence
from itertools import cycle, islice

from crawler.schedule.videos_first import VideosFirst
from pipelines.model.crawl_items import PageItem, SkippedItem
from pipelines.model.page import Page
from pipelines.model.tasks import Kind
from pipelines.store import Store
from pipelines.store.backlog import Backlog
from pipelines.store.tasks import Band

# Few pages are chosen at a time, so that each choice knows how the ones before it ended.
_CHOSEN_AT_ONCE = 4
# How many stored pages with videos, and how many others, a run learns from.
_RECALLED = 2_000

# A turn goes to the longest unvisited page of its bands.
_NEW = (Band.NEW,)
_CHANGED = (Band.CHANGED_WITH_VIDEO, Band.CHANGED)
_VIDEO = (Band.CHANGED_WITH_VIDEO, Band.WITH_VIDEO)
_KNOWN = (*_CHANGED, Band.WITH_VIDEO, Band.OTHER)
_TURNS = (
    *(_NEW, _CHANGED, _NEW, _CHANGED),
    *(_VIDEO, _KNOWN, _VIDEO, _NEW),
    *(_CHANGED, _NEW, _VIDEO, _CHANGED),
)
# Every fourth run starts with the known pages, so that even runs of a few pages revisit some.
_KNOWN_FIRST_EVERY = 4


class Rotation:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._backlog = Backlog(store.db)
        self._new = VideosFirst(self._backlog)
        first_turn = 0 if store.runs.current % _KNOWN_FIRST_EVERY else _TURNS.index(_VIDEO)
        self._turns = islice(cycle(_TURNS), first_turn, None)
        self._results: list[tuple[int, str, Page | None, Sequence[int]]] = []
        self._empty_bands: set[Band] = set()
        # Canonicals and redirect targets, which go before any turn.
        self._targets: deque[int] = deque()

    def note_sitemap(self, page_ids: list[int], are_tagged: bool) -> None:
        self._new.add_sitemap(page_ids, are_tagged)

    def note_page(self, item: PageItem | SkippedItem, links: Sequence[int]) -> None:
        page = item.page if isinstance(item, PageItem) else None
        self._results.append((item.task.id, item.task.url, page, links))
        if page and (page.videos or item.task.has_videos):
            # Which URL a video is listed under depends on the page that this one points to.
            target = page.redirect or page.facts.canonical
            if target and target != page.url and (id_ := self._store.tasks.find(Kind.PAGE, target)):
                self._targets.append(id_)

    def choose(self) -> list[int]:
        """Return the ids of the next few pages to visit."""
        self._learn()
        if self._targets:
            return [self._targets.popleft()]
        known = {band: self._longest_unvisited(band) for band in _KNOWN}
        chosen = []
        for turn in islice(self._turns, _CHOSEN_AT_ONCE):
            # A turn that has no page passes to the first of the others that has one.
            ids = (self._take(bands, known) for bands in (turn, _NEW, _CHANGED, _KNOWN))
            if id_ := next(filter(None, ids), None):
                chosen.append(id_)
        if not chosen:
            # The bands fill again if the sitemaps' dates prove false.
            self._empty_bands.clear()
        return chosen

    def record_estimate(self) -> None:
        """Record how many videos the new pages that are left seem to hold."""
        self._learn()
        is_cut_short = self._backlog.longest_unvisited(Band.NEW, 1)
        videos = self._new.videos_left() if is_cut_short else None
        self._backlog.record_videos_left(self._store.runs.current, videos)

    def _longest_unvisited(self, band: Band) -> deque[tuple[int, int]]:
        if band not in self._empty_bands:
            if pages := self._backlog.longest_unvisited(band, _CHOSEN_AT_ONCE):
                return deque(pages)
            self._empty_bands.add(band)
        return deque()

    def _take(self, bands: Sequence[Band], known: dict[Band, deque[tuple[int, int]]]) -> int | None:
        if bands is _NEW:
            return self._new.take()
        queues = [known[band] for band in bands if known[band]]
        return min(queues).popleft()[1] if queues else None

    def _learn(self) -> None:
        had_new_pages = self._new.has_admitted
        self._new.admit_new_pages()
        # Stored pages are worth reading only once there is a new page to place.
        if self._new.has_admitted and not had_new_pages:
            pages = self._store.pages
            for id_, url in self._backlog.last_visited(_RECALLED):
                self._new.recall(id_, url, pages.get(url), pages.links_of(id_))
        for result in self._results:
            self._new.learn(*result)
        self._results.clear()
