"""A set of entries on disk, so that memory stays flat however large the site."""

from collections.abc import Iterable, Iterator

from pipelines.model.video import Entry
from pipelines.store.codec import decode, encode
from pipelines.store.destinations import EntryRow
from pipelines.store.scratch import scratch_database


class EntryTable:
    def __init__(self, rows: Iterable[EntryRow] = ()) -> None:
        self._db = scratch_database()
        self._db.execute("CREATE TABLE entries (loc TEXT PRIMARY KEY, entry TEXT NOT NULL)")
        self._db.executemany("INSERT INTO entries VALUES (?, ?)", rows)
        query = "SELECT count(*), total(json_array_length(entry, '$.videos')) FROM entries"
        self.pages, self.videos = map(int, self._db.execute(query).fetchone())

    def add(self, entry: Entry) -> None:
        """Add a page or, if it is there already, add to its videos."""
        self.videos += len(entry.videos)
        insert = "INSERT OR IGNORE INTO entries VALUES (?, ?)"
        if self._db.execute(insert, (entry.loc, encode(entry))).rowcount:
            self.pages += 1
        elif known := self.get(entry.loc):
            known.videos += entry.videos
            self._db.execute("REPLACE INTO entries VALUES (?, ?)", (entry.loc, encode(known)))

    def get(self, loc: str) -> Entry | None:
        text = self._text_of(loc)
        return decode(text, Entry) if text else None

    def rows(self) -> Iterator[EntryRow]:
        return self._db.execute("SELECT loc, entry FROM entries ORDER BY loc")

    def __iter__(self) -> Iterator[Entry]:
        return (decode(text, Entry) for _, text in self.rows())

    def unlike(self, other: "EntryTable") -> Iterator[Entry]:
        """Give the entries that `other` lacks, or holds in another form."""
        return (decode(text, Entry) for loc, text in self.rows() if other._text_of(loc) != text)

    def close(self) -> None:
        self._db.close()

    def _text_of(self, loc: str) -> str | None:
        row = self._db.execute("SELECT entry FROM entries WHERE loc = ?", (loc,)).fetchone()
        return row[0] if row else None
