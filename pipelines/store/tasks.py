"""The queue. Every URL that is ever fetched has one row, leased while it is being fetched."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any

from pipelines.model.tasks import PAGES, SITEMAPS, Kind, Task, Validators
from pipelines.store.codec import decode, encode
from pipelines.store.runs import Runs
from pipelines.urls import host_of

_CACHED_IDS = 60_000
# Above any run's number.
BAND_WIDTH = 2**29


class Band(IntEnum):
    """Why a page is queued. Its `due` is the band plus the number of the run that last tried it."""

    NEW = 0
    CHANGED_WITH_VIDEO = BAND_WIDTH
    CHANGED = 2 * BAND_WIDTH
    WITH_VIDEO = 3 * BAND_WIDTH
    OTHER = 4 * BAND_WIDTH


_SELECT = """
    SELECT tasks.id, kind, url, referer, depth, hops, named > 0, pages.id NOT NULL,
           sightings.id NOT NULL, iif(recipe = :key, validators, frames.file),
           iif(recipe = :key AND doubt IS NULL AND named = :run, lastmod != tried_lastmod, NULL)
    FROM tasks LEFT JOIN pages USING (id) LEFT JOIN sightings USING (id)
    LEFT JOIN frames USING (id)
"""


def lane_of(kind: Kind, url: str) -> str:
    if kind is Kind.PAGE:
        return PAGES
    return SITEMAPS if kind is Kind.SITEMAP else host_of(url)


class Tasks:
    def __init__(self, db: sqlite3.Connection, runs: Runs) -> None:
        self._db = db
        self._runs = runs
        self._page_ids: dict[str, int] = {}
        # Lanes that may have tasks to lease.
        self.waiting: set[str] = set()
        # Gives the ids of the pages to lease next. Without it, pages go in the order of `due`.
        self.choose_pages: Callable[[], list[int]] | None = None

    def forget_ids(self) -> None:
        self._page_ids.clear()

    def id_of(self, kind: Kind, url: str) -> int:
        """Return the id of a URL's row. A new row is created, but not queued."""
        return self.find(kind, url) or self._insert(kind, url, due=None)

    def find(self, kind: Kind, url: str) -> int | None:
        query = "SELECT id FROM tasks WHERE url = ? AND kind = ?"
        row = self._db.execute(query, (url, int(kind))).fetchone()
        return row[0] if row else None

    def last_id(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM tasks").fetchone()[0])

    def knows(self, page_url: str) -> bool:
        return page_url in self._page_ids or self.find(Kind.PAGE, page_url) is not None

    def page_urls(self) -> Iterator[str]:
        """Every page that a link or a sitemap has named, visited or not."""
        return (
            url for (url,) in self._db.execute(f"SELECT url FROM tasks WHERE kind = {Kind.PAGE}")
        )

    def link(
        self,
        urls: Sequence[str],
        depth_of: Callable[[str], int] = lambda url: 0,
        hops: int = 0,
        queue: bool = True,
    ) -> tuple[list[int], list[str]]:
        """Add the pages that are new. Return the ids of all, and the URLs of those now queued."""
        cached = self._page_ids
        if len(cached) > _CACHED_IDS:
            cached.clear()
        new = []
        if uncached := [url for url in urls if url not in cached]:
            # One query for all costs half as much as one for each.
            query = f"""
                SELECT (SELECT id FROM tasks WHERE url = value AND kind = {Kind.PAGE})
                FROM json_each(?)
            """
            rows = self._db.execute(query, (encode(uncached),)).fetchall()
            for url, (id_,) in zip(uncached, rows, strict=True):
                if id_:
                    cached[url] = id_
                elif url not in cached:
                    due = Band.NEW.value if queue else None
                    cached[url] = self._insert(Kind.PAGE, url, due, depth_of(url), hops)
                    new.append(url)
        return list(map(cached.__getitem__, urls)), new if queue else []

    def queue_page(self, url: str) -> bool:
        """Queue a known page unless this run has it already. Return whether it was queued."""
        cursor = self._db.execute(
            "UPDATE tasks SET due = 0 WHERE url = ? AND kind = ? AND due IS NULL AND tried < ?",
            (url, int(Kind.PAGE), self._runs.current),
        )
        self.waiting.add(PAGES)
        return cursor.rowcount > 0

    def unqueue(self, id_: int) -> None:
        self._db.execute("UPDATE tasks SET due = NULL WHERE id = ?", (id_,))

    def seed(self, pages: Iterable[tuple[str, str | None]]) -> None:
        """Queue the pages that a sitemap names, each with its `lastmod`."""
        self._db.executemany(
            f"""
            INSERT INTO tasks (url, kind, lane, due, named, lastmod)
            VALUES (?, {Kind.PAGE}, '{PAGES}', 0, :run, ?)
            ON CONFLICT DO UPDATE SET
                lastmod = iif(named < :run OR lastmod IS NULL OR excluded.lastmod > lastmod,
                              excluded.lastmod, lastmod),
                due = iif(named < :run AND tried < :run, coalesce(due, 0), due),
                named = :run
            """.replace(":run", str(self._runs.current)),
            pages,
        )
        self.waiting.add(PAGES)

    def add_sitemap(self, url: str, declared: bool, depth: int = 0) -> None:
        id_ = self.find(Kind.SITEMAP, url) or self._insert(Kind.SITEMAP, url, 0, depth)
        if declared:
            self._db.execute("UPDATE tasks SET named = ? WHERE id = ?", (self._runs.current, id_))

    def queue_known_pages(self, with_links: bool = True) -> None:
        """Queue each page that this run has not tried, in its band.

        Without `with_links`, a URL that was only ever linked to stays out of the queue.
        """
        self._db.execute(
            f"""
            UPDATE tasks SET due = tried + CASE
                WHEN id IN (SELECT id FROM sightings)
                    THEN iif(urgent, {Band.CHANGED_WITH_VIDEO}, {Band.WITH_VIDEO})
                WHEN tried THEN iif(urgent, {Band.CHANGED}, {Band.OTHER})
                ELSE {Band.NEW} END
            WHERE kind = {Kind.PAGE} AND tried < ?
              AND (? OR named OR due NOT NULL OR id IN (SELECT id FROM pages))
              AND (due IS NOT {Band.NEW} OR tried OR id IN (SELECT id FROM sightings))
            """,
            (self._runs.current, with_links),
        )
        self.waiting.add(PAGES)

    def hurry_changed(self) -> None:
        """Move the pages whose `lastmod` has changed since they were tried to the changed bands."""
        self._db.execute(
            f"""
            UPDATE tasks SET urgent = 1, due = due - {Band.WITH_VIDEO - Band.CHANGED_WITH_VIDEO}
            WHERE lane = ? AND due >= {Band.WITH_VIDEO} AND lastmod != coalesce(tried_lastmod, '')
            """,
            (PAGES,),
        )

    def hurry(self, urls: Iterable[str]) -> None:
        """Have the next run treat these pages as changed."""
        ids = [(self.id_of(Kind.PAGE, url),) for url in urls]
        self._db.executemany("UPDATE tasks SET urgent = 1 WHERE id = ?", ids)

    def reclaim(self) -> None:
        """Take back the leases of a run that died, and find the lanes that have work."""
        self._db.execute("UPDATE tasks SET due = 0 WHERE due NOT NULL AND due < 0")
        lanes = self._db.execute("SELECT DISTINCT lane FROM tasks WHERE due NOT NULL")
        self.waiting = {lane for (lane,) in lanes}

    def lease(self, lane: str, count: int, extraction_key: str) -> list[Task]:
        """Hand out a lane's next tasks. The lane leaves `waiting` once it is empty."""
        values = {"lane": lane, "count": count, "key": extraction_key, "run": self._runs.current}
        rows: list[tuple[Any, ...]] = []
        while not rows and lane == PAGES and self.choose_pages and (ids := self.choose_pages()):
            query = f"{_SELECT} WHERE tasks.id = :id AND due >= 0"
            rows = [row for id_ in ids for row in self._db.execute(query, values | {"id": id_})]
        if not rows:
            query = f"{_SELECT} WHERE lane = :lane AND due >= 0 ORDER BY due, tasks.id LIMIT :count"
            rows = self._db.execute(query, values).fetchall()
            if len(rows) < count:
                self.waiting.discard(lane)
        self._db.executemany("UPDATE tasks SET due = -1 WHERE id = ?", [row[:1] for row in rows])
        return list(map(_task, rows))

    def get(self, kind: Kind, url: str, extraction_key: str) -> Task | None:
        row = self._db.execute(
            f"{_SELECT} WHERE url = :url AND kind = :kind",
            {"url": url, "kind": kind, "key": extraction_key, "run": self._runs.current},
        ).fetchone()
        return _task(row) if row else None

    def complete(self, task: Task, tried: bool = True) -> None:
        self._db.execute(
            """
            UPDATE tasks SET due = NULL, tried = iif(?1, ?2, tried), urgent = urgent AND NOT ?1,
                tried_lastmod = iif(?1, lastmod, tried_lastmod)
            WHERE id = ?3
            """,
            (tried, self._runs.current, task.id),
        )

    def pending(self, lane: str) -> int:
        query = "SELECT count(*) FROM tasks WHERE lane = ? AND due NOT NULL"
        return int(self._db.execute(query, (lane,)).fetchone()[0])

    def is_pending(self, page_url: str) -> bool:
        query = f"SELECT 1 FROM tasks WHERE url = ? AND kind = {Kind.PAGE} AND due NOT NULL"
        return bool(self._db.execute(query, (page_url,)).fetchone())

    def _insert(self, kind: Kind, url: str, due: int | None, depth: int = 0, hops: int = 0) -> int:
        lane = lane_of(kind, url)
        if due is not None:
            self.waiting.add(lane)
        cursor = self._db.execute(
            "INSERT INTO tasks (url, kind, lane, due, depth, hops) VALUES (?, ?, ?, ?, ?, ?)",
            (url, int(kind), lane, due, depth, hops),
        )
        return cursor.lastrowid or 0


def _task(row: tuple[Any, ...]) -> Task:
    id_, kind, url, referer, depth, hops, named, visited, has_videos, validators, moved = row
    return Task(
        id_,
        Kind(kind),
        url,
        referer,
        depth,
        hops,
        bool(named),
        bool(visited),
        bool(has_videos),
        decode(validators, Validators) if validators else None,
        None if moved is None else bool(moved),
    )
