"""Start one site's process, follow it, and end it if it hangs."""

import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from crawler.config.options import Options
from crawler.run.progress import Progress
from pipelines.errors import RunError
from vidmap.sites.outcomes import Outcome

# -P keeps the working folder, which may be a site's, off the import path.
_COMMAND = (sys.executable, "-P", "-m", "vidmap.sites.child")
# A process that sends nothing for this long, and for four timeouts, is frozen.
LONGEST_SILENCE = 60
# Judging a very large site, or asking Search Console, shows no progress for many minutes.
LONGEST_STALL = 3600
logger = logging.getLogger(__name__)


class SiteProcess:
    def __init__(self, name: str, command: str, options: Options) -> None:
        self.name = name
        self.progress = Progress()
        self._outcome: Outcome | None = None
        self._silent_for = self._stalled_for = 0.0
        self._most_silence = max(LONGEST_SILENCE, 4 * options.timeout)
        self._most_stall = LONGEST_STALL + 20 * max(options.timeout, 1 / (options.rate or 1))
        # The options hold all that the variables said. The others' are not for this process.
        variables = {key: text for key, text in os.environ.items() if not key.startswith("VIDMAP_")}
        self._process = subprocess.Popen(
            # The name is only there for `ps`.
            (*_COMMAND, name),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=variables | {"PYTHONPATH": os.pathsep.join(sys.path)},
            # Ctrl-C is for the parent, which then stops each site once.
            start_new_session=True,
        )
        self._readers = (
            threading.Thread(target=self._converse, args=(command, options), daemon=True),
            threading.Thread(target=self._relay_log, daemon=True),
        )
        for reader in self._readers:
            reader.start()

    def poll(self, seconds_passed: float) -> Outcome | None:
        """Give the outcome if the process has ended, or has hung and is ended now."""
        self._silent_for += seconds_passed
        self._stalled_for += seconds_passed
        if (status := self._process.poll()) is not None:
            how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
            failure = f"Its process {how}."
        elif self._silent_for > self._most_silence or self._stalled_for > self._most_stall:
            failure = f"It made no progress for {self._stalled_for:,.0f} seconds, and was stopped."
        else:
            return None
        self.kill()
        error = f"{failure} The next run resumes it."
        return self._outcome or Outcome(RunError.exit_status, error=error)

    def interrupt(self) -> None:
        """Ask it to stop as it would for Ctrl-C."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def wait(self, seconds: float) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)

    def kill(self) -> None:
        """End it, together with any workers that it has left."""
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._process.wait()
        self.interrupt()
        for reader in self._readers:
            # A browser in a group of its own may hold a pipe open for longer.
            reader.join(5)

    def _converse(self, command: str, options: Options) -> None:
        job, messages = self._process.stdin, self._process.stdout
        assert job and messages
        with messages, suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
            # Through a pipe, since a command line or an environment would show the secrets.
            job.write(pickle.dumps((command, options)))
            job.flush()
            while isinstance(message := pickle.load(messages), Progress):
                self._silent_for = 0
                if message != self.progress:
                    self.progress, self._stalled_for = message, 0
            self._outcome = message

    def _relay_log(self) -> None:
        assert self._process.stderr
        with self._process.stderr as lines:
            for line in lines:
                logger.warning("%s: %s", self.name, line.decode(errors="replace").rstrip())
