"""What crawls with the same settings have seen of a site: tasks, pages, videos and checks."""

import hashlib
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from pipelines.model.tasks import Kind
from pipelines.store.codec import decode, encode
from pipelines.store.database import connect
from pipelines.store.pages import Pages
from pipelines.store.runs import Runs
from pipelines.store.sitemaps import Sitemaps
from pipelines.store.stored_checks import Checks, Frames
from pipelines.store.tasks import Tasks
from pipelines.urls.rewrite import Rewriter

T = TypeVar("T")

_COLUMNS_WITH_URLS = {
    "tasks": ("url", "referer"),
    "pages": ("redirect", "facts", "doubt"),
    "sightings": ("videos",),
    "checks": ("result",),
    "frames": ("video",),
    "sitemaps": ("fault",),
    "run_faults": ("url", "fault"),
}
_HISTORY_COLUMNS = {
    "known_findings": ("finding",),
    "audit_videos": ("video",),
    "audit_pages": ("url",),
}


class Store:
    """Writes gather in one transaction until `commit`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.runs = Runs(db)
        self.tasks = Tasks(db, self.runs)
        self.pages = Pages(db, self.tasks)
        self.checks = Checks(db, self.tasks, self.runs)
        self.frames = Frames(db, self.tasks, self.checks)
        self.sitemaps = Sitemaps(db, self.runs)

    @classmethod
    def open(cls, path: Path | None, as_copy: bool = False) -> Self:
        return cls(connect(path, as_copy))

    def commit(self) -> None:
        self.db.commit()

    def close(self) -> None:
        self.db.close()

    def recall(self, key: str, shape: type[T]) -> T | None:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return decode(row[0], shape) if row else None

    def remember(self, key: str, value: object) -> None:
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, encode(value)))

    def forget(self, key: str) -> None:
        self.db.execute("DELETE FROM meta WHERE key = ?", (key,))

    def forget_pages(self) -> None:
        """Forget everything that crawls have seen and checked."""
        self.db.execute("DELETE FROM tasks")
        self.db.execute("DELETE FROM results")
        self.db.execute("DELETE FROM result_findings")
        self.db.execute("UPDATE runs SET ended_at = coalesce(ended_at, started_at)")
        self.tasks.forget_ids()

    def digest(self) -> str:
        """Hash all that verdicts are made from: the pages, their videos and the checks."""
        query = f"""
            SELECT url, kind, lastmod, iif(kind = {Kind.PAGE}, due IS NULL, 0), outcome, status,
                redirect, facts, doubt, unknown_since, links, videos, result
            FROM tasks LEFT JOIN pages USING (id) LEFT JOIN sightings USING (id)
            LEFT JOIN checks USING (id) WHERE kind = {Kind.PAGE} OR result NOT NULL
            ORDER BY url, kind
        """
        digest, rows = hashlib.sha256(), self.db.execute(query)
        while batch := rows.fetchmany(100):
            digest.update(msgspec.msgpack.encode(batch))
        return digest.hexdigest()

    def copy(self) -> Self:
        """Make a temporary copy, which can be changed without harm to later runs."""
        db = connect(None)
        self.db.backup(db)
        return type(self)(db)

    @property
    def site(self) -> str | None:
        """The public URL with which every stored URL of the site starts."""
        return self.recall("site", str)

    def move_to(self, site: str) -> None:
        """Rewrite the stored URLs for a site that is now published at another URL."""
        if self.site not in (None, site):
            self._rewrite(_COLUMNS_WITH_URLS, Rewriter(str(self.site), site))
            # A page may go on naming the old URL, so the next crawl reads each afresh.
            self.db.execute("UPDATE pages SET recipe = NULL")
            self.tasks.forget_ids()
        self.remember("site", site)

    def move_history(self, old_site: str, site: str) -> None:
        """Rewrite the URLs of what earlier audits and crawls reported."""
        self._rewrite(_HISTORY_COLUMNS, Rewriter(old_site, site))

    def _rewrite(self, tables: Mapping[str, tuple[str, ...]], rewriter: Rewriter) -> None:
        self.db.create_function("moved", 1, lambda text: text and rewriter.text(text))
        for table, columns in tables.items():
            changes = ", ".join(f"{column} = moved({column})" for column in columns)
            self.db.execute(f"UPDATE OR IGNORE {table} SET {changes}")
