"""Count how widely each title, text and image is used. Temporary tables keep memory flat."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipelines.model.page import Outcome
from pipelines.model.tasks import Kind

# Pages without video may number millions. Those with the shortest URLs cover every section.
_MOST_KEYS_IN_MEMORY = 50_000
_SAMPLE_SIZE = 2_000


class Use(NamedTuple):
    """One page's use of one value. The first three are hashes."""

    key: int
    # The video that it is shown for, or else the page.
    subject: int
    # What the page as a whole is about. Copies of a page have the same.
    page: int
    is_home_page: bool
    has_video: bool


class Spread(NamedTuple):
    # How many different subjects it is shown for, counting at most one for each page.
    subjects: int
    # How many of those are videos.
    videos: int
    on_home_page: bool


class TemplateIndex:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # Most look-ups are for values that no two pages share. This spares them a query.
        self._keys: set[int] | None = None

    def clear(self) -> None:
        self._db.execute(f"CREATE TEMP TABLE IF NOT EXISTS use ({', '.join(Use._fields)})")
        columns = ", ".join(Spread._fields)
        self._db.execute(
            f"CREATE TEMP TABLE IF NOT EXISTS spread (key INTEGER PRIMARY KEY, {columns})"
        )
        self._db.execute("DELETE FROM temp.spread")

    def add(self, uses: Iterable[Use]) -> None:
        self._db.executemany("INSERT INTO use VALUES (?, ?, ?, ?, ?)", uses)

    def count(self) -> None:
        """Sum up the uses that were added, and keep the values that several pages have."""
        self._db.execute(
            """
            INSERT INTO spread
            SELECT key, min(count(DISTINCT subject), count(DISTINCT page)),
                count(DISTINCT iif(has_video, subject, NULL)), max(is_home_page)
            FROM use WHERE key IN (SELECT key FROM use GROUP BY key HAVING min(page) < max(page))
            GROUP BY key
            """
        )
        self._db.execute("DELETE FROM temp.use")
        keys = self._db.execute(
            "SELECT key FROM spread LIMIT ?", (_MOST_KEYS_IN_MEMORY,)
        ).fetchall()
        self._keys = {key for (key,) in keys} if len(keys) < _MOST_KEYS_IN_MEMORY else None

    def spread_of(self, key: int) -> Spread | None:
        if self._keys is not None and key not in self._keys:
            return None
        query = "SELECT subjects, videos, on_home_page FROM spread WHERE key = ?"
        row = self._db.execute(query, (key,)).fetchone()
        return Spread(*row) if row else None

    def sample(self) -> Iterator[tuple[int, str]]:
        """The id and URL of the site's most general pages, whatever order they were crawled in."""
        query = f"""
            SELECT id, url FROM tasks CROSS JOIN pages USING (id)
            WHERE kind = {Kind.PAGE} AND outcome = ? ORDER BY length(url), url LIMIT {_SAMPLE_SIZE}
        """
        return self._db.execute(query, (Outcome.OK,))
