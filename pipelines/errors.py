"""Expected failures. Each message gives the cause and the next step, in a line or two."""

INTERRUPTED = 130


class VidmapError(Exception):
    exit_status = 3


class UsageError(VidmapError):
    """A wrong option, setting or input file."""

    exit_status = 2


class RunError(VidmapError):
    """The job could not run."""


class RefusedError(RunError):
    """The job ran, but publishing its result would do harm."""
