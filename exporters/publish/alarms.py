"""Find which of a crawl's errors and warnings the last crawl to its destination did not have."""

from collections.abc import Callable
from contextlib import closing

from pipelines.rules import Finding
from pipelines.rules.history import Alarms, FindingHistory, is_alarming
from pipelines.store import Store
from pipelines.store.scratch import scratch_database


class CrawlAlarms:
    def __init__(self, store: Store, destination: str, excluded: Callable[[str], bool]) -> None:
        self._db = scratch_database()
        self._history = FindingHistory(store, destination, self._db, excluded)
        # A loss happens once, so it needs no history.
        self.losses: list[Finding] = []

    def add(self, finding: Finding) -> None:
        self._history.add(finding)

    def conclude(self, is_published: bool) -> Alarms:
        """A run that was refused has told of nothing, so its findings are still new next time."""
        with closing(self._db):
            if not is_published:
                return Alarms()
            changes = self._history.changes()
            alarms = Alarms.of(found for change, found in changes if is_alarming(change, found))
            named = {found.url for found in alarms.findings}
            alarms.add(loss for loss in self.losses if loss.url not in named)
            self._history.remember()
            return alarms
