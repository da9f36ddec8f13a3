"""Read the diff between the published listings and the new ones: what changed, and what is worse.

Changes are counted by listing, and harm by distinct video.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

import msgspec

from exporters.publish.destination import Destination
from pipelines.history.diff import changed_fields, diff, path_of_loc
from pipelines.history.findings import VANISHED
from pipelines.history.results_table import Results
from pipelines.history.snapshot import Snapshot
from pipelines.history.watch_page_rows import is_page_name
from pipelines.model.fault import Reason
from pipelines.model.file_records import EntryChange, RunRecord, Tally
from pipelines.model.results import Change, Listing
from pipelines.model.verdicts import PageRole
from pipelines.model.video import Video
from pipelines.store import Store
from pipelines.urls.signatures import stable_url

MAX_SAMPLES = 300
_MAX_NAMED_PAGES = 100_000
# A value that this many videos have is the site's boilerplate.
_MIN_SHARED = 3
# Treat a page with more videos than this as a list.
_MAX_ON_OWN_PAGE = 4
_OWN_FIELDS = {"title": "title", "description": "description", "thumbnail_loc": "thumbnail"}
_INTENDED = {Reason.EXCLUDED, Reason.EXPIRED, Reason.DROPPED}
_PROVED = {Reason.PAGE_DELETED, Reason.PAGE_RETIRED, Reason.DELETED, Reason.PRIVATE}
_DEAD = {*_PROVED, Reason.UNUSABLE_MEDIA, Reason.NOINDEX, Reason.NOT_CANONICAL}


class _Place(IntEnum):
    LIST = 0
    PAGE = 1
    WATCH_PAGE = 2


class _Side:
    """One side of the comparison, with lazy counts of the videos that share a value."""

    def __init__(self, listings: Snapshot) -> None:
        self.listings = listings
        self._count = lru_cache(1024)(listings.count)

    def best(self, listings: list[Listing]) -> Listing:
        return max(listings, key=self.place_of)

    def place_of(self, listing: Listing) -> _Place:
        if listing.watch_page:
            return _Place.WATCH_PAGE
        if listing.role in (PageRole.HOME, PageRole.LIST) or path_of_loc(listing.loc) == "/":
            return _Place.LIST
        # A file does not tell a page's role, but a video that is alone on its page has a place.
        most = _MAX_ON_OWN_PAGE if listing.role else 1
        return _Place.PAGE if self._count(listing.loc) <= most else _Place.LIST

    def videos_with(self, name: str, video: Video) -> int:
        """Count the distinct videos that have this one's value in a field."""
        return self._values[_hash_of(name, video)]

    @cached_property
    def _values(self) -> Counter[int]:
        values: Counter[int] = Counter()
        seen: set[int] = set()
        for listing in self.listings:
            if hash(listing.key) not in seen:
                seen.add(hash(listing.key))
                values.update(_hash_of(name, listing.video) for name in _OWN_FIELDS)
        return values


class Comparison:
    """Fills in the run's changes, and keeps what the guard and the alarms need."""

    def __init__(
        self, destination: Destination, listings: Snapshot, results: Results, store: Store
    ) -> None:
        self._baseline, self._plan = destination.baseline, destination.plan
        self._is_folder = destination.setup.source == "folder"
        self._given_up = set(destination.record.given_up)
        self._accepted = destination.accepted
        self._old, self._new = _Side(self._baseline.listings), _Side(listings)
        self._results = results
        self._store = store
        self._weighed: set[int] = set()
        self._keys_by_title = lru_cache(1)(
            lambda loc: {x.video.title: x.keys for x in listings.at(loc)}
        )
        self.tally = Tally(int(time.time()), self._old.listings.videos)
        # How many of the harmed videos are still listed in some form.
        self.degraded = 0
        # How many were harmed for each cause, and a page that shows it.
        self.causes: Counter[str] = Counter()
        self.examples: dict[str, str] = {}
        self.harmed_locs: set[str] = set()
        # By page, the videos that have left it with no other in their place.
        self.vanished: dict[str, list[EntryChange]] = defaultdict(list)

    def fill_in(self, run: RunRecord) -> None:
        old, new = self._old.listings, self._new.listings
        if not old.size:
            run.added = new.size
            run.changes["added"] = [_sample(listing) for listing in islice(new, MAX_SAMPLES)]
        elif old.digest != new.digest:
            for change in diff(old, new):
                self._note(change, run)

    def _note(self, change: Change[Listing], run: RunRecord) -> None:
        old, new = change
        if old and new:
            if fields := changed_fields(old, new, self._baseline.fields):
                _count(run, "changed", _sample(new, fields=msgspec.to_builtins(fields)))
            if fields or old.published != new.published:
                self._weigh(old, new)
        elif old:
            reason, why = self._results.why_not_listed(old)
            _count(run, "removed", _sample(old, why))
            if reason in VANISHED and len(self.vanished) < _MAX_NAMED_PAGES:
                self.vanished[old.loc].append(_sample(old, why))
            self._weigh(old, None)
        elif new:
            _count(run, "added", _sample(new))
            replaces = bool(self.vanished.get(new.loc)) and self.vanished[new.loc].pop()
            if self._is_first_time(new.key) and not self._old.listings.of_video(new.keys):
                self.tally.gained += not (replaces and self._has_new_boilerplate(new))

    def _has_new_boilerplate(self, listing: Listing) -> bool:
        """Tell whether its title, description or thumbnail has newly spread to many videos."""
        return any(
            _has_spread(*(side.videos_with(name, listing.video) for side in (self._old, self._new)))
            for name in _OWN_FIELDS
        )

    def _is_first_time(self, key: str) -> bool:
        count = len(self._weighed)
        self._weighed.add(hash(key))
        return len(self._weighed) > count

    def _weigh(self, old: Listing, successor: Listing | None) -> None:
        """Compare the best that a video had with the best that it has now, once for each video."""
        if not self._is_first_time(old.key):
            return
        was = self._old.best(list(map(self._with_role, self._old.listings.of_video([old.key]))))
        keys = [*old.keys, *(successor.keys if successor else ())]
        if not successor:
            keys += self._keys_on_page(old)
        listings = self._new.listings.of_video(keys)
        if self._accepted and _shown(self._accepted.of_video(keys)) == _shown(listings):
            return
        if not listings:
            self._harm_by_absence(was, "{}", is_listed=False)
            return
        now = self._new.best(listings)
        self._weighed.add(hash(now.key))
        has_left = all(path_of_loc(each.loc) != path_of_loc(was.loc) for each in listings)
        rise = self._new.place_of(now) - self._old.place_of(was)
        if has_left and rise < 0 and not (was.shown_on and self._flaw(was, now)):
            is_list = self._new.place_of(now) is _Place.LIST
            words = "pushed onto a list ({})" if is_list else "lost its watch page ({})"
            self._harm_by_absence(was, words, is_listed=True)
        elif (flaw := self._flaw(was, now)) and all(self._flaw(was, each) for each in listings):
            self._harm(was.loc, flaw, is_listed=True)
        elif (has_left and rise > 0) or any(_fallbacks(now, self._new, was, self._old)):
            self.tally.gained += 1

    def _with_role(self, listing: Listing) -> Listing:
        """A file does not tell which pages are watch pages, but the page or its name still may."""
        if listing.role:
            return listing
        result = self._results.of(listing)
        is_watch_page = result.watch_page if result else is_page_name(listing.loc)
        return msgspec.structs.replace(listing, watch_page=is_watch_page)

    def _keys_on_page(self, listing: Listing) -> list[str]:
        """Give other keys that this video may now have, such as its player's."""
        same = self._results.of(listing)
        namesake = self._keys_by_title(listing.loc).get(listing.video.title, [])
        return [*(same.keys if same else ()), *namesake]

    def _flaw(self, was: Listing, now: Listing) -> str:
        """Name what a video has lost of its own words, its picture, or the date of its markup."""
        result = self._results.of(now)
        for name in _fallbacks(was, self._old, now, self._new):
            # Ignore values that the user's item pipeline or an override has set.
            is_the_sites = result and getattr(result.video, name) == getattr(now.video, name)
            if result and is_the_sites and result.sources.get(name) != "override":
                return f"{_OWN_FIELDS[name]} fell back to boilerplate"
        had, has = (each.video.publication_date or each.published for each in (was, now))
        writes_markup = self._plan.build or "jsonld" in self._plan.formats
        return "markup lost for want of a date" if writes_markup and had and not has else ""

    def _harm_by_absence(self, listing: Listing, words: str, is_listed: bool) -> None:
        reason, why = self._results.why_not_listed(listing)
        baseline, loc = self._baseline, listing.loc
        if reason is Reason.PAGE_NOT_FOUND and self._is_folder and loc.startswith(self._plan.site):
            reason, why = Reason.PAGE_DELETED, "page is not in the build folder"
        if (
            reason is Reason.EXCLUDED
            and not baseline.is_borrowed
            and self._plan.excluded_by_flag(loc)
        ):
            self._harm(loc, words.format("left out by a new --include or --exclude"), is_listed)
        elif not (reason in _INTENDED or self._was_accepted(loc, reason)):
            self._harm(loc, words.format(why), is_listed, is_proved=reason in _PROVED)

    def _was_accepted(self, loc: str, reason: Reason) -> bool:
        """Tell whether a loss is excused: another tool's dead entry, or an accepted outage."""
        if reason is Reason.PAGE_UNKNOWN and (page := self._store.pages.get(loc)):
            return page.url in self._given_up
        return self._baseline.is_foreign and reason in _DEAD

    def _harm(self, loc: str, why: str, is_listed: bool, is_proved: bool = False) -> None:
        self.tally.deleted += is_proved
        self.tally.worsened += not is_proved
        self.degraded += is_listed
        self.causes[why] += 1
        self.examples.setdefault(why, loc)
        if len(self.harmed_locs) < _MAX_NAMED_PAGES:
            self.harmed_locs.add(loc)


def _shown(listings: list[Listing]) -> set[tuple[object, ...]]:
    """Give the pages that list a video, each with its words and picture there."""
    return {(x.loc, *(getattr(x.video, name) for name in _OWN_FIELDS)) for x in listings}


def _sample(listing: Listing, why: str = "", fields: dict[str, Any] | None = None) -> EntryChange:
    return EntryChange(listing.loc, listing.video.title, why, fields or {})


def _count(run: RunRecord, kind: str, sample: EntryChange) -> None:
    setattr(run, kind, getattr(run, kind) + 1)
    if len(run.changes[kind]) < MAX_SAMPLES:
        run.changes[kind].append(sample)


def _hash_of(name: str, video: Video) -> int:
    """Hash a field's value. One image under many cache-busters is one value."""
    value = getattr(video, name)
    return hash((name, stable_url(value) if value and name == "thumbnail_loc" else value))


def _has_spread(videos_before: int, videos_now: int) -> bool:
    return videos_now >= max(_MIN_SHARED, 2 * videos_before + 1)


def _fallbacks(old: Listing, old_side: _Side, new: Listing, new_side: _Side) -> Iterator[str]:
    """Give the fields in which a value of the video's own has made way for boilerplate."""
    for name in _OWN_FIELDS:
        if getattr(old.video, name) == getattr(new.video, name):
            continue
        if name == "description" and old.video.description == old.video.title:
            continue
        had, has = old_side.videos_with(name, old.video), new_side.videos_with(name, new.video)
        is_title = name == "description" and new.video.description == new.video.title
        if _has_spread(had, has) or (is_title and had < _MIN_SHARED):
            yield name
