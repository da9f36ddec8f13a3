"""Runs: which one is under way, and how far it got."""

import sqlite3
import time
from collections.abc import Iterator

from pipelines.model.fault import Fault
from pipelines.model.record import Record
from pipelines.model.tasks import PAGES, Dates
from pipelines.store.codec import decode, encode
from pipelines.values.durations import DAY

RESUMABLE_FOR = 2 * DAY
HISTORY = 90 * DAY

# A crawl that ends within this many pages may have missed a menu that a script builds.
_FEW_PAGES = 12


class Coverage(Record):
    """Counts of the site's pages, as of the latest run."""

    # Requested, whatever the answer.
    visited: int
    # Of those, the ones that gave no definite answer.
    unknown: int
    # Left for a later run by a limit on pages or time.
    pending: int
    script_built: int
    # Known, but closed to vidmap by robots.txt.
    closed: int = 0
    # An estimate of the videos on the pending pages that no run has visited.
    estimated_videos_left: int | None = None
    lastmod: Dates | None = None
    # Left out by --trust-lastmod.
    skipped: int | None = None
    # Pages whose links a script may add. Given only if the crawl got no further than a few pages.
    awaiting_links: int | None = None


class Runs:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.current: int = db.execute("SELECT coalesce(max(id), 0) FROM runs").fetchone()[0]

    def resumable(self, job: str) -> bool:
        query = """
            SELECT 1 FROM runs
            WHERE id = ? AND job = ? AND ended_at IS NULL AND ? - started_at BETWEEN 0 AND ?
        """
        values = self.current, job, time.time(), RESUMABLE_FOR
        return bool(self._db.execute(query, values).fetchone())

    def begin(self, job: str) -> None:
        now = int(time.time())
        self.current += 1
        query = "INSERT INTO runs (id, job, started_at) VALUES (?, ?, ?)"
        self._db.execute(query, (self.current, job, now))
        # A run that began in the future was made under a wrong clock.
        self._db.execute("UPDATE runs SET started_at = ?1 WHERE started_at > ?1", (now,))
        self._db.execute("DELETE FROM runs WHERE started_at < ?", (now - HISTORY,))
        self._db.execute("DELETE FROM run_faults")

    def end(self) -> None:
        query = "UPDATE runs SET ended_at = ? WHERE id = ?"
        self._db.execute(query, (int(time.time()), self.current))

    def count_known_tried(self, emptied: bool) -> None:
        query = "UPDATE runs SET known_tried = known_tried + 1, emptied = emptied + ? WHERE id = ?"
        self._db.execute(query, (emptied, self.current))

    def count_closed(self) -> None:
        self._db.execute("UPDATE runs SET closed = closed + 1 WHERE id = ?", (self.current,))

    def known_tried(self) -> tuple[int, int]:
        """Count the visits to pages known to have a video, and those that loaded with none."""
        query = "SELECT known_tried, emptied FROM runs WHERE id = ?"
        tried, emptied = self._db.execute(query, (self.current,)).fetchone() or (0, 0)
        return tried, emptied

    def known_unknown(self, failing_since: float) -> dict[str, Fault]:
        """Give, by URL, the errors of the known video pages that ended unknown in this run.

        A page that has failed since before `failing_since`, or that redirects to a video page
        or to one that is still queued, is left out.
        """
        rows = self._db.execute(
            """
            SELECT url, doubt FROM sightings CROSS JOIN pages USING (id) CROSS JOIN tasks USING (id)
            WHERE tried = ? AND doubt NOT NULL AND unknown_since > ? AND NOT EXISTS (
                SELECT 1 FROM tasks AS target JOIN sightings USING (id)
                JOIN pages AS there USING (id)
                WHERE target.url = pages.redirect AND there.doubt IS NULL
            ) AND NOT EXISTS (SELECT 1 FROM tasks WHERE url = pages.redirect AND due NOT NULL)
            """,
            (self.current, failing_since),
        )
        return {url: decode(last_error, Fault) for url, last_error in rows}

    def note_published(self, videos: int) -> None:
        self._db.execute("UPDATE runs SET published = ? WHERE id = ?", (videos, self.current))

    def is_published(self) -> bool:
        """Tell whether the latest run's result has been published anywhere."""
        query = "SELECT 1 FROM runs WHERE id = ? AND published NOT NULL"
        return bool(self._db.execute(query, (self.current,)).fetchone())

    def report(self, url: str, fault: Fault) -> None:
        self._db.execute("INSERT OR IGNORE INTO run_faults VALUES (?, ?)", (url, encode(fault)))

    def faults(self) -> Iterator[tuple[str, Fault]]:
        """Give the latest run's faults that belong to no one page, each with its URL."""
        for url, fault in self._db.execute("SELECT url, fault FROM run_faults ORDER BY 1, 2"):
            yield url, decode(fault, Fault)

    def coverage(self) -> Coverage:
        visited, unknown, script_built, awaiting_links = self._db.execute(
            """
            SELECT count(*), count(doubt), count(nullif(facts LIKE '%"script_built":%', 0)),
                   count(nullif(facts LIKE '%"awaits_links":%', 0))
            FROM pages CROSS JOIN tasks USING (id) WHERE tried = ?
            """,
            (self.current,),
        ).fetchone()
        query = "SELECT count(*) FROM tasks WHERE lane = ? AND due NOT NULL"
        (pending,) = self._db.execute(query, (PAGES,)).fetchone()
        query = "SELECT closed, videos_left, lastmod, skipped FROM runs WHERE id = ?"
        closed, left, dates, skipped = self._db.execute(query, (self.current,)).fetchone() or (
            0,
            None,
            None,
            None,
        )
        return Coverage(
            visited,
            unknown,
            pending,
            script_built,
            closed,
            left,
            dates and Dates(dates),
            skipped,
            awaiting_links if awaiting_links and visited <= _FEW_PAGES and not pending else None,
        )
