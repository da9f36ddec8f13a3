"""Worker processes on this machine. loky starts them without importing the caller's script."""

import asyncio
import ctypes
import gc
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from multiprocessing import current_process, get_context, parent_process
from typing import Any, TypeVar

import loky

from crawler.workers.forking import may_fork, release_inherited_files
from crawler.workers.pool import WorkerLost
from pipelines.errors import RunError

T = TypeVar("T")

# The main process cannot feed more than these.
_MOST_BY_DEFAULT = 8
_SECONDS_TO_START = 60
_PR_SET_PDEATHSIG = 1


class LocalPool:
    def __init__(self, wanted: int | None) -> None:
        # More workers than cores would only slow each other down.
        cores: int = loky.cpu_count()
        self.size = min(wanted, cores) if wanted else min(cores - 1, _MOST_BY_DEFAULT)
        if current_process().daemon:
            # A worker of the caller's own pool may have no children.
            self.size = 0
        self._executor: Any = None

    async def start(self) -> None:
        await self.close()
        try:
            self._executor = loky.ProcessPoolExecutor(
                self.size,
                context=get_context("fork") if may_fork() else None,
                initializer=_set_up_worker,
                initargs=(os.getpid(),),
                # The current folder may be a site's, and must not be searched for modules.
                env={"PYTHONSAFEPATH": "1"},
            )
            await asyncio.wait_for(self.call(os.getpid), _SECONDS_TO_START)
        except (OSError, NotImplementedError, WorkerLost) as error:
            raise RunError(f"Cannot start worker processes: {error!r}.") from error

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            # Shielded, because loky cannot shut down with a cancelled call in its queue.
            called = asyncio.wrap_future(self._executor.submit(function, *arguments))
            called.add_done_callback(lambda done: done.cancelled() or done.exception())
            result: T = await asyncio.shield(called)
        except (BrokenExecutor, loky.process_executor.ShutdownExecutorError) as error:
            raise WorkerLost from error
        return result

    async def close(self) -> None:
        if self._executor:
            await asyncio.to_thread(self._executor.shutdown, kill_workers=True)


def _set_up_worker(parent_id: int) -> None:
    # A terminal sends Ctrl-C to the workers too, but the main process must be the one to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _end_with_parent(parent_id)
    if may_fork():
        release_inherited_files()
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    import crawler.workers.pool  # noqa: F401

    gc.freeze()
    gc.set_threshold(20_000)


def _end_with_parent(parent_id: int) -> None:
    """Even if the parent is killed, and cannot say so."""
    if sys.platform == "linux":
        # The kernel's signal also ends a worker that is stuck in a parser.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent_id:
            os._exit(1)
    else:
        threading.Thread(target=_exit_after_parent, args=(parent_id,), daemon=True).start()


def _exit_after_parent(parent_id: int) -> None:
    if sys.platform == "win32" and (parent := parent_process()):
        parent.join()
    else:
        while os.getppid() == parent_id:
            time.sleep(0.5)
    os._exit(1)
