"""Runs: which one is under way, how far it got, and what the recent ones published."""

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

_FEW_PAGES = 12


class Coverage(Record):
    """Counts of the site's pages, as of the latest run."""

    # Asked for, whatever the answer.
    visited: int
    # Of those, the ones that gave no definite answer.
    unknown: int
    # Left for a later run by a limit on pages or time.
    pending: int
    script_built: int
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
        query = (
            "SELECT 1 FROM runs WHERE id = ? AND job = ? AND ended_at IS NULL AND started_at > ?"
        )
        since = time.time() - RESUMABLE_FOR
        return bool(self._db.execute(query, (self.current, job, since)).fetchone())

    def begin(self, job: str) -> None:
        now = int(time.time())
        self.current += 1
        query = "INSERT INTO runs (id, job, started_at) VALUES (?, ?, ?)"
        self._db.execute(query, (self.current, job, now))
        self._db.execute("DELETE FROM runs WHERE started_at < ?", (now - HISTORY,))
        self._db.execute("DELETE FROM run_faults")

    def end(self) -> None:
        query = "UPDATE runs SET ended_at = ? WHERE id = ?"
        self._db.execute(query, (int(time.time()), self.current))

    def count_known_tried(self, emptied: bool) -> None:
        query = "UPDATE runs SET known_tried = known_tried + 1, emptied = emptied + ? WHERE id = ?"
        self._db.execute(query, (emptied, self.current))

    def known_tried(self) -> tuple[int, int]:
        """Visits to pages known to have a video, and how many of them loaded with none."""
        query = "SELECT known_tried, emptied FROM runs WHERE id = ?"
        tried, emptied = self._db.execute(query, (self.current,)).fetchone()
        return tried, emptied

    def known_unknown(self, doubted_since: float) -> list[Fault]:
        """Why known video pages ended unknown in this run, unless they lead on to a video page."""
        rows = self._db.execute(
            """
            SELECT doubt FROM sightings CROSS JOIN pages USING (id) CROSS JOIN tasks USING (id)
            WHERE tried = ? AND doubt NOT NULL AND unknown_since > ? AND NOT EXISTS (
                SELECT 1 FROM tasks AS target JOIN sightings USING (id)
                JOIN pages AS there USING (id)
                WHERE target.url = pages.redirect AND there.doubt IS NULL)
            """,
            (self.current, doubted_since),
        )
        return [decode(last_error, Fault) for (last_error,) in rows]

    def note_publication(self, videos: int, lost: int, forced: bool) -> None:
        if forced:
            # The user has accepted the losses so far.
            self._db.execute("UPDATE runs SET published = NULL, lost = NULL")
        query = "UPDATE runs SET published = ?, lost = ? WHERE id = ?"
        self._db.execute(query, (videos, lost, self.current))

    def last_published(self) -> bool:
        """Whether the published files came from the run before this one."""
        query = "SELECT 1 FROM runs WHERE id = ? AND published NOT NULL"
        return bool(self._db.execute(query, (self.current - 1,)).fetchone())

    def publications(self) -> list[tuple[int, int]]:
        """Videos published and lost by each recent run, oldest first."""
        query = "SELECT published, lost FROM runs WHERE published NOT NULL ORDER BY id"
        return self._db.execute(query).fetchall()

    def report(self, url: str, fault: Fault) -> None:
        self._db.execute("INSERT OR IGNORE INTO run_faults VALUES (?, ?)", (url, encode(fault)))

    def faults(self) -> Iterator[tuple[str, Fault]]:
        """What the latest run met that belongs to no one page, each with the URL concerned."""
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
        query = "SELECT videos_left, lastmod, skipped FROM runs WHERE id = ?"
        left, dates, skipped = self._db.execute(query, (self.current,)).fetchone() or [None] * 3
        return Coverage(
            visited,
            unknown,
            pending,
            script_built,
            left,
            dates and Dates(dates),
            skipped,
            awaiting_links if awaiting_links and visited <= _FEW_PAGES and not pending else None,
        )
