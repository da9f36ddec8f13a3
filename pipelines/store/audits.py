"""What earlier runs reported, so that the next one can say what changed."""

import sqlite3
from collections.abc import Iterable, Iterator

from pipelines.model.tasks import Kind


class KnownFindings:
    """The open errors and warnings of the audit, or of the crawl to one destination, as JSON."""

    def __init__(self, db: sqlite3.Connection, scope: str) -> None:
        self._db = db
        self._scope = scope

    def all(self) -> Iterator[str]:
        query = "SELECT finding FROM known_findings WHERE scope = ?"
        return (finding for (finding,) in self._db.execute(query, (self._scope,)))

    def replace(self, findings: Iterable[str]) -> None:
        self._db.execute("DELETE FROM known_findings WHERE scope = ?", (self._scope,))
        rows = ((finding, self._scope) for finding in findings)
        self._db.executemany("INSERT INTO known_findings (finding, scope) VALUES (?, ?)", rows)


class Audits:
    """The videos that the last audit saw, as JSON, and the pages that it had read."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def videos(self) -> Iterator[str]:
        return (video for (video,) in self._db.execute("SELECT video FROM audit_videos"))

    def replace_videos(self, videos: Iterable[str]) -> None:
        self._db.execute("DELETE FROM audit_videos")
        self.add_videos(videos)

    def add_videos(self, videos: Iterable[str]) -> None:
        self._db.executemany("INSERT INTO audit_videos VALUES (?)", zip(videos))

    def has_read(self, url: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM audit_pages WHERE url = ?", (url,)).fetchone())

    def note_pages_read(self, is_partial: bool) -> None:
        """After a partial audit, the pages of earlier audits still count as read."""
        if not is_partial:
            self._db.execute("DELETE FROM audit_pages")
        self._db.execute(
            f"""
            INSERT OR IGNORE INTO audit_pages SELECT url FROM tasks CROSS JOIN pages USING (id)
            WHERE kind = {Kind.PAGE} AND outcome NOT NULL
            """
        )
