"""The queue. Every URL that is ever fetched has one row, leased while it is being fetched."""

import sqlite3
from collections.abc import Callable, Iterable

from pipelines.model.tasks import PAGES, SITEMAPS, Kind, Task, Validators
from pipelines.store.codec import decode
from pipelines.store.runs import Runs
from pipelines.urls import host_of

_CACHED_IDS = 60_000
# Added to the `due` of a page that is neither new nor changed. It is above any run's number.
_LATER = 2**30

_SELECT = """
    SELECT tasks.id, kind, url, referer, depth, hops, named > 0, pages.id NOT NULL,
           sightings.id NOT NULL, iif(recipe = :recipe, validators, frames.file)
    FROM tasks LEFT JOIN pages USING (id) LEFT JOIN sightings USING (id)
    LEFT JOIN frames USING (id)
"""


def lane_of(kind: Kind, url: str) -> str:
    return {Kind.PAGE: PAGES, Kind.SITEMAP: SITEMAPS}.get(kind) or host_of(url)


class Tasks:
    def __init__(self, db: sqlite3.Connection, runs: Runs) -> None:
        self._db = db
        self._runs = runs
        self._page_ids: dict[str, int] = {}
        # Lanes that may have tasks to lease.
        self.waiting: set[str] = set()

    def forget_ids(self) -> None:
        self._page_ids.clear()

    def id_of(self, kind: Kind, url: str) -> int:
        """The URL's row, which is created, though not queued, if it is new."""
        return self._find(kind, url) or self._insert(kind, url, due=None)

    def knows(self, page_url: str) -> bool:
        return page_url in self._page_ids or self._find(Kind.PAGE, page_url) is not None

    def link(
        self, urls: Iterable[str], depth_of: Callable[[str], int] = lambda url: 0, hops: int = 0
    ) -> tuple[list[int], list[str]]:
        """Queue the pages that are new. Gives the ids of all, and the URLs of the new."""
        cached = self._page_ids
        if len(cached) > _CACHED_IDS:
            cached.clear()
        ids, new = [], []
        for url in urls:
            if not (id_ := cached.get(url)):
                if not (id_ := self._find(Kind.PAGE, url)):
                    id_ = self._insert(Kind.PAGE, url, 0, depth_of(url), hops)
                    new.append(url)
                cached[url] = id_
            ids.append(id_)
        return ids, new

    def seed(self, pages: Iterable[tuple[str, str | None]]) -> None:
        """Queue pages that a sitemap names."""
        self._db.executemany(
            f"""
            INSERT INTO tasks (url, kind, lane, due, named, lastmod)
            VALUES (?, {Kind.PAGE}, '{PAGES}', 0, :run, ?)
            ON CONFLICT DO UPDATE SET
                lastmod = iif(named < :run OR lastmod IS NULL OR excluded.lastmod > lastmod,
                              excluded.lastmod, lastmod),
                named = :run
            """.replace(":run", str(self._runs.current)),
            pages,
        )
        self.waiting.add(PAGES)

    def add_sitemap(self, url: str, declared: bool, depth: int = 0) -> None:
        id_ = self._find(Kind.SITEMAP, url) or self._insert(Kind.SITEMAP, url, 0, depth)
        if declared:
            self._db.execute("UPDATE tasks SET named = ? WHERE id = ?", (self._runs.current, id_))

    def queue_known_pages(self) -> None:
        """New and changed pages come first, then the longest unvisited."""
        query = "UPDATE tasks SET due = tried + iif(urgent, 0, ?) WHERE kind = ?"
        self._db.execute(query, (_LATER, Kind.PAGE))

    def hurry_changed(self) -> None:
        """Pages whose `lastmod` has moved since they were tried go first."""
        self._db.execute(
            "UPDATE tasks SET urgent = 1, due = tried"
            " WHERE lane = ? AND due >= ? AND lastmod != coalesce(tried_lastmod, '')",
            (PAGES, _LATER),
        )

    def skip_unchanged(self, extraction_key: str, visited_since_run: int) -> None:
        """Believe the sitemaps: leave out the pages whose `lastmod` they have not moved."""
        self._db.execute(
            """
            UPDATE tasks SET due = NULL
            WHERE lane = ? AND due >= ? AND named = ? AND lastmod NOT NULL
              AND (SELECT recipe = ? AND doubt IS NULL FROM pages WHERE id = tasks.id)
            """,
            (PAGES, _LATER + visited_since_run, self._runs.current, extraction_key),
        )

    def hurry(self, urls: Iterable[str]) -> None:
        """Put pages at the front of the next run."""
        ids = [(self.id_of(Kind.PAGE, url),) for url in urls]
        self._db.executemany("UPDATE tasks SET urgent = 1 WHERE id = ?", ids)

    def reclaim(self) -> None:
        """Take back the leases of a run that died, and find the lanes that have work."""
        self._db.execute("UPDATE tasks SET due = 0 WHERE due NOT NULL AND due < 0")
        lanes = self._db.execute("SELECT DISTINCT lane FROM tasks WHERE due NOT NULL")
        self.waiting = {lane for (lane,) in lanes}

    def lease(self, lane: str, count: int, extraction_key: str) -> list[Task]:
        rows = self._db.execute(
            f"{_SELECT} WHERE lane = :lane AND due >= 0 ORDER BY due, tasks.id LIMIT :count",
            {"lane": lane, "count": count, "recipe": extraction_key},
        )
        tasks = [_task(*row) for row in rows]
        self._db.executemany("UPDATE tasks SET due = -1 WHERE id = ?", [(t.id,) for t in tasks])
        if len(tasks) < count:
            self.waiting.discard(lane)
        return tasks

    def get(self, kind: Kind, url: str, extraction_key: str) -> Task | None:
        row = self._db.execute(
            f"{_SELECT} WHERE url = :url AND kind = :kind",
            {"url": url, "kind": kind, "recipe": extraction_key},
        ).fetchone()
        return _task(*row) if row else None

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

    def first_pending(self, lane: str) -> str | None:
        query = "SELECT url FROM tasks WHERE lane = ? AND due NOT NULL ORDER BY id LIMIT 1"
        row = self._db.execute(query, (lane,)).fetchone()
        return row[0] if row else None

    def _find(self, kind: Kind, url: str) -> int | None:
        query = "SELECT id FROM tasks WHERE url = ? AND kind = ?"
        row = self._db.execute(query, (url, int(kind))).fetchone()
        return row[0] if row else None

    def _insert(self, kind: Kind, url: str, due: int | None, depth: int = 0, hops: int = 0) -> int:
        lane = lane_of(kind, url)
        if due is not None:
            self.waiting.add(lane)
        cursor = self._db.execute(
            "INSERT INTO tasks (url, kind, lane, due, depth, hops) VALUES (?, ?, ?, ?, ?, ?)",
            (url, int(kind), lane, due, depth, hops),
        )
        return cursor.lastrowid or 0


def _task(
    id_: int,
    kind: int,
    url: str,
    referer: str | None,
    depth: int,
    hops: int,
    named: int,
    visited: int,
    has_videos: int,
    validators: str | None,
) -> Task:
    known = decode(validators, Validators) if validators else None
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
        known,
    )
