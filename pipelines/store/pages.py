"""Pages, their links and their videos."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from itertools import accumulate
from operator import sub
from typing import Any

import msgspec

from pipelines.model.fault import Fault
from pipelines.model.page import Outcome, Page, PageFacts
from pipelines.model.sighting import PageVideo
from pipelines.model.tasks import Kind, Validators
from pipelines.store.codec import decode, encode
from pipelines.store.tasks import Tasks

_MANY_PAGES = 100
_COLUMNS = "url, outcome, status, redirect, facts, videos, doubt, unknown_since, lastmod"
_SELECT = f"SELECT {_COLUMNS} FROM tasks JOIN pages USING (id) LEFT JOIN sightings USING (id)"


class Pages:
    def __init__(self, db: sqlite3.Connection, tasks: Tasks) -> None:
        self._db = db
        self._tasks = tasks

    def get(self, url: str) -> Page | None:
        row = self._db.execute(f"{_SELECT} WHERE url = ? AND kind = {Kind.PAGE}", (url,)).fetchone()
        return _page(row) if row else None

    def at(self, urls: Iterable[str]) -> Iterator[Page]:
        return filter(None, map(self.get, urls))

    def with_videos(self) -> Iterator[Page]:
        # CROSS JOIN keeps this order of tables, so that the URL index does the sorting.
        query = f"""
            SELECT {_COLUMNS} FROM tasks CROSS JOIN sightings USING (id) CROSS JOIN pages USING (id)
            ORDER BY url
        """
        return map(_page, self._db.execute(query))

    def links_of(self, id_: int) -> list[int]:
        """Return the ids of the pages that a page links to."""
        row = self._db.execute("SELECT links FROM pages WHERE id = ?", (id_,)).fetchone()
        return list(unpack_links(row and row[0]))

    def troubled(self) -> Iterator[Page]:
        """Pages without videos that have faults, are in doubt or may hide a video from us."""
        query = f"""
            {_SELECT} WHERE videos IS NULL AND (
                doubt NOT NULL OR facts LIKE '%"faults":%'
                OR facts LIKE '%"script_built":%' OR facts LIKE '%"unresolved_player":%')
            ORDER BY +url
        """
        return map(_page, self._db.execute(query))

    def is_shared_image(self, image: str) -> bool:
        """Whether the pages of different videos, or very many pages, give it as their image."""
        query = """
            SELECT count(DISTINCT video) > 1 OR count(*) = ?2 FROM (
                SELECT json_extract(videos, '$[0].keys[0]') AS video
                FROM pages CROSS JOIN sightings USING (id)
                WHERE json_extract(facts, '$.image') = ?1 LIMIT ?2)
        """
        return bool(self._db.execute(query, (image, _MANY_PAGES)).fetchone()[0])

    def put(self, page: Page) -> None:
        id_ = self._tasks.id_of(Kind.PAGE, page.url)
        self.save(id_, page)
        self._db.execute("UPDATE tasks SET lastmod = ? WHERE id = ?", (page.sitemap_lastmod, id_))

    def save(
        self,
        id_: int,
        page: Page,
        links: Iterable[int] = (),
        validators: Validators | None = None,
        extraction_key: str | None = None,
    ) -> None:
        self._db.execute(
            "REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                id_,
                page.outcome,
                page.status,
                page.redirect,
                encode(page.facts),
                page.last_error and encode(page.last_error),
                page.unknown_since,
                extraction_key,
                validators and encode(validators),
                _pack(links),
            ),
        )
        if page.videos:
            self._db.execute("REPLACE INTO sightings VALUES (?, ?)", (id_, encode(page.videos)))
        else:
            self._db.execute("DELETE FROM sightings WHERE id = ?", (id_,))

    def confirm(self, id_: int, validators: Validators | None) -> None:
        """The page is as it was."""
        self._db.execute(
            """
            UPDATE pages SET doubt = NULL, unknown_since = NULL, redirect = NULL, validators = ?2
            WHERE id = ?1 AND (doubt NOT NULL OR validators != ?2)
            """,
            (id_, encode(validators)),
        )

    def note_error(
        self, id_: int, why: Fault, redirect: str | None = None, links: Iterable[int] = ()
    ) -> None:
        """Nothing was learned, so all that was known stays."""
        self._db.execute(
            """
            INSERT INTO pages (id, doubt, unknown_since, redirect, links)
            VALUES (?1, ?2, ?3, ?4, ?6)
            ON CONFLICT DO UPDATE SET
                doubt = ?2, unknown_since = coalesce(unknown_since, ?3),
                redirect = iif(outcome = ?5 AND ?4 IS NULL, redirect, ?4),
                links = iif(outcome IS NULL, ?6, links)
            """,
            (id_, encode(why), int(time.time()), redirect, Outcome.MOVED, _pack(links)),
        )

    def clear(self) -> None:
        self._db.execute("DELETE FROM tasks WHERE kind = ?", (Kind.PAGE,))
        self._tasks.forget_ids()

    def prune(self, start_url: str) -> None:
        """Forget pages that no sitemap names, no stored link leads to, and that have no video."""
        (last_id,) = self._db.execute("SELECT coalesce(max(id), 0) FROM tasks").fetchone()
        reached = bytearray(last_id + 1)
        roots = f"""
            SELECT id FROM tasks WHERE kind = {Kind.PAGE}
            AND (named > 0 OR url = ? OR id IN (SELECT id FROM sightings))
        """
        for (root,) in self._db.execute(roots, (start_url,)):
            self._mark_from(root, reached)
        pages = self._db.execute(f"SELECT id FROM tasks WHERE kind = {Kind.PAGE}")
        lost = [(id_,) for (id_,) in pages if not reached[id_]]
        self._db.executemany("DELETE FROM tasks WHERE id = ?", lost)
        self._tasks.forget_ids()

    def _mark_from(self, root: int, reached: bytearray) -> None:
        stack = [] if reached[root] else [root]
        reached[root] = True
        while stack:
            row = self._db.execute(
                "SELECT links FROM pages WHERE id = ?", (stack.pop(),)
            ).fetchone()
            for id_ in [id_ for id_ in unpack_links(row and row[0]) if not reached[id_]]:
                reached[id_] = True
                stack.append(id_)


def _pack(ids: Iterable[int]) -> bytes:
    ordered = sorted(ids)
    return msgspec.msgpack.encode(list(map(sub, ordered, [0, *ordered])))


def unpack_links(links: bytes | None) -> Iterator[int]:
    return accumulate(msgspec.msgpack.decode(links) if links else ())


def _page(row: tuple[Any, ...]) -> Page:
    url, outcome, status, redirect, facts, videos, last_error, unknown_since, lastmod = row
    return Page(
        url,
        outcome and Outcome(outcome),
        status,
        redirect,
        decode(facts or "{}", PageFacts),
        decode(videos, list[PageVideo]) if videos else [],
        last_error and decode(last_error, Fault),
        unknown_since,
        lastmod,
    )
