"""Opening the state file, refusing one that is not ours, and saying why one fails."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pipelines.errors import RunError
from pipelines.store.schema import APPLICATION_ID, MIGRATIONS
from pipelines.store.scratch import is_disk_failure, primary_code

_APPLICATION_ID_BYTES = slice(68, 72)


def connect(path: Path | None) -> sqlite3.Connection:
    if path:
        _refuse_foreign(path)
    # One thread at a time uses it, but not always the one that opened it.
    db = sqlite3.connect(path or ":memory:", check_same_thread=False)
    try:
        _migrate(db, path)
        db.executescript(
            """
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            PRAGMA foreign_keys = ON;
            PRAGMA cache_size = -80000;
            PRAGMA wal_autocheckpoint = 4000;
            """
        )
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def reporting_state_errors(path: Path) -> Iterator[None]:
    """An error that the user cannot mend is a fault of vidmap's, and passes as it is."""
    try:
        yield
    except sqlite3.Error as error:
        if is_disk_failure(error):
            raise RunError(
                f"Cannot save to {path}: {error}. "
                "Check the free disk space and permissions; the same command then resumes."
            ) from error
        if primary_code(error) == sqlite3.SQLITE_BUSY:
            raise RunError(
                f"Another program has locked {path}. Close it, and run again."
            ) from error
        if primary_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise RunError(f"{path} is damaged: {error}. Delete it, and crawl again.") from error
        raise


def _refuse_foreign(path: Path) -> None:
    # SQLite itself may write to a database that it merely opens, so read the header directly.
    if not path.exists():
        return
    with path.open("rb") as file:
        header = file.read(100)
    if header and int.from_bytes(header[_APPLICATION_ID_BYTES]) != APPLICATION_ID:
        raise RunError(f"{path} is not a vidmap state file. Name another file with --state.")


def _migrate(db: sqlite3.Connection, path: Path | None) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise RunError(
            f"{path} was written by a newer vidmap (state format {version}). "
            "Upgrade vidmap, or name another file with --state."
        )
    for number, migration in enumerate(MIGRATIONS[version:], version + 1):
        db.executescript(
            f"""
            BEGIN;
            PRAGMA application_id = {APPLICATION_ID};
            PRAGMA user_version = {number};
            {migration}
            COMMIT;
            """
        )
