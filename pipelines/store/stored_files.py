"""The record of each published file, its listings, and the runs of the last months."""

import sqlite3
import time
import uuid
from collections.abc import Iterable, Iterator

from pipelines.model.file_records import FileRecord, RunRecord
from pipelines.store.codec import decode_with_paths, encode, encode_with_paths
from pipelines.store.runs import HISTORY
from pipelines.values.durations import DAY

# How long an unused file's listings and pages are kept. Its record is small, and stays for good.
KEPT_FOR = 400 * DAY
KEPT_IF_USED_ONCE = 14 * DAY

# A page's URL, a video's first key, and the listing as JSON.
ListingRow = tuple[str, str, str]


class FileRecords:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def all(self) -> list[FileRecord]:
        rows = self._db.execute("SELECT record FROM files ORDER BY id")
        return [decode_with_paths(record, FileRecord) for (record,) in rows]

    def find(self, format: str, names: list[str]) -> FileRecord:
        """Give the record that has the earliest of these names, or else a new one."""
        records = self.all()
        by_name = {name: each for each in records if each.format == format for name in each.names}
        known = next((by_name[name] for name in names if name in by_name), None)
        return known or FileRecord(uuid.uuid4().hex[:16], format)

    def crawled(self) -> list[FileRecord]:
        """List the files that `crawl` writes, the most recently crawled first."""
        return sorted((each for each in self.all() if each.crawl), key=lambda x: -x.crawled_at)

    def save(self, record: FileRecord) -> None:
        self._db.execute("REPLACE INTO files VALUES (?, ?)", (record.id, encode_with_paths(record)))

    def forget(self, record: FileRecord) -> None:
        self._db.execute("DELETE FROM files WHERE id = ?", (record.id,))

    def listings(self, snapshot: str) -> Iterator[ListingRow]:
        query = "SELECT loc, key, listing FROM listings WHERE snapshot = ? ORDER BY rowid"
        return self._db.execute(query, (snapshot,))

    def save_listings(self, snapshot: str, rows: Iterable[ListingRow]) -> None:
        if not next(self.listings(snapshot), None):
            query = "INSERT INTO listings VALUES (?, ?, ?, ?)"
            self._db.executemany(query, ((snapshot, *row) for row in rows))

    def retire_unused(self) -> list[FileRecord]:
        """Drop the listings that no file in use has. Returns the files in use."""
        in_use = []
        for record in self.all():
            is_routine = len(record.tallies) + bool(record.forced_at) > 1
            if record.used_at > time.time() - (KEPT_FOR if is_routine else KEPT_IF_USED_ONCE):
                in_use.append(record)
            elif record.snapshot or record.crawl:
                record.snapshot, record.crawl = "", None
                self.save(record)
        query = "DELETE FROM listings WHERE snapshot NOT IN (SELECT value FROM json_each(?))"
        self._db.execute(query, (encode([each.snapshot for each in in_use]),))
        return in_use

    def note_run(self, run: RunRecord) -> None:
        now = int(time.time())
        self._db.execute("DELETE FROM history WHERE at < ?", (now - HISTORY,))
        self._db.execute("INSERT INTO history VALUES (?, ?)", (now, encode_with_paths(run)))

    def runs(self) -> list[RunRecord]:
        """Newest first."""
        query = "SELECT run FROM history WHERE at >= ? ORDER BY rowid DESC"
        rows = self._db.execute(query, (time.time() - HISTORY,))
        return [decode_with_paths(run, RunRecord) for (run,) in rows]
