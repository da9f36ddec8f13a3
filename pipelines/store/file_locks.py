"""One run at a time. The system frees a lock when its process ends, however it ends."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from pipelines.errors import RunError


class LockHeldError(RunError):
    def __init__(self, subject: str, holder: str = "") -> None:
        named = f": {holder}" if holder else ""
        super().__init__(
            f"Another run is using {subject}{named}. Wait for it to finish, or stop it."
        )


@contextmanager
def hold(path: Path, holder: str, subject: str | None = None) -> Iterator[None]:
    """Hold the lock file `path`, or fail at once with the name of the run that does.

    `holder` describes this run, and `subject` what the lock protects.
    """
    lock = FileLock(path, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise LockHeldError(subject or str(path.with_suffix("")), _holder_of(path)) from None
    except OSError as error:
        raise RunError(
            f"Cannot create {path}: {error.strerror}. Check the folder and its permissions."
        ) from error
    try:
        started = datetime.now().astimezone().isoformat(" ", "seconds")
        # The note only improves the message. The lock holds without it.
        with suppress(OSError):
            path.write_text(f"{holder} (pid {os.getpid()}, started {started})", "utf-8")
        yield
    finally:
        lock.release()


def hold_name(name: str, holder: str) -> AbstractContextManager[None]:
    """Lock something that has no room for a lock file, against this user's other runs."""
    user = os.getuid() if sys.platform != "win32" else ""
    digest = hashlib.sha256(os.fsencode(f"{user} {name}")).hexdigest()[:16]
    try:
        folder = tempfile.gettempdir()
    except OSError as error:
        raise RunError(
            "Cannot write to any temporary folder. Free some disk space, or set TMPDIR."
        ) from error
    return hold(Path(folder, f"vidmap-{digest}.lock"), holder, name)


@contextmanager
def hold_folder(folder: Path, holder: str) -> Iterator[None]:
    """Lock a folder without putting a file in it."""
    name = str(folder.resolve())
    with hold_name(name, holder):
        if sys.platform == "win32":
            yield
            return
        import fcntl

        # Another user, a container or a systemd unit has another temporary folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise LockHeldError(name) from None
            except OSError:
                pass  # Some network file systems cannot lock a folder.
            yield
        finally:
            os.close(descriptor)


def _holder_of(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace").strip()
    except OSError:
        return ""
