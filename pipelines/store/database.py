"""Opening the state file, and refusing one that is not ours."""

import sqlite3
from pathlib import Path

from pipelines.errors import RunError
from pipelines.store.schema import APPLICATION_ID, MIGRATIONS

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
            PRAGMA cache_size = -24000;
            PRAGMA wal_autocheckpoint = 4000;
            """
        )
    except BaseException:
        db.close()
        raise
    return db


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
