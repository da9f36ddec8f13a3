"""Tell which listing of one snapshot is which of another. Nothing else decides "the same video".

A new listing succeeds only one old one, so a video that stays on one of its hundred pages has
still left ninety-nine.
"""

import heapq
import pickle
import sqlite3
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import groupby, repeat
from operator import attrgetter
from typing import Any, cast

from pipelines.model.results import Change, L, Listing
from pipelines.store.database import scratch_database
from pipelines.urls import absolute, path_and_query
from pipelines.values.plain_text import phrase

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE unpaired (is_new, listing BLOB);
    CREATE TABLE clue (text, listing, PRIMARY KEY (text, listing)) WITHOUT ROWID;
"""


def diff(old: Iterable[L], new: Iterable[L]) -> Iterator[Change[L]]:
    """Both are sorted by page. Pairs come first, then what is gone, then what is added."""
    with closing(scratch_database()) as db:
        db.executescript(_SCHEMA)
        sides = heapq.merge(zip(old, repeat(False)), zip(new, repeat(True)), key=_loc)
        for _, group in groupby(sides, _loc):
            olds: list[L] = []
            news: list[L] = []
            for listing, is_new in group:
                (news if is_new else olds).append(listing)
            for change in pair_on_page(olds, news):
                if change.old and change.new:
                    yield change
                else:
                    row = bool(change.new), pickle.dumps(change.old or change.new)
                    db.execute("INSERT INTO unpaired VALUES (?, ?)", row)
        # Pair by path first, for a move to https or www, and then by identity.
        for clues_of in (_on_path, attrgetter("keys")):
            yield from _pair_across_pages(db, clues_of)
        query = "SELECT is_new, listing FROM unpaired ORDER BY is_new, rowid"
        for is_new, pickled in db.execute(query):
            listing = pickle.loads(pickled)
            yield Change(None, listing) if is_new else Change(listing, None)


def pair_on_page(old: list[L], new: list[L]) -> Iterator[Change[L]]:
    """Pair one page's videos by identity. Failing that, the same title or thumbnail will do."""
    if len(old) == len(new) and all(a.video == b.video for a, b in zip(old, new, strict=True)):
        yield from (Change(*pair) for pair in zip(old, new, strict=True))
        return
    free = dict(enumerate(new))
    for clues_of in (_first_key, attrgetter("keys"), _looks):
        with_clue: dict[str, deque[int]] = defaultdict(deque)
        for place, listing in free.items() if old else ():
            for clue in clues_of(listing):
                with_clue[clue].append(place)
        unpaired = []
        for listing in old:
            places = (place for clue in clues_of(listing) for place in _drained(with_clue[clue]))
            if successor := next((free.pop(place) for place in places if place in free), None):
                yield Change(listing, successor)
            else:
                unpaired.append(listing)
        old = unpaired
    yield from (Change(listing, None) for listing in old)
    yield from (Change(None, listing) for listing in free.values())


def changed_fields(
    old: Listing, new: Listing, names: Iterable[str]
) -> dict[str, tuple[object, object]]:
    """Give the old and the new value of each of these fields that differs, and of the page."""
    if old.video == new.video and old.loc == new.loc:
        return {}
    values = {name: (getattr(old.video, name), getattr(new.video, name)) for name in names}
    values["loc"] = old.loc, new.loc
    return {name: pair for name, pair in values.items() if pair[0] != pair[1]}


def path_of_loc(loc: str) -> str:
    """Give a page apart from the scheme and host under which its site is published."""
    url = absolute(loc)
    return path_and_query(url) if url else loc


def _loc(side: tuple[Listing, bool]) -> str:
    return side[0].loc


def _first_key(listing: Listing) -> list[str]:
    """Use only the first key, since several videos may share a later one, such as a player."""
    return listing.keys[:1]


def _looks(listing: Listing) -> list[str]:
    return list(filter(None, (listing.video.thumbnail_loc, phrase(listing.video.title))))


def _on_path(listing: Listing) -> list[str]:
    path = path_of_loc(listing.loc)
    return [f"{path} {clue}" for clue in (*listing.keys, *_looks(listing))]


def _drained(places: deque[int]) -> Iterator[int]:
    while places:
        yield places.popleft()


def _pair_across_pages(
    db: sqlite3.Connection, clues_of: Callable[[Listing], list[str]]
) -> Iterator[Change[Any]]:
    def unpaired(is_new: bool) -> Iterator[tuple[int, Listing]]:
        rows = db.execute("SELECT rowid, listing FROM unpaired WHERE is_new = ?", (is_new,))
        return ((id_, pickle.loads(pickled)) for id_, pickled in rows)

    def take(clue: str) -> Listing | None:
        """Claim a new listing that has this clue and is still free."""
        while row := db.execute("SELECT listing FROM clue WHERE text = ?", (clue,)).fetchone():
            db.execute("DELETE FROM clue WHERE text = ? AND listing = ?", (clue, *row))
            claim = "DELETE FROM unpaired WHERE rowid = ? RETURNING listing"
            for (pickled,) in db.execute(claim, row).fetchall():
                return cast(Listing, pickle.loads(pickled))
        return None

    if not next(unpaired(False), None):
        return
    db.execute("DELETE FROM clue")
    clues = ((clue, id_) for id_, listing in unpaired(True) for clue in clues_of(listing))
    db.executemany("INSERT OR IGNORE INTO clue VALUES (?, ?)", clues)
    for id_, listing in unpaired(False):
        if successor := next(filter(None, map(take, clues_of(listing))), None):
            db.execute("DELETE FROM unpaired WHERE rowid = ?", (id_,))
            yield Change(listing, successor)
