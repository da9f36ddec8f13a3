"""Temporary databases, which keep memory flat however large the site, and their errors."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from pipelines.errors import RunError

_DISK_CODES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_PERM,
)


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
