"""Questions about the queued pages, for choosing which to visit."""

import sqlite3
from collections.abc import Iterator

from pipelines.model.tasks import PAGES, Kind
from pipelines.store.tasks import BAND_WIDTH, Band

_IS_NEW = f"lane = '{PAGES}' AND due = {Band.NEW}"
_SEARCHED_PAGES = 200_000


class Backlog:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # The order needs some 30 MB for a million pages, which SQLite's cache gives up.
        db.execute("PRAGMA cache_size = -48000")

    def last_id(self) -> int:
        return int(self._db.execute("SELECT coalesce(max(id), 0) FROM tasks").fetchone()[0])

    def longest_unvisited(self, band: Band, count: int) -> list[tuple[int, int]]:
        """Return a band's first pages, each as the run that last tried it and its id."""
        query = f"""
            SELECT due - ?1, id FROM tasks WHERE lane = '{PAGES}' AND due >= ?1 AND due < ?2
            ORDER BY due, id LIMIT ?3
        """
        return self._db.execute(query, (int(band), band + BAND_WIDTH, count)).fetchall()

    def new_pages(self, after_id: int) -> Iterator[tuple[int, str]]:
        """Yield the id and URL of each queued page that was never visited."""
        query = f"SELECT id, url FROM tasks WHERE {_IS_NEW} AND id > ? ORDER BY id"
        return self._db.execute(query, (after_id,))

    def new_pages_with(self, word: str) -> list[int]:
        """Return the ids of new pages whose URL contains a word."""
        query = f"""
            SELECT id FROM (SELECT id, url FROM tasks WHERE {_IS_NEW} LIMIT {_SEARCHED_PAGES})
            WHERE instr(lower(substr(url, instr(substr(url, 9), '/') + 8)), ?)
        """
        return [id_ for (id_,) in self._db.execute(query, (word,))]

    def beside(self, url: str, step: int, count: int) -> list[int]:
        """Return the ids of the pages whose URLs sort just after (1) or before (-1) a URL."""
        side = "url > ? ORDER BY url" if step > 0 else "url < ? ORDER BY url DESC"
        query = f"SELECT id FROM tasks WHERE +kind = {Kind.PAGE} AND {side} LIMIT ?"
        return [id_ for (id_,) in self._db.execute(query, (url, count))]

    def record_videos_left(self, run: int, videos: int | None) -> None:
        self._db.execute("UPDATE runs SET videos_left = ? WHERE id = ?", (videos, run))

    def last_visited(self, count: int) -> list[tuple[int, str]]:
        """Return the newest visited pages with videos and without, `count` of each."""
        newest = "SELECT id FROM (SELECT id FROM {} ORDER BY id DESC LIMIT ?1)"
        query = f"""
            SELECT id, url FROM tasks
            WHERE tried > 0
              AND id IN ({newest.format("sightings")} UNION {newest.format("pages")})
            ORDER BY id
        """
        return self._db.execute(query, (count,)).fetchall()
