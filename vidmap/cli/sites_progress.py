"""The progress of several sites: a live line for each on a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from crawler.config.sites import Sites
from crawler.run.progress import Progress
from vidmap.cli.progress_bar import SECONDS_BETWEEN_LINES, counts_of
from vidmap.cli.terminal import say
from vidmap.sites.fleet import Observer
from vidmap.sites.outcomes import Outcome


@contextmanager
def showing_sites(sites: Sites) -> Iterator[Observer]:
    width, last = max(map(len, sites.chosen)), time.monotonic()

    def text(running: dict[str, Progress], ended: dict[str, Outcome]) -> str:
        lines = (f"{name:<{width}}  {x.stage}: {counts_of(x)}" for name, x in running.items())
        return "\n".join((*lines, f"{len(ended):,} of {len(sites.chosen):,} done"))

    def log(running: dict[str, Progress], ended: dict[str, Outcome]) -> None:
        nonlocal last
        if running and time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(text(running, ended), error=True)

    if sites.shared.verbose or not (sys.stderr and sys.stderr.isatty()):
        yield log
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    with Live(console=Console(stderr=True), transient=True) as live:
        yield lambda running, ended: live.update(Text(text(running, ended), no_wrap=True))
