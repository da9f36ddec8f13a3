"""Expected failures. Each message gives the cause and the next step, in a line or two."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

INTERRUPTED = 130


class VidmapError(Exception):
    """Any failure of a command. The Python API calls it `vidmap.Error`."""

    # The counts and findings of a run that finished but refused to publish.
    report: Any = None
    exit_status = 3


class UsageError(VidmapError):
    """A wrong option, setting or input file."""

    exit_status = 2


class RunError(VidmapError):
    """The job could not run."""


class RefusedError(RunError):
    """The job ran, but publishing its result would do harm."""


class InternalError(RunError):
    """A fault in vidmap, or in a Scrapy component of the user's. `__cause__` is the exception."""


@contextmanager
def as_vidmap_errors() -> Iterator[None]:
    """Turn any other exception into a `VidmapError`."""
    try:
        yield
    except VidmapError:
        raise
    except OSError as error:
        subject = f"{error.filename}: " if error.filename else ""
        advice = "Check the path, its permissions and the disk."
        raise RunError(f"{subject}{error.strerror or error}. {advice}") from error
    except Exception as error:
        raise InternalError(f"vidmap failed with {type(error).__name__}: {error}") from error
