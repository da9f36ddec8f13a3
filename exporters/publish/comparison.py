"""Work out what differs between the published videos and the new ones, and what is worse."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from exporters.publish.baseline import Baseline
from exporters.publish.entry_table import EntryTable
from exporters.publish.fates import Fates, Removal
from exporters.publish.matching import ListedVideo, Matching
from exporters.publish.plan import MAX_SAMPLES, Change, Changes
from pipelines.model.video import Video
from pipelines.urls.signatures import stable_url

MAX_LOST_LOCS = 100_000
# A value that this many videos have is the site's boilerplate.
MIN_SHARED = 3
# A page with more videos than this was no video's own page.
MAX_ON_OWN_PAGE = 4
_OWN_FIELDS = {"title": "title", "description": "description", "thumbnail_loc": "thumbnail"}


@dataclass
class Comparison:
    # How many videos are published now.
    before: int = 0
    added: Changes = field(default_factory=Changes)
    changed: Changes = field(default_factory=Changes)
    removed: Changes = field(default_factory=Changes)
    # The removed videos that have left their page, with no other in their place.
    vanished: list[Change] = field(default_factory=list)
    # See `Tally`.
    worsened: int = 0
    deleted: int = 0
    gained: int = 0
    # Of the worsened and deleted, how many are still listed in some form.
    degraded: int = 0
    # How many were worsened or deleted for each cause, and a page that shows it.
    causes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)
    harmed_locs: set[str] = field(default_factory=set)


def compare(old: Baseline, new: EntryTable, fates: Fates) -> Comparison:
    if not old.videos:
        return Comparison(added=_all_of(new))
    with closing(Matching(old.unlike(new), new.unlike(old), old.fields, fates.keys_of)) as matching:
        return _Comparer(_Side(old), _Side(new), fates).run(matching)


def _all_of(entries: EntryTable) -> Changes:
    listings = (Change(entry.loc, video.title) for entry in entries for video in entry.videos)
    return Changes(entries.videos, list(islice(listings, MAX_SAMPLES)))


class _Side:
    """What all the old, or all the new, videos have in common. It is counted only on demand."""

    def __init__(self, entries: EntryTable) -> None:
        self.entries = entries

    def videos_with(self, name: str, video: Video) -> int:
        """Count the videos that have this one's value in a field."""
        return self._values[_hash_of(name, video)]

    @cached_property
    def _values(self) -> Counter[int]:
        return Counter(_hash_of(name, video) for video in self._videos() for name in _OWN_FIELDS)

    def _videos(self) -> Iterator[Video]:
        return (video for entry in self.entries for video in entry.videos)


class _Comparer:
    def __init__(self, old: _Side, new: _Side, fates: Fates) -> None:
        self._old = old
        self._new = new
        self._fates = fates
        self._result = Comparison(before=old.entries.videos)
        # For each page, the different videos that are new to it and have replaced none yet.
        self._newcomers: Counter[str] = Counter()

    def run(self, matching: Matching) -> Comparison:
        self._note_added(matching.added())
        for old, new in matching.changed():
            self._note_changed(old, new)
        for listing in matching.removed():
            self._note_removed(listing)
        self._result.gained += self._newcomers.total()
        return self._result

    def _note_added(self, listings: Iterator[ListedVideo]) -> None:
        # One trailer that turns up on every page is one gain.
        seen: set[int] = set()
        for listing in listings:
            self._result.added.note(listing.loc, listing.video.title)
            identity = hash(tuple(self._fates.keys_of(listing.video)[:1]))
            if identity not in seen:
                seen.add(identity)
                self._newcomers[listing.loc] += 1

    def _note_changed(self, old: ListedVideo, new: ListedVideo) -> None:
        self._result.changed.note(new.loc, new.video.title)
        if self._is_pushed_onto_list(old, new):
            removal, why, _ = self._fates.fate_of(old.loc, old.video)
            self._harm(old.loc, f"pushed onto a list ({why})", removal, is_listed=True)
        elif flaw := self._fallback(old, new):
            self._harm(old.loc, flaw, is_listed=True)
        elif _is_gathered(new, old) or any(_fallbacks(new, self._new, old, self._old)):
            self._result.gained += 1

    def _note_removed(self, listing: ListedVideo) -> None:
        removal, why, has_vanished = self._fates.fate_of(listing.loc, listing.video)
        self._result.removed.note(listing.loc, listing.video.title, why)
        loc = self._fates.current_url(listing.loc)
        if removal is Removal.INTENDED or not self._newcomers[loc]:
            self._harm(listing.loc, why, removal)
            if has_vanished and len(self._result.vanished) < MAX_LOST_LOCS:
                self._result.vanished.append(Change(listing.loc, listing.video.title, why))
            return
        # The page has another video in its place, which must be described as well as it was.
        self._newcomers[loc] -= 1
        entry = self._new.entries.get(loc) if listing.videos_on_page == 1 else None
        if entry and len(entry.videos) == 1:
            successor = listing._replace(loc=loc, video=entry.videos[0])
            if flaw := self._fallback(listing, successor):
                self._harm(listing.loc, flaw, is_listed=True)

    def _harm(
        self, loc: str, why: str, removal: Removal = Removal.LOST, is_listed: bool = False
    ) -> None:
        if removal is Removal.INTENDED:
            return
        result = self._result
        result.deleted += removal is Removal.DELETED
        result.worsened += removal is Removal.LOST
        result.degraded += is_listed
        result.causes[why] += 1
        result.examples.setdefault(why, loc)
        if len(result.harmed_locs) < MAX_LOST_LOCS:
            result.harmed_locs.add(loc)

    def _is_pushed_onto_list(self, old: ListedVideo, new: ListedVideo) -> bool:
        if old.loc == new.loc or old.path == new.path:
            return False
        return _is_gathered(old, new) or (old.videos_on_page == 1 and self._fates.is_list(new.loc))

    def _fallback(self, old: ListedVideo, new: ListedVideo) -> str | None:
        for name in _fallbacks(old, self._old, new, self._new):
            if not self._fates.is_users_value(new.loc, new.video, name):
                return f"{_OWN_FIELDS[name]} fell back to boilerplate"
        return None


def _hash_of(name: str, video: Video) -> int:
    """Hash a field's value. One image under many cache-busters is one value."""
    value = getattr(video, name)
    return hash((name, stable_url(value) if value and name == "thumbnail_loc" else value))


def _is_gathered(old: ListedVideo, new: ListedVideo) -> bool:
    """Tell whether a video has left its own page for one that holds many more."""
    is_fuller = new.videos_on_page >= 2 * old.videos_on_page
    return is_fuller and old.videos_on_page <= MAX_ON_OWN_PAGE and old.path != new.path


def _fallbacks(
    old: ListedVideo, old_side: _Side, new: ListedVideo, new_side: _Side
) -> Iterator[str]:
    """Give the fields in which a value of the video's own has made way for boilerplate."""
    for name in _OWN_FIELDS:
        if getattr(old.video, name) == getattr(new.video, name):
            continue
        had, has = old_side.videos_with(name, old.video), new_side.videos_with(name, new.video)
        if name == "description" and old.video.description == old.video.title:
            continue
        is_title = name == "description" and new.video.description == new.video.title
        if has >= max(MIN_SHARED, 2 * had + 1) or (is_title and had < MIN_SHARED):
            yield name
