"""Give one name to a video that different pages know by different keys."""

import sqlite3


class Identities:
    """Adds the SQL function `identity(key)` to a scratch database."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.execute("CREATE TABLE identities (key PRIMARY KEY, video) WITHOUT ROWID")
        db.execute("CREATE INDEX identities_by_video ON identities (video)")
        db.create_function("identity", 1, self._name_of)

    def add(self, keys: list[str]) -> None:
        """Record that these keys belong to one video."""
        if len(keys) > 1:
            name, *others = sorted(set(map(self._name_of, keys)))
            query = "UPDATE identities SET video = ? WHERE video = ?"
            self._db.executemany(query, ((name, other) for other in others))
            rows = ((key, name) for key in keys)
            self._db.executemany("INSERT OR IGNORE INTO identities VALUES (?, ?)", rows)

    def _name_of(self, key: str) -> str:
        row = self._db.execute("SELECT video FROM identities WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row else key
