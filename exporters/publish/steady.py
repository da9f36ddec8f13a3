"""Keep a published URL while it works, though the site has since given it a new signature or
cache-buster. An unchanged site then gives the same bytes every night."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from msgspec.structs import replace

from pipelines.history.snapshot import Snapshot
from pipelines.model.answers import CheckRequest, State
from pipelines.model.page import Page
from pipelines.model.results import Listing, Result
from pipelines.model.tasks import Kind
from pipelines.model.video import Video
from pipelines.store import Store
from pipelines.urls.signatures import expires_at, is_signed, stable_url
from pipelines.values.durations import DAY

# A signed URL is kept if it has this long left, or this share of the time that the new one has.
ENOUGH_TIME = 7 * DAY
ENOUGH_SHARE = 0.75
# How each field's URL is checked.
_FIELDS = {"thumbnail_loc": Kind.THUMBNAIL, "content_loc": Kind.MEDIA, "player_loc": None}


class SteadyUrls:
    def __init__(self, published: Snapshot, store: Store, now: float) -> None:
        self._published = published
        self._checks = store.checks
        self._now = now

    def check_requests(self, page: Page) -> Iterator[CheckRequest]:
        """Ask about the published URLs that the page now gives in another form."""
        if not (published := self._published_urls(page.url)):
            return
        given = {page.facts.image or ""}
        for seen in page.videos:
            given.update(each.url for each in seen.files)
            given.update(url for each in seen.sightings for url in each.fields.thumbnails)
        rotated = set(map(stable_url, given))
        for (name, stable), url in published.items():
            kind, deadline = _FIELDS[name], expires_at(url)
            is_live = deadline is None or deadline > self._now
            if kind and is_live and stable in rotated and url not in given:
                yield CheckRequest(kind, url, page.url)

    def listings(self, results: Iterable[Result]) -> Iterator[Listing]:
        """Give the listings of the results, which are sorted by page."""
        for loc, of_page in groupby(results, attrgetter("loc")):
            listed = list(of_page)
            published = self._published_urls(loc) if any(map(_rotates, listed)) else {}
            for each in listed:
                video = each.video
                yield each.listing(
                    self._steadied(video, each.sources, published) if published else video
                )

    def _steadied(
        self, video: Video, sources: dict[str, str], published: dict[tuple[str, str], str]
    ) -> Video:
        kept = {}
        for name, kind in _FIELDS.items():
            if (new := getattr(video, name)) and sources.get(name) != "override":
                old = published.get((name, stable_url(new)), new)
                # A URL that no longer rotates is better than any that does.
                if old != new != stable_url(new) and self._still_works(old, kind, new):
                    kept[name] = old
        return replace(video, **kept)

    def _still_works(self, old: str, kind: Kind | None, new: str) -> bool:
        check = self._checks.get(kind, old) if kind else None
        if check and check.state is not State.OK:
            return False
        if (deadline := expires_at(old)) is None:
            # Only a request can tell whether a signature that states no deadline has lapsed.
            return bool(check) or not is_signed(old)
        new_left = (expires_at(new) or deadline) - self._now
        return deadline - self._now > max(0, min(ENOUGH_TIME, new_left * ENOUGH_SHARE))

    def _published_urls(self, loc: str) -> dict[tuple[str, str], str]:
        """Give the page's published URLs that have a rotating part, by field and stable form."""
        return {
            (name, stable): url
            for listing in (self._published.at(loc) if self._published.size else ())
            for name in _FIELDS
            if (url := getattr(listing.video, name)) and (stable := stable_url(url)) != url
        }


def _rotates(result: Result) -> bool:
    urls = (getattr(result.video, name) for name in _FIELDS)
    return any(url and stable_url(url) != url for url in urls)
