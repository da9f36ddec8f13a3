"""A site's whole state: the main file, and a file beside it for each further store of pages.

A store is named by a hash of the settings that change what a crawl sees. The main file holds one
store, and all that is known about published files and earlier audits.
"""

import time
from contextlib import ExitStack, closing
from pathlib import Path

from pipelines.model.file_records import Setup
from pipelines.store import Store
from pipelines.store.codec import decode_with_paths, encode, encode_with_paths
from pipelines.store.database import delete_database, is_damaged, reporting_state_errors, set_aside
from pipelines.store.stored_files import KEPT_IF_USED_ONCE, FileRecords

_LAST_AUDIT = "audit-setup"
_OLD_TABLES = (
    "old_destinations",
    "old_entries",
    "old_findings",
    "old_audit_videos",
    "old_audit_pages",
)


class SiteState:
    def __init__(
        self, path: Path, opened: ExitStack, heals: bool, is_default: bool, as_copy: bool
    ) -> None:
        self.path = path
        self._opened = opened
        self._heals = heals
        self._as_copy = as_copy
        self.main = self._open(path, is_default)
        self._stores = {"": self.main}
        self.files = FileRecords(self.main.db)

    def is_half_migrated(self) -> bool:
        """Whether it still has the tables of an older format, which only settings can convert."""
        query = "SELECT 1 FROM sqlite_master WHERE name = 'old_destinations'"
        return bool(self.main.db.execute(query).fetchone())

    def drop_old_tables(self) -> None:
        for table in _OLD_TABLES:
            self.main.db.execute(f"DROP TABLE {table}")

    def saved_store(self, hash_: str) -> Store | None:
        if (suffix := self._suffixes().get(hash_)) is None:
            return None
        return self.store_at(suffix) if not suffix or self._path_of(suffix).exists() else None

    def store_for(self, hash_: str) -> Store:
        """Open the store that a run is to fill. Call `note_use` before saving in it."""
        return self.store_at(self._suffix_for(hash_))

    def note_use(self, hash_: str, suffix: str | None = None) -> None:
        row = hash_, self._suffix_for(hash_) if suffix is None else suffix, int(time.time())
        self.main.db.execute("REPLACE INTO stores VALUES (?, ?, ?)", row)

    def store_at(self, suffix: str) -> Store:
        if suffix not in self._stores:
            self._stores[suffix] = self._open(self._path_of(suffix))
        return self._stores[suffix]

    def last_audit(self) -> Setup | None:
        row = self.main.db.execute(
            "SELECT value FROM meta WHERE key = ?", (_LAST_AUDIT,)
        ).fetchone()
        return decode_with_paths(row[0], Setup) if row else None

    def note_audit(self, setup: Setup) -> None:
        self.main.db.execute(
            "REPLACE INTO meta VALUES (?, ?)", (_LAST_AUDIT, encode_with_paths(setup))
        )

    def tidy(self) -> None:
        """Delete the stores that no file in use was crawled from, and that lie idle."""
        setups = [self.last_audit(), *(each.crawl for each in self.files.retire_unused())]
        in_use = encode([setup.store for setup in setups if setup])
        query = """
            DELETE FROM stores WHERE used_at < ? AND hash NOT IN (SELECT value FROM json_each(?))
            RETURNING suffix
        """
        idle = self.main.db.execute(query, (time.time() - KEPT_IF_USED_ONCE, in_use)).fetchall()
        for (suffix,) in idle:
            if not suffix:
                self.main.forget_pages()
                self.main.forget("site")
            elif not self._as_copy:
                delete_database(self._path_of(suffix))

    def _suffixes(self) -> dict[str, str]:
        return dict(self.main.db.execute("SELECT hash, suffix FROM stores"))

    def _suffix_for(self, hash_: str) -> str:
        """The main file takes the first store, and the next one after that has been deleted."""
        suffixes = self._suffixes()
        return suffixes.get(hash_, f".view-{hash_}" if "" in suffixes.values() else "")

    def _path_of(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)

    def _open(self, path: Path, is_own_name: bool = True) -> Store:
        self._opened.enter_context(reporting_state_errors(path))
        if self._heals and is_damaged(path, is_own_name):
            if self._as_copy:
                return self._opened.enter_context(closing(Store.open(None)))
            set_aside(path)
        return self._opened.enter_context(closing(Store.open(path, self._as_copy)))
