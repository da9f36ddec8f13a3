"""What differs between the published videos and the new ones, worked out on disk.

The unit is a video on a page. Each new listing can stand in for only one old one, so a video
that stays on one of its hundred pages has still left ninety-nine.
"""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field

import msgspec

from exporters.publish.plan import Changes
from pipelines.model.video import Entry, Video
from pipelines.store.scratch import scratch_database
from pipelines.urls import absolute, bare_host

KeysOf = Callable[[Video], list[str]]
Explain = Callable[[str, list[str]], tuple[bool, str]]
# The row id, loc, title, content_loc and player_loc.
Listing = tuple[int, str, str | None, str | None, str | None]

MAX_LOST_LOCS = 100_000
_MAX_CAUSES = 3
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE old (digest BLOB, loc, title, content_loc, player_loc);
    CREATE TABLE new (digest BLOB, loc, title, content_loc, player_loc);
    CREATE TABLE clue (text, listing, PRIMARY KEY (text, listing)) WITHOUT ROWID;
    CREATE TABLE matched_old (listing INTEGER PRIMARY KEY);
    CREATE TABLE matched_new (listing INTEGER PRIMARY KEY);
    CREATE TABLE lost (loc, why);
"""


@dataclass(frozen=True)
class Cause:
    why: str
    count: int
    example: str


@dataclass
class Comparison:
    added: Changes = field(default_factory=Changes)
    changed: Changes = field(default_factory=Changes)
    removed: Changes = field(default_factory=Changes)
    # How many videos are published now.
    before: int = 0
    # How many of the removed did not go deliberately, their pages, and the main causes.
    lost: int = 0
    lost_locs: list[str] = field(default_factory=list)
    causes: list[Cause] = field(default_factory=list)
    # The hosts of the old listings that are not among the new ones.
    old_hosts: set[str] = field(default_factory=set)


def compare(
    old: Iterable[Entry], new: Iterable[Entry], keys_of: KeysOf, explain: Explain
) -> Comparison:
    """Everything but `before`. Listings that are in both may be left out of both."""
    with closing(scratch_database()) as database:
        database.executescript(_SCHEMA)
        for side, entries in (("old", old), ("new", new)):
            database.executemany(f"INSERT INTO {side} VALUES (?, ?, ?, ?, ?)", _rows(entries))
        for side, other in (("old", "new"), ("new", "old")):
            database.execute(
                f"INSERT INTO matched_{side} SELECT rowid FROM {side}"
                f" WHERE digest IN (SELECT digest FROM {other})"
            )
        return _Matching(database, keys_of).run(explain)


def _rows(entries: Iterable[Entry]) -> Iterator[tuple[object, ...]]:
    for entry in entries:
        for video in entry.videos:
            digest = hashlib.blake2b(msgspec.msgpack.encode((entry.loc, video)), digest_size=12)
            yield digest.digest(), entry.loc, video.title, video.content_loc, video.player_loc


class _Matching:
    """Pairs the listings that are not identical, by ever weaker clues."""

    def __init__(self, database: sqlite3.Connection, keys_of: KeysOf) -> None:
        self._database = database
        self._keys_of = keys_of
        self._result = Comparison()

    def run(self, explain: Explain) -> Comparison:
        result = self._result
        result.old_hosts = {host_of_loc(listing[1]) for listing in self._unmatched("old")}
        for clues_of in (self._same_page_and_video, self._same_path_and_title, self._keys):
            self._pair(clues_of)
        for _, loc, title, _, _ in self._unmatched("new"):
            result.added.note(loc, title)
        for listing in self._unmatched("old"):
            _, loc, title, _, _ = listing
            deliberate, why = explain(loc, self._keys(listing))
            result.removed.note(loc, title, why)
            if not deliberate:
                result.lost += 1
                self._database.execute("INSERT INTO lost VALUES (?, ?)", (loc, why))
        causes = "SELECT why, count(*), min(loc) FROM lost GROUP BY why ORDER BY 2 DESC, 1 LIMIT ?"
        result.causes = [Cause(*row) for row in self._database.execute(causes, [_MAX_CAUSES])]
        locs = "SELECT DISTINCT loc FROM lost ORDER BY loc LIMIT ?"
        result.lost_locs = [loc for (loc,) in self._database.execute(locs, [MAX_LOST_LOCS])]
        return result

    def _keys(self, listing: Listing) -> list[str]:
        _, _, title, content_loc, player_loc = listing
        return self._keys_of(Video(title=title, content_loc=content_loc, player_loc=player_loc))

    def _same_page_and_video(self, listing: Listing) -> list[str]:
        return [f"{listing[1]} {key}" for key in self._keys(listing)]

    def _same_path_and_title(self, listing: Listing) -> list[str]:
        """A video under a new CDN address, or on a site that moved to https or www."""
        return [f"{listing[1].split('/', 3)[-1]} {listing[2]}"]

    def _pair(self, clues_of: Callable[[Listing], list[str]]) -> None:
        if not (next(self._unmatched("old"), None) and next(self._unmatched("new"), None)):
            return
        self._database.execute("DELETE FROM clue")
        self._database.executemany(
            "INSERT OR IGNORE INTO clue VALUES (?, ?)",
            (
                (clue, listing[0])
                for listing in self._unmatched("new")
                for clue in clues_of(listing)
            ),
        )
        for listing in self._unmatched("old"):
            if successor := next(filter(None, map(self._take, clues_of(listing))), None):
                self._database.execute("INSERT INTO matched_old VALUES (?)", [listing[0]])
                self._result.changed.note(*successor)

    def _take(self, clue: str) -> tuple[str, str | None] | None:
        """The loc and title of a new listing that has this clue and was still free."""
        execute = self._database.execute
        while found := execute(
            "SELECT listing, loc, title FROM clue JOIN new ON new.rowid = listing"
            " WHERE text = ? LIMIT 1",
            [clue],
        ).fetchone():
            listing, loc, title = found
            execute("DELETE FROM clue WHERE text = ? AND listing = ?", (clue, listing))
            if execute("INSERT OR IGNORE INTO matched_new VALUES (?)", [listing]).rowcount:
                return loc, title
        return None

    def _unmatched(self, side: str) -> Iterator[Listing]:
        return self._database.execute(
            f"SELECT rowid, loc, title, content_loc, player_loc FROM {side}"
            f" WHERE rowid NOT IN (SELECT listing FROM matched_{side}) ORDER BY rowid"
        )


def host_of_loc(loc: str) -> str:
    """The host and port of a URL as anyone wrote it, without `www.`."""
    url = absolute(loc)
    return bare_host(url) if url else ""
