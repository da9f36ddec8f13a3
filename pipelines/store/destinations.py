"""Each destination's settings and record, and the entries that it last published."""

import sqlite3
import time
from collections.abc import Iterable, Iterator

from pipelines.model.destination import Destination
from pipelines.store.codec import decode_with_paths, encode_with_paths
from pipelines.values.durations import DAY

# How long an unused destination's entries are kept. Its settings are small, and stay for good.
KEPT_FOR = 400 * DAY
KEPT_IF_USED_ONCE = 14 * DAY

# A page's URL, and its entry as JSON.
EntryRow = tuple[str, str]


class Destinations:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def all(self) -> list[Destination]:
        rows = self._db.execute("SELECT record FROM destinations ORDER BY id")
        return [decode_with_paths(record, Destination) for (record,) in rows]

    def get(self, id_: str | None) -> Destination | None:
        return next((each for each in self.all() if each.id == id_), None)

    def named(self, names: Iterable[str]) -> Destination | None:
        """Find the destination that has the earliest of these names."""
        by_name = {name: each for each in self.all() for name in each.names}
        return next((by_name[name] for name in names if name in by_name), None)

    def crawled(self) -> list[Destination]:
        """List the destinations that `crawl` writes to, the most recently crawled first."""
        crawled = (each for each in self.all() if each.source is None)
        return sorted(crawled, key=lambda each: -each.crawled_at)

    def save(self, destination: Destination) -> None:
        destination.used_at = time.time()
        record = encode_with_paths(destination)
        self._db.execute("REPLACE INTO destinations VALUES (?, ?)", (destination.id, record))

    def forget(self, id_: str) -> None:
        self._db.execute("DELETE FROM destinations WHERE id = ?", (id_,))

    def entry_rows(self, id_: str) -> Iterator[EntryRow]:
        query = "SELECT loc, entry FROM published_entries WHERE destination = ? ORDER BY loc"
        return self._db.execute(query, (id_,))

    def has_entries(self, id_: str) -> bool:
        query = "SELECT 1 FROM published_entries WHERE destination = ? LIMIT 1"
        return bool(self._db.execute(query, (id_,)).fetchone())

    def replace_entries(self, id_: str, rows: Iterable[EntryRow]) -> None:
        self._db.execute("DELETE FROM published_entries WHERE destination = ?", (id_,))
        self._db.executemany(
            "INSERT INTO published_entries VALUES (?, ?, ?)", ((id_, *row) for row in rows)
        )

    def retire_unused(self) -> list[Destination]:
        """Drop the entries of destinations that have long been unused. Returns the others."""
        in_use = []
        for each in self.all():
            lifetime = KEPT_FOR if len(each.history) > 1 else KEPT_IF_USED_ONCE
            if each.used_at > time.time() - lifetime:
                in_use.append(each)
            else:
                self.replace_entries(each.id, ())
        return in_use
