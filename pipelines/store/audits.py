"""What the last audit found, so that the next can say what was fixed and what is new."""

import sqlite3
from collections.abc import Iterable, Iterator


class Audits:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def findings(self) -> Iterator[str]:
        """Each as JSON."""
        return (finding for (finding,) in self._db.execute("SELECT finding FROM audit_findings"))

    def replace(self, findings: Iterable[str]) -> None:
        self._db.execute("DELETE FROM audit_findings")
        self._db.executemany("INSERT INTO audit_findings VALUES (?)", zip(findings))
