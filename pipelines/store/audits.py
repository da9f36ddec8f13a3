"""What earlier runs reported, so that the next one can say what changed."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from pipelines.store import Store

T = TypeVar("T")


class Reported:
    """The history of one series of audits, or of the crawls to one file. Its rows are JSON."""

    def __init__(self, main: Store, scope: str) -> None:
        self._main = main
        self._db = main.db
        self._scope = scope

    def findings(self) -> Iterator[str]:
        """The errors and warnings that are still open."""
        return self._rows("finding", "known_findings", "rowid")

    def replace_findings(self, findings: Iterable[str]) -> None:
        self._replace("known_findings", findings)

    def videos(self) -> Iterator[str]:
        """Sorted by page."""
        return self._rows("video", "audit_videos", "json_extract(video, '$.loc'), rowid")

    def replace_videos(self, videos: Iterable[str]) -> None:
        self._replace("audit_videos", videos)

    def has_read(self, url: str) -> bool:
        query = "SELECT 1 FROM audit_pages WHERE scope = ? AND url = ?"
        return bool(self._db.execute(query, (self._scope, url)).fetchone())

    def note_pages_read(self, urls: Iterable[str], is_partial: bool) -> None:
        """After a partial audit, the pages of earlier audits still count as read."""
        (self._add if is_partial else self._replace)("audit_pages", urls)

    def last_audit(self, shape: type[T]) -> T | None:
        return self._main.recall(f"audit {self._scope}", shape)

    def has_other_audits(self) -> bool:
        query = "SELECT 1 FROM meta WHERE key LIKE 'audit audit %' AND key != ?"
        return bool(self._db.execute(query, (f"audit {self._scope}",)).fetchone())

    def note_audit(self, audit: object) -> None:
        self._main.remember(f"audit {self._scope}", audit)

    def commit(self) -> None:
        self._db.commit()

    def _rows(self, column: str, table: str, order: str) -> Iterator[str]:
        query = f"SELECT {column} FROM {table} WHERE scope = ? ORDER BY {order}"
        return (text for (text,) in self._db.execute(query, (self._scope,)))

    def _replace(self, table: str, rows: Iterable[str]) -> None:
        self._db.execute(f"DELETE FROM {table} WHERE scope = ?", (self._scope,))
        self._add(table, rows)

    def _add(self, table: str, rows: Iterable[str]) -> None:
        query = f"INSERT OR IGNORE INTO {table} VALUES (?, ?)"
        self._db.executemany(query, ((self._scope, row) for row in rows))
