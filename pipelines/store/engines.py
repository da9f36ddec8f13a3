"""What was sent to IndexNow, and what Google's URL inspection said."""

import sqlite3
from collections.abc import Iterable

from pipelines.model.answers import UrlInspection
from pipelines.store.codec import decode, encode


class Submissions:
    """The pages that IndexNow has accepted for one output URL, each with its entry's digest."""

    def __init__(self, db: sqlite3.Connection, output_url: str) -> None:
        self._db = db
        self._output_url = output_url

    def digests(self) -> dict[str, str]:
        query = "SELECT url, digest FROM submitted_pages WHERE output_url = ?"
        return dict(self._db.execute(query, (self._output_url,)))

    def save(self, pages: Iterable[tuple[str, str | None]]) -> None:
        """Commit one accepted request. A page with no digest was sent because it is gone."""
        with self._db:
            self._db.executemany(
                "REPLACE INTO submitted_pages VALUES (?, ?, ?)",
                ((self._output_url, *page) for page in pages),
            )
            self._db.execute("DELETE FROM submitted_pages WHERE digest IS NULL")


class UrlInspections:
    """The latest attempt for each page. Their times also tell how much of the quota is spent."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def attempts(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT url, attempted_at FROM url_inspections"))

    def results(self) -> dict[str, UrlInspection]:
        rows = self._db.execute("SELECT url, result FROM url_inspections WHERE result NOT NULL")
        return {url: decode(result, UrlInspection) for url, result in rows}

    def save(self, url: str, attempted_at: int, result: UrlInspection | None) -> None:
        """Commit an attempt. One that failed leaves the earlier result."""
        with self._db:
            self._db.execute(
                """
                INSERT INTO url_inspections VALUES (?1, ?2, ?3)
                ON CONFLICT DO UPDATE SET attempted_at = ?2, result = coalesce(?3, result)
                """,
                (url, attempted_at, result and encode(result)),
            )

    def keep_between(self, earliest: int, latest: int) -> None:
        query = "DELETE FROM url_inspections WHERE attempted_at NOT BETWEEN ? AND ?"
        with self._db:
            self._db.execute(query, (earliest, latest))
