"""The site's own sitemaps and feeds, as this run found them."""

import sqlite3
from collections.abc import Iterator

from isal import isal_zlib

from pipelines.model.fault import Fault
from pipelines.model.tasks import GONE, Kind, SitemapFile
from pipelines.store.codec import decode, encode
from pipelines.store.runs import Runs

# While a sitemap cannot be read, the pages that it may list stay named for this many runs.
_RUNS_OF_GRACE = 3


class Sitemaps:
    def __init__(self, db: sqlite3.Connection, runs: Runs) -> None:
        self._db = db
        self._runs = runs

    def save(self, id_: int, file: SitemapFile) -> None:
        self._db.execute(
            "REPLACE INTO sitemaps VALUES (?, ?, ?, ?)",
            (id_, file.status, file.fault and encode(file.fault), isal_zlib.compress(file.body)),
        )

    def all(self) -> Iterator[SitemapFile]:
        query = """
            SELECT url, status, named > 0, body, fault FROM sitemaps CROSS JOIN tasks USING (id)
            WHERE id = ?
        """
        ids = "SELECT id FROM sitemaps CROSS JOIN tasks USING (id) ORDER BY depth, url"
        for id_ in self._db.execute(ids).fetchall():
            url, status, declared, body, fault = self._db.execute(query, id_).fetchone()
            body = isal_zlib.decompress(body) if body else b""
            yield SitemapFile(url, status, bool(declared), body, fault and decode(fault, Fault))

    def clear(self) -> None:
        self._db.execute("DELETE FROM tasks WHERE kind = ?", (Kind.SITEMAP,))

    def drop_bodies(self) -> None:
        self._db.execute("UPDATE sitemaps SET body = NULL")

    def forget_unnamed(self) -> None:
        """Unname the pages that the sitemaps no longer list, and drop their `lastmod`."""
        unread = f"""
            SELECT 1 FROM tasks LEFT JOIN sitemaps USING (id) WHERE kind = {Kind.SITEMAP}
            AND (status IS NULL OR (fault NOT NULL AND status NOT IN {GONE}))
        """
        all_read = not self._db.execute(unread).fetchone()
        self._db.execute(
            f"""
            UPDATE tasks SET named = 0, lastmod = iif(?1, NULL, lastmod)
            WHERE kind = {Kind.PAGE} AND (named > 0 OR ?1 AND lastmod NOT NULL) AND named < ?2
            """,
            (all_read, self._runs.current - (0 if all_read else _RUNS_OF_GRACE)),
        )
