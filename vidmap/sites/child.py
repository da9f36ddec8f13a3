"""One site's process. It reads its job from standard input, and answers on standard output.

It sends its `Progress` every second, and then its `Outcome`. When its input closes, because the
parent wants it to stop or has died, it stops as it would for Ctrl-C.
"""

import _thread
import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from contextlib import suppress
from dataclasses import replace
from typing import IO

from crawler.config.options import Options
from crawler.run.progress import Progress
from crawler.run.site_crawl import Crawl
from crawler.run.wording import alarm_lines, exit_status
from pipelines.errors import INTERRUPTED, InternalError, VidmapError, as_vidmap_errors
from vidmap.commands import auditing, crawling, exporting, past_runs
from vidmap.commands.process_setup import set_up_collector, set_up_logging
from vidmap.sites.outcomes import Outcome

_SECONDS_BETWEEN_MESSAGES = 1


class _Reporter:
    """Sends the progress from a thread, since only a crawl's fetching calls an observer."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe
        self._progress = Progress()
        self._has_ended = threading.Event()
        self._thread = threading.Thread(target=self._keep_reporting, daemon=True)
        self._thread.start()

    def observe(self, crawl: Crawl) -> None:
        self._progress = replace(crawl.progress)

    def end(self, outcome: Outcome) -> None:
        self._has_ended.set()
        self._thread.join()
        self._send(outcome)

    def _keep_reporting(self) -> None:
        while not self._has_ended.wait(_SECONDS_BETWEEN_MESSAGES):
            self._send(self._progress)

    def _send(self, message: Progress | Outcome) -> None:
        with suppress(OSError):
            self._pipe.write(pickle.dumps(message))
            self._pipe.flush()


def main() -> None:
    set_up_collector()
    gc.freeze()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    reporter = _Reporter(os.fdopen(os.dup(1), "wb"))
    # What a component of the user's prints must not end up among the messages.
    os.dup2(2, 1)
    command, options = pickle.load(sys.stdin.buffer)
    try:
        threading.Thread(target=_stop_with_input, daemon=True).start()
        outcome = _run(command, options, reporter)
    except KeyboardInterrupt:
        outcome = Outcome(INTERRUPTED, error="It was interrupted. The next run resumes it.")
    except VidmapError as error:
        if isinstance(error, InternalError):
            traceback.print_exception(error.__cause__)
        outcome = Outcome(error.exit_status, error.report, str(error))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    reporter.end(outcome)


def _stop_with_input() -> None:
    os.read(0, 1)
    _thread.interrupt_main()


@as_vidmap_errors()
def _run(command: str, options: Options, reporter: _Reporter) -> Outcome:
    set_up_logging(options.verbose)
    if command == "history":
        return Outcome(0, past_runs.run(options))
    if command == "submit":
        from vidmap.commands import submitting

        return Outcome(0, submitting.run(options))
    result: object
    if command == "audit":
        # `file_of` holds the session, with its credentials. The parent has no use for it.
        result = audit = auditing.run(options, reporter.observe)._replace(file_of=str)
        counts, alarms = audit.written.summary.counts, audit.written.alarms
        fail_on: str | None = auditing.fail_on(options)
    else:
        is_crawl = command == "crawl"
        report = crawling.run(options, reporter.observe) if is_crawl else exporting.run(options)
        result, counts, alarms, fail_on = report, report.counts, report.new, options.fail_on
    lines = list(alarm_lines(alarms)) if fail_on == "new" else []
    return Outcome(exit_status(counts, fail_on, alarms), result, alarms=lines)


if __name__ == "__main__":
    main()
