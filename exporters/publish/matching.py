"""Pair each published video with its successor among the new ones, working on disk.

The unit is a listing: a video on a page. A new listing succeeds only one old one, so a video that
stays on one of its hundred pages has still left ninety-nine.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from pipelines.model.video import Entry, Video
from pipelines.store.codec import decode, encode
from pipelines.store.scratch import scratch_database
from pipelines.urls import absolute, path_and_query

_SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE old (digest BLOB, loc, video, videos_on_page);
    CREATE TABLE new (digest BLOB, loc, video, videos_on_page);
    CREATE TABLE clue (text, listing, PRIMARY KEY (text, listing)) WITHOUT ROWID;
    CREATE TABLE matched_old (listing INTEGER PRIMARY KEY, successor);
    CREATE TABLE matched_new (listing INTEGER PRIMARY KEY);
"""


class ListedVideo(NamedTuple):
    id: int
    loc: str
    video: Video
    videos_on_page: int

    @property
    def path(self) -> str:
        """The page, apart from the scheme and host under which its site is published."""
        url = absolute(self.loc)
        return path_and_query(url) if url else self.loc


class Matching:
    """Sets identical listings aside, and pairs the others by ever weaker clues."""

    def __init__(
        self,
        old: Iterable[Entry],
        new: Iterable[Entry],
        fields: Sequence[str],
        keys_of: Callable[[Video], list[str]],
    ) -> None:
        """Listings are identical if they are on the same page and agree in `fields`."""
        self._keys_of = keys_of
        self._db = db = scratch_database()
        db.executescript(_SCHEMA)
        for side, entries in (("old", old), ("new", new)):
            db.executemany(f"INSERT INTO {side} VALUES (?, ?, ?, ?)", _rows(entries, fields))
        for side, other in (("old", "new"), ("new", "old")):
            db.execute(
                f"INSERT INTO matched_{side} (listing) SELECT rowid FROM {side}"
                f" WHERE digest IN (SELECT digest FROM {other})"
            )
        for clues_of in (self._same_page_and_video, self._same_path_and_title, self._same_video):
            self._pair(clues_of)

    def changed(self) -> Iterator[tuple[ListedVideo, ListedVideo]]:
        """Give each old listing that has changed, with its successor."""
        query = """
            SELECT old.rowid, old.loc, old.video, old.videos_on_page,
                   new.rowid, new.loc, new.video, new.videos_on_page
            FROM matched_old JOIN old ON old.rowid = listing JOIN new ON new.rowid = successor
            ORDER BY listing
        """
        return ((_listing(*row[:4]), _listing(*row[4:])) for row in self._db.execute(query))

    def added(self) -> Iterator[ListedVideo]:
        return self._unmatched("new")

    def removed(self) -> Iterator[ListedVideo]:
        return self._unmatched("old")

    def close(self) -> None:
        self._db.close()

    def _same_page_and_video(self, listing: ListedVideo) -> list[str]:
        return [f"{listing.loc} {key}" for key in self._keys_of(listing.video)]

    def _same_path_and_title(self, listing: ListedVideo) -> list[str]:
        """Finds a video that has moved to another CDN, or whose site has moved to https or www."""
        return [f"{listing.path} {listing.video.title}"]

    def _same_video(self, listing: ListedVideo) -> list[str]:
        return self._keys_of(listing.video)

    def _pair(self, clues_of: Callable[[ListedVideo], list[str]]) -> None:
        if not (next(self.removed(), None) and next(self.added(), None)):
            return
        self._db.execute("DELETE FROM clue")
        self._db.executemany(
            "INSERT OR IGNORE INTO clue VALUES (?, ?)",
            ((clue, listing.id) for listing in self.added() for clue in clues_of(listing)),
        )
        for listing in self.removed():
            if successor := next(filter(None, map(self._take, clues_of(listing))), None):
                self._db.execute("INSERT INTO matched_old VALUES (?, ?)", (listing.id, successor))

    def _take(self, clue: str) -> int | None:
        """Claim a new listing that has this clue and is still free."""
        execute = self._db.execute
        while row := execute("SELECT listing FROM clue WHERE text = ? LIMIT 1", [clue]).fetchone():
            execute("DELETE FROM clue WHERE text = ? AND listing = ?", (clue, row[0]))
            if execute("INSERT OR IGNORE INTO matched_new VALUES (?)", row).rowcount:
                return int(row[0])
        return None

    def _unmatched(self, side: str) -> Iterator[ListedVideo]:
        rows = self._db.execute(
            f"SELECT rowid, loc, video, videos_on_page FROM {side}"
            f" WHERE rowid NOT IN (SELECT listing FROM matched_{side}) ORDER BY rowid"
        )
        return (_listing(*row) for row in rows)


def _rows(entries: Iterable[Entry], fields: Sequence[str]) -> Iterator[tuple[object, ...]]:
    for entry in entries:
        for video in entry.videos:
            values = msgspec.msgpack.encode([entry.loc, *(getattr(video, each) for each in fields)])
            digest = hashlib.blake2b(values, digest_size=12).digest()
            yield digest, entry.loc, encode(video), len(entry.videos)


def _listing(id_: int, loc: str, video: str, videos_on_page: int) -> ListedVideo:
    return ListedVideo(id_, loc, decode(video, Video), videos_on_page)
