"""Running a crawl with a progress bar on a terminal, and plain lines elsewhere."""

import sys
import time

from crawler.run import reactor
from crawler.run.crawl import Crawl
from crawler.run.progress import Progress
from vidmap.cli.terminal import say

_SECONDS_BETWEEN_LINES = 10


def run_with_progress(crawl: Crawl) -> None:
    scope, target = crawl.session.scope, crawl.session.target
    is_copy = target.path or scope.base != scope.site
    say(f"Crawling a copy of {scope.site}" if is_copy else f"Crawling {target}", error=True)
    if sys.stderr and sys.stderr.isatty() and not crawl.session.options.verbose:
        _with_bar(crawl)
    else:
        _with_lines(crawl)


def _counts(progress: Progress) -> str:
    checks = f", {progress.checks:,} checks" if progress.checks else ""
    return (
        f"{progress.visited:,} pages, {max(0, progress.pending):,} to go, "
        f"{progress.video_pages:,} with video{checks}"
    )


def _with_lines(crawl: Crawl) -> None:
    last = time.monotonic()

    def tick() -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(f"{crawl.progress.stage}: {_counts(crawl.progress)}", error=True)

    reactor.run(crawl, tick)


def _with_bar(crawl: Crawl) -> None:
    from rich import progress as rich
    from rich.console import Console

    columns = (
        "{task.description}",
        rich.BarColumn(20),
        "{task.fields[counts]}",
        rich.TimeElapsedColumn(),
    )
    with rich.Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task("", total=None, counts="")

        def tick() -> None:
            now = crawl.progress
            total = now.visited + max(1, now.pending)
            bar.update(
                task, description=now.stage, completed=now.visited, total=total, counts=_counts(now)
            )

        reactor.run(crawl, tick)
