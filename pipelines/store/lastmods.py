"""The queued pages whose sitemap `lastmod` has not moved, and what runs have shown of the dates."""

import sqlite3
import time

from pipelines.model.tasks import PAGES, Dates
from pipelines.store.runs import Runs
from pipelines.store.tasks import Band
from pipelines.values.durations import DAY

_RECENT_RUNS = "SELECT id FROM runs WHERE started_at >= :since"
# Queued, dated as at the last visit, and read without error in a recent run.
_UNCHANGED = f"""
    lane = '{PAGES}' AND due >= {Band.WITH_VIDEO} AND named = :run AND lastmod NOT NULL
    AND tried IN ({_RECENT_RUNS})
    AND (SELECT recipe = :key AND doubt IS NULL FROM pages WHERE id = tasks.id)
"""


class Lastmods:
    def __init__(self, db: sqlite3.Connection, runs: Runs, extraction_key: str, days: int) -> None:
        """Visits and runs count for `days`."""
        self._db = db
        since = time.time() - days * DAY
        self._values = {"run": runs.current, "key": extraction_key, "since": since}

    def count_unchanged(self) -> int:
        query = f"SELECT count(*) FROM tasks WHERE {_UNCHANGED}"
        return int(self._db.execute(query, self._values).fetchone()[0])

    def skip_unchanged(self, sample: int) -> None:
        """Take the unchanged pages out of the queue, apart from `sample` of them.

        Pages with videos and pages without take turns in the sample. The longest unvisited go
        first, and a hash spreads the choice over the site.
        """
        self._db.execute(
            f"""
            UPDATE tasks SET due = NULL WHERE id IN (
                SELECT id FROM tasks WHERE {_UNCHANGED}
                ORDER BY row_number() OVER (
                    PARTITION BY due < {Band.OTHER} ORDER BY due, id * 40503 % 65536)
                LIMIT -1 OFFSET :sample)
            """,
            self._values | {"sample": sample},
        )

    def were_false(self) -> bool:
        query = f"SELECT 1 FROM runs WHERE id IN ({_RECENT_RUNS}) AND lastmod = '{Dates.FALSE}'"
        return bool(self._db.execute(query, self._values).fetchone())

    def record(self, dates: Dates, skipped: int = 0) -> None:
        query = "UPDATE runs SET lastmod = :dates, skipped = nullif(:skipped, 0) WHERE id = :run"
        self._db.execute(query, self._values | {"dates": dates.value, "skipped": skipped})
