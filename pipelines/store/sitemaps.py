"""The site's own sitemaps and feeds, as this run found them."""

import sqlite3
from collections.abc import Iterator

from isal import isal_zlib

from pipelines.model.fault import Fault
from pipelines.model.tasks import GONE, Kind, SitemapFile
from pipelines.store.codec import decode, encode
from pipelines.store.runs import Runs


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
        """If every sitemap was read, pages that none named lose their place and `lastmod`."""
        unread = f"""
            SELECT 1 FROM tasks LEFT JOIN sitemaps USING (id) WHERE kind = {Kind.SITEMAP}
            AND (status IS NULL OR (fault NOT NULL AND status NOT IN {GONE}))
        """
        self._db.execute(
            f"""
            UPDATE tasks SET named = 0, lastmod = NULL
            WHERE kind = {Kind.PAGE} AND named BETWEEN 1 AND ? AND NOT EXISTS ({unread})
            """,
            (self._runs.current - 1,),
        )
