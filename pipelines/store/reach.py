"""Which pages the stored links lead to, and which a build folder's files stand for."""

import sqlite3
from itertools import chain

from pipelines.model.page import Outcome
from pipelines.model.tasks import Kind
from pipelines.store.pages import unpack_links
from pipelines.store.tasks import Tasks

# A page that redirects temporarily keeps its old links, so its target is not among them.
_LINKS = f"""
    SELECT links, (SELECT id FROM tasks WHERE url = redirect AND kind = {Kind.PAGE})
    FROM pages WHERE id = ?
"""


class Reach:
    def __init__(self, db: sqlite3.Connection, tasks: Tasks) -> None:
        self._db = db
        self._tasks = tasks
        self._reached = bytearray(tasks.last_id() + 1)

    def __contains__(self, id_: int) -> bool:
        return bool(self._reached[id_])

    def add(self, root: int) -> None:
        """Add a page and all that its links and redirects lead to."""
        reached = self._reached
        stack = [] if reached[root] else [root]
        reached[root] = True
        while stack:
            links, target = self._db.execute(_LINKS, (stack.pop(),)).fetchone() or (None, None)
            ids = chain(unpack_links(links), [target] if target else ())
            for id_ in [id_ for id_ in ids if not reached[id_]]:
                reached[id_] = True
                stack.append(id_)

    def add_named(self, start_url: str | None = None) -> None:
        """Add the start page and the pages that sitemaps name."""
        roots = f"""
            SELECT id, id IN (SELECT id FROM pages) FROM tasks
            WHERE kind = {Kind.PAGE} AND (named > 0 OR url = ?)
        """
        for root, was_visited in self._db.execute(roots, (start_url,)):
            if was_visited:
                self.add(root)
            else:
                self._reached[root] = True

    def missed_video_pages(self) -> list[tuple[int, str]]:
        """Return the id and URL of each page with a video that has not been reached."""
        rows = self._db.execute("SELECT id, url FROM sightings CROSS JOIN tasks USING (id)")
        return [row for row in rows if not self._reached[row[0]]]

    def forget_the_rest(self) -> None:
        pages = self._db.execute(f"SELECT id FROM tasks WHERE kind = {Kind.PAGE}")
        lost = [row for row in pages if not self._reached[row[0]]]
        self._db.executemany("DELETE FROM tasks WHERE id = ?", lost)
        self._tasks.forget_ids()


class FolderPages:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def unname_missing(self, run: int) -> None:
        """Unname the pages whose files this run did not find."""
        query = (
            "UPDATE tasks SET named = 0, lastmod = NULL WHERE kind = ? AND named BETWEEN 1 AND ?"
        )
        self._db.execute(query, (int(Kind.PAGE), run - 1))

    def queued_unnamed(self) -> list[tuple[int, str]]:
        query = f"SELECT id, url FROM tasks WHERE kind = {Kind.PAGE} AND NOT named AND due NOT NULL"
        return self._db.execute(query).fetchall()

    def possible_fragments(self) -> list[tuple[int, str]]:
        """Return the video pages that have no language, which only an html tag could give."""
        query = """
            SELECT id, url FROM sightings CROSS JOIN pages USING (id) CROSS JOIN tasks USING (id)
            WHERE json_extract(facts, '$.language') IS NULL
        """
        return self._db.execute(query).fetchall()

    def stand_ins(self) -> list[int]:
        """Return the published pages that a limited run has not reached."""
        query = """
            SELECT id FROM sightings CROSS JOIN pages USING (id) CROSS JOIN tasks USING (id)
            WHERE outcome IS NULL AND due NOT NULL
        """
        return [id_ for (id_,) in self._db.execute(query)]

    def drop_unused_aliases(self) -> None:
        """Drop each page that is neither a file's own URL nor a file's canonical or redirect."""
        unused = f"""
            SELECT id FROM tasks CROSS JOIN pages USING (id)
            WHERE NOT named AND outcome IN ('{Outcome.OK}', '{Outcome.MOVED}') AND url NOT IN (
                SELECT coalesce(redirect, json_extract(facts, '$.canonical'), '')
                FROM tasks CROSS JOIN pages USING (id) WHERE named)
        """
        ids = self._db.execute(unused).fetchall()
        for table in ("sightings", "pages"):
            self._db.executemany(f"DELETE FROM {table} WHERE id = ?", ids)
