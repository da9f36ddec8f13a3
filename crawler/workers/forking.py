"""Start workers as copies of this process, which spares each of them half a second of imports.

That is safe only in a process that runs nothing but vidmap, and only on Linux.
"""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

_OPEN_FILES = Path("/proc/self/fd")
_is_allowed = False


def allow_forking() -> None:
    global _is_allowed
    _is_allowed = sys.platform == "linux" and _OPEN_FILES.is_dir()


def may_fork() -> bool:
    return _is_allowed


def release_inherited_files() -> None:
    """In a copy, let go of the crawl's connections, locks and state. The pool uses only pipes."""
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in [int(each.name) for each in _OPEN_FILES.iterdir()]:
        with suppress(OSError):
            # Its number stays taken, since the object that owns it may yet close it.
            if descriptor > 2 and not stat.S_ISFIFO(os.fstat(descriptor).st_mode):
                os.dup2(nothing, descriptor)
