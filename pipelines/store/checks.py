"""Results of robots.txt fetches, oEmbed lookups and URL checks, one per distinct URL."""

import sqlite3
import time

from pipelines.model.checks import Check, CheckRequest, State
from pipelines.model.tasks import Kind
from pipelines.store.codec import decode, encode
from pipelines.store.runs import Runs
from pipelines.store.tasks import Tasks, lane_of

_IS_CHECK = f"kind >= {Kind.ROBOTS}"


class Checks:
    def __init__(self, db: sqlite3.Connection, tasks: Tasks, runs: Runs) -> None:
        self._db = db
        self._tasks = tasks
        self._runs = runs

    def get(self, kind: Kind, url: str) -> Check | None:
        row = self._db.execute(
            "SELECT result FROM tasks JOIN checks USING (id) WHERE url = ? AND kind = ?",
            (url, int(kind)),
        ).fetchone()
        return decode(row[0], Check) if row else None

    def put(self, kind: Kind, url: str, check: Check, good_for: float = 0) -> None:
        """An unknown result never replaces a definite one."""
        if check.state is State.UNKNOWN:
            earlier = self.get(kind, url)
            if earlier and earlier.state is not State.UNKNOWN:
                return
        self._db.execute(
            "REPLACE INTO checks VALUES (?, ?, ?)",
            (self._tasks.id_of(kind, url), encode(check), int(time.time() + good_for)),
        )

    def want(self, want: CheckRequest) -> bool:
        """Queue a check unless it is done or still good. Tells whether it awaits an answer."""
        lane = lane_of(want.kind, want.url)
        (due,) = self._db.execute(
            """
            INSERT INTO tasks (url, kind, lane, due, named, referer) VALUES (?1, ?2, ?3, 0, ?4, ?5)
            ON CONFLICT DO UPDATE SET named = ?4, due = coalesce(due, iif(
                tried = ?4 OR id IN (SELECT id FROM checks WHERE id = tasks.id AND good_until > ?6),
                NULL, tried))
            RETURNING due
            """,
            (want.url, int(want.kind), lane, self._runs.current, want.referer, time.time()),
        ).fetchall()[0]
        if due is not None:
            self._tasks.waiting.add(lane)
        return due is not None

    def expire_all(self) -> None:
        self._db.execute("UPDATE checks SET good_until = 0")

    def queue_expired(self) -> None:
        self._db.execute(
            f"""
            UPDATE tasks SET due = tried WHERE {_IS_CHECK}
            AND NOT EXISTS (SELECT 1 FROM checks WHERE id = tasks.id AND good_until > ?)
            """,
            (time.time(),),
        )

    def prune(self) -> None:
        """Forget the checks that no video wanted in this run."""
        query = f"DELETE FROM tasks WHERE {_IS_CHECK} AND named < ?"
        self._db.execute(query, (self._runs.current,))
