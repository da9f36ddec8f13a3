"""Test the sitemaps' `lastmod` dates against the pages, and skip unchanged pages if they hold."""

from math import isqrt
from operator import attrgetter

from pipelines.grouping.framed_videos import iframes_of
from pipelines.model.crawl_items import PageItem, SkippedItem
from pipelines.model.fault import Reason
from pipelines.model.page import Page
from pipelines.model.tasks import Dates
from pipelines.store import Store
from pipelines.store.lastmods import Lastmods
from pipelines.urls.signatures import stable_url

# A page is visited this often whatever its date says. False dates are remembered as long.
TRUSTED_DAYS = 30
_SMALLEST_SAMPLE = 30
# On a small site, no more than one page in this many is sampled.
_DENSEST_SAMPLE = 5
# A page can change between the reading of its sitemap and its own visit.
_CHANGES_PER_MISS = 20
# Downloads that the dates would have saved, before the summary suggests trusting them.
_WORTH_SUGGESTING = 10
_LASTING_VALUES = attrgetter("title", "description", "duration", "restriction")


class LastmodCheck:
    def __init__(self, store: Store, extraction_key: str, trust: bool) -> None:
        self._pages = store.pages
        self._lastmods = Lastmods(store.db, store.runs, extraction_key, TRUSTED_DAYS)
        self._trust = trust
        self._were_false = self._lastmods.were_false()
        self._skipped = self._moved = self._missed = self._needless_downloads = 0

    def skip_unchanged(self) -> None:
        """With --trust-lastmod, leave out the pages whose date has not moved, but for a sample."""
        if self._trust and not self._were_false:
            unchanged = self._lastmods.count_unchanged()
            sample = min(unchanged // _DENSEST_SAMPLE, max(_SMALLEST_SAMPLE, isqrt(unchanged)))
            self._lastmods.skip_unchanged(sample)
            self._skipped = unchanged - sample

    def note_page(self, item: PageItem | SkippedItem, _links: object) -> None:
        """Compare a visit with its page's date. The earlier visit must still be in the store."""
        moved = item.task.lastmod_moved
        if moved is None or isinstance(item, SkippedItem) or (item.page and item.page.last_error):
            return
        if moved:
            self._moved += item.page is not None
        elif self._has_changed(item):
            self._missed += 1
        elif not _was_revalidated(item):
            self._needless_downloads += 1

    def conclude(self) -> bool:
        """Record what the run showed. Return whether the skipped pages need a visit after all."""
        # One miss in a sample stands for many among the skipped pages.
        if self._missed and (self._skipped or self._missed * _CHANGES_PER_MISS > self._moved):
            self._lastmods.record(Dates.FALSE)
            return self._skipped > 0
        if self._were_false:
            if self._trust:
                self._lastmods.record(Dates.DISTRUSTED)
        elif self._skipped or (not self._trust and self._needless_downloads >= _WORTH_SUGGESTING):
            self._lastmods.record(Dates.TRUE, self._skipped)
        return False

    def _has_changed(self, item: PageItem) -> bool:
        if not item.page:
            return False
        before = self._pages.get(item.task.url)
        return before is not None and _substance(before) != _substance(item.page)


def _substance(page: Page) -> list[object]:
    """Return what should move a page's date. Nonces, adverts, counters and signatures do not."""
    facts = page.facts
    # A stored page also has the videos of the pages that it frames, which a visit does not show.
    own_videos = [] if any(iframes_of(page)) else page.videos
    videos = [
        (
            video.keys,
            sorted(map(stable_url, video.posters)),
            [_LASTING_VALUES(sighting.fields.values) for sighting in video.sightings],
        )
        for video in own_videos
        if video.ignored in (None, Reason.FRAMED)
    ]
    return [
        page.outcome,
        facts.noindex,
        facts.canonical,
        facts.full_title,
        facts.description,
        videos,
    ]


def _was_revalidated(item: PageItem) -> bool:
    known = item.task.validators
    return bool(known and known == item.validators and (known.etag or known.last_modified))
