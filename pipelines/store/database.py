"""Open a state file or a temporary database, migrate it, and deal with a foreign or damaged one."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pipelines.errors import RunError
from pipelines.store.schema import APPLICATION_ID, MIGRATIONS

_DISK_CODES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_PERM,
)

logger = logging.getLogger(__name__)
# For RETURNING, and for ON CONFLICT without a target.
MIN_SQLITE = (3, 35)
_MAGIC = b"SQLite format 3\0"
_HEADER_BYTES = 100
_APPLICATION_ID_BYTES = slice(68, 72)
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_FILE_SUFFIXES = ("", "-wal", "-shm")


def scratch_database() -> sqlite3.Connection:
    """Open a database that spills to a temporary file, which SQLite deletes itself."""
    return sqlite3.connect("", check_same_thread=False)


@contextmanager
def reporting_scratch_errors(task: str, outcome: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        if isinstance(error, sqlite3.Error) and not is_disk_failure(error):
            raise
        cause = getattr(error, "strerror", None) or error
        raise RunError(
            f"Cannot {task}: {cause}. {outcome}"
            " Free some disk space, or set TMPDIR to a folder that has more."
        ) from error


def is_disk_failure(error: sqlite3.Error) -> bool:
    return primary_code(error) in _DISK_CODES


def primary_code(error: sqlite3.Error) -> int:
    """Give SQLite's primary result code, or 0 for an error that Python's own module raised."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def connect(path: Path | None, as_copy: bool = False) -> sqlite3.Connection:
    """Open a state file or, with no path or `as_copy`, a temporary one that SQLite deletes."""
    if sqlite3.sqlite_version_info < MIN_SQLITE:
        raise RunError(
            f"vidmap needs SQLite {'.'.join(map(str, MIN_SQLITE))} or later, and this Python has"
            f" {sqlite3.sqlite_version}. Update SQLite, or use a newer build of Python."
        )
    if path and (header := _header_of(path)) and not _is_ours(header):
        raise RunError(f"{path} is not a vidmap state file. Name another file with --state.")
    # One thread at a time uses it, but not always the one that opened it.
    db = sqlite3.connect("" if as_copy else path or "", check_same_thread=False)
    try:
        if as_copy and path and path.exists():
            with closing(sqlite3.connect(path)) as original:
                original.backup(db)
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


def is_damaged(path: Path, is_own_name: bool) -> bool:
    """A file at a path that the user chose does not count if it may be another program's."""
    header = _header_of(path)
    return bool(header and (is_own_name or _is_ours(header)) and not _is_sound(path))


def set_aside(path: Path) -> None:
    """Rename a damaged state file to NAME.damaged, so that the run can start a new one."""
    aside = path.with_name(f"{path.name}.damaged")
    delete_database(aside)
    for suffix in _FILE_SUFFIXES:
        if (file := Path(f"{path}{suffix}")).exists():
            file.rename(f"{aside}{suffix}")
    logger.warning("%s is damaged. It is now %s, and this run starts a new one.", path, aside.name)


def delete_database(path: Path) -> None:
    for suffix in _FILE_SUFFIXES:
        Path(f"{path}{suffix}").unlink(missing_ok=True)


@contextmanager
def reporting_state_errors(path: Path) -> Iterator[None]:
    """Turn the SQLite errors that a user can mend into messages. Others are faults of vidmap."""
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
        if primary_code(error) in _DAMAGE_CODES:
            raise RunError(
                f"{path} is damaged: {error}. The next crawl sets it aside and starts a new one."
            ) from error
        raise


def _header_of(path: Path) -> bytes:
    # SQLite itself may write to a database that it merely opens, so read the header directly.
    if not path.exists():
        return b""
    with path.open("rb") as file:
        return file.read(_HEADER_BYTES)


def _is_ours(header: bytes) -> bool:
    """A header that is cut short, or that a crash filled with zeros, is no other program's."""
    if len(header) < _HEADER_BYTES:
        return _MAGIC.startswith(header[: len(_MAGIC)])
    return not any(header) or int.from_bytes(header[_APPLICATION_ID_BYTES]) == APPLICATION_ID


def _is_sound(path: Path) -> bool:
    if path.stat().st_size < _HEADER_BYTES:
        return False
    try:
        with closing(sqlite3.connect(path)) as db:
            return bool(db.execute("PRAGMA quick_check(1)").fetchone() == ("ok",))
    except UnicodeDecodeError:
        # SQLite's message quoted the damaged part of the schema.
        return False
    except sqlite3.Error as error:
        if primary_code(error) in (*_DAMAGE_CODES, sqlite3.SQLITE_ERROR):
            return False
        raise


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
