"""Questions about the stored pages of a build folder, where each file's page is `named`."""

import sqlite3

from pipelines.model.page import Outcome
from pipelines.model.tasks import Kind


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
