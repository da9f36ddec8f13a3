"""What a file lists. It is kept on disk, so that memory stays flat however large the site."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Self

from pipelines.model.results import Listing
from pipelines.model.video import Entry
from pipelines.store.codec import decode, encode
from pipelines.store.database import scratch_database
from pipelines.store.stored_files import ListingRow
from pipelines.urls.identity import keys_of
from pipelines.urls.providers import Providers


class Snapshot:
    def __init__(self, rows: Iterable[ListingRow] = ()) -> None:
        self._db = scratch_database()
        self._db.execute("CREATE TABLE listings (loc, key, listing)")
        self._db.execute("CREATE INDEX by_loc ON listings (loc)")
        self._db.executemany("INSERT INTO listings VALUES (?, ?, ?)", rows)
        self.size = self._db.total_changes

    @classmethod
    def of(cls, listings: Iterable[Listing]) -> Self:
        return cls((each.loc, each.key, encode(each)) for each in listings)

    def add(self, entry: Entry, providers: Providers) -> None:
        """Take in what was read from a file."""
        for video in entry.videos:
            listing = Listing(entry.loc, video, keys_of(video, providers), lastmod=entry.lastmod)
            self._db.execute(
                "INSERT INTO listings VALUES (?, ?, ?)", (entry.loc, listing.key, encode(listing))
            )
            self.size += 1

    def rows(self) -> Iterator[ListingRow]:
        return self._db.execute("SELECT loc, key, listing FROM listings ORDER BY loc, rowid")

    def __iter__(self) -> Iterator[Listing]:
        return (decode(text, Listing) for _, _, text in self.rows())

    def at(self, loc: str) -> list[Listing]:
        return self._select("loc = ?", loc)

    def of_video(self, keys: list[str]) -> list[Listing]:
        """Give the listings, on any page, of the video that has these identities."""
        self._db.execute("CREATE INDEX IF NOT EXISTS by_key ON listings (key)")
        return self._select("key IN (SELECT value FROM json_each(?))", encode(keys))

    def count(self, loc: str) -> int:
        return int(
            self._db.execute("SELECT count(*) FROM listings WHERE loc = ?", (loc,)).fetchone()[0]
        )

    def locs(self) -> Iterator[str]:
        return (loc for (loc,) in self._db.execute("SELECT DISTINCT loc FROM listings"))

    @cached_property
    def videos(self) -> int:
        """How many distinct videos it lists."""
        return int(self._db.execute("SELECT count(DISTINCT key) FROM listings").fetchone()[0])

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for _, _, text in self.rows():
            digest.update(text.encode())
        return digest.hexdigest()[:24]

    def digest_of_videos(self) -> str:
        """Hash only which videos are on which pages, as a file and its record both tell."""
        digest = hashlib.sha256()
        for each in self:
            digest.update(f"{each.loc} {each.video.content_loc} {each.video.player_loc}\n".encode())
        return digest.hexdigest()[:24]

    def close(self) -> None:
        self._db.close()

    def _select(self, condition: str, value: str) -> list[Listing]:
        rows = self._db.execute(
            f"SELECT listing FROM listings WHERE {condition} ORDER BY rowid", (value,)
        )
        return [decode(text, Listing) for (text,) in rows]
