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
from pipelines.model.tasks import MAX_REDIRECTS, PERMANENT, Kind, Validators
from pipelines.store.codec import decode, encode
from pipelines.store.tasks import Tasks

_COLUMNS = "url, outcome, status, redirect, facts, videos, doubt, unknown_since, lastmod"
_SELECT = f"SELECT {_COLUMNS} FROM tasks JOIN pages USING (id) LEFT JOIN sightings USING (id)"


class Pages:
    def __init__(self, db: sqlite3.Connection, tasks: Tasks) -> None:
        self._db = db
        self._tasks = tasks
        # The ids of the pages that have lost all their videos since the file was opened.
        self.emptied: list[int] = []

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

    def answered(self) -> Iterator[str]:
        """Yield the URL of each page that has given a definite answer."""
        query = "SELECT url FROM pages CROSS JOIN tasks USING (id) WHERE outcome NOT NULL"
        return (url for (url,) in self._db.execute(query))

    def silent(self) -> list[str]:
        """Give the URLs of the video pages whose last visit had no definite answer."""
        query = """
            SELECT url FROM sightings CROSS JOIN pages USING (id) CROSS JOIN tasks USING (id)
            WHERE doubt NOT NULL OR outcome IS NULL
        """
        return [url for (url,) in self._db.execute(query)]

    def links_of(self, id_: int) -> list[int]:
        """Return the ids of the pages that a page links to."""
        row = self._db.execute("SELECT links FROM pages WHERE id = ?", (id_,)).fetchone()
        return list(unpack_links(row and row[0]))

    def linked_among(self, ids: set[int]) -> set[int]:
        """Return those of the ids that another page links to. A redirect is not a link."""
        linked: set[int] = set()
        query = "SELECT id, links FROM pages WHERE redirect IS NULL"
        for id_, links in self._db.execute(query) if ids else ():
            linked |= ids.intersection(unpack_links(links)) - {id_}
        return linked

    def troubled(self) -> Iterator[Page]:
        """Yield the pages without videos that have faults or errors, or may hide a video."""
        query = f"""
            {_SELECT} WHERE videos IS NULL AND (
                doubt NOT NULL OR facts LIKE '%"faults":%'
                OR facts LIKE '%"script_built":%' OR facts LIKE '%"unresolved_player":%')
            ORDER BY +url
        """
        return map(_page, self._db.execute(query))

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
        elif self._db.execute("DELETE FROM sightings WHERE id = ?", (id_,)).rowcount:
            self.emptied.append(id_)

    def confirm(self, id_: int, validators: Validators | None) -> None:
        """Record that a page is unchanged, and clear its last error."""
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
        """Record a visit that gave no definite answer. All that was known of the page stays."""
        self._db.execute(
            """
            INSERT INTO pages (id, doubt, unknown_since, redirect, links)
            VALUES (?1, ?2, ?3, ?4, ?6)
            ON CONFLICT DO UPDATE SET
                doubt = ?2, unknown_since = coalesce(unknown_since, ?3),
                redirect = iif(outcome = ?5 AND ?4 IS NULL, redirect, ?4),
                links = iif(outcome IS NULL, ?6, links)
            """,
            (id_, encode(why), time.time(), redirect, Outcome.MOVED, _pack(links)),
        )

    def correct_clock(self) -> None:
        """Bring back to now any time that a wrong clock put in the future."""
        query = "UPDATE pages SET unknown_since = ?1 WHERE unknown_since > ?1"
        self._db.execute(query, (time.time(),))

    def redirect_chain(self, url: str) -> list[str]:
        """Return `url` and where its stored redirects lead, up to the limit or a repeat."""
        query = f"""
            SELECT redirect FROM tasks JOIN pages USING (id) WHERE url = ? AND kind = {Kind.PAGE}
            AND redirect NOT NULL AND (outcome = '{Outcome.MOVED}' OR doubt NOT NULL)
        """
        chain = [url]
        while len(chain) <= MAX_REDIRECTS and chain[-1] not in chain[:-1]:
            if not (row := self._db.execute(query, (chain[-1],)).fetchone()):
                break
            chain.append(row[0])
        return chain

    def destination_of(self, url: str) -> str:
        """Return the first URL along a page's redirects that has videos, or else the last."""
        *steps, last = self.redirect_chain(url)
        return next((page.url for page in self.at(steps) if page.videos), last)

    def temporary_redirects(self) -> list[str]:
        query = f"""
            SELECT url FROM pages CROSS JOIN tasks USING (id)
            WHERE redirect NOT NULL AND status NOT IN {PERMANENT}
        """
        return [url for (url,) in self._db.execute(query)]

    def set_canonical(self, id_: int, canonical: str) -> None:
        query = "UPDATE pages SET facts = json_set(facts, '$.canonical', ?) WHERE id = ?"
        self._db.execute(query, (canonical, id_))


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
