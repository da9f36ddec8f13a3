"""A crawl's progress: a bar on a terminal, and plain lines elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from crawler.run.progress import Progress
from crawler.run.site_crawl import Crawl
from pipelines.urls import without_scheme
from vidmap.cli.terminal import say
from vidmap.commands.crawling import Observer

SECONDS_BETWEEN_LINES = 10


@contextmanager
def showing_progress() -> Iterator[Observer]:
    show: Observer | None = None

    def observe(crawl: Crawl) -> None:
        nonlocal show
        if not show:
            _announce(crawl)
            has_bar = sys.stderr and sys.stderr.isatty() and not crawl.session.options.verbose
            show = shown.enter_context(_bar()) if has_bar else _lines()
        show(crawl)

    with ExitStack() as shown:
        yield observe


def _announce(crawl: Crawl) -> None:
    scope, target = crawl.session.scope, crawl.session.target
    is_copy = target.path or scope.base != scope.site
    # The scheme of a bare host name is not known yet.
    name = without_scheme(str(target)) if target.bare else target
    say(f"Crawling a copy of {scope.site}" if is_copy else f"Crawling {name}", error=True)


def counts_of(progress: Progress) -> str:
    checks = f", {progress.checks:,} checks" if progress.checks else ""
    return (
        f"{progress.visited:,} pages, {max(0, progress.pending):,} to go, "
        f"{progress.video_pages:,} with video{checks}"
    )


def _lines() -> Observer:
    last = time.monotonic()

    def show(crawl: Crawl) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(f"{crawl.progress.stage}: {counts_of(crawl.progress)}", error=True)

    return show


@contextmanager
def _bar() -> Iterator[Observer]:
    from rich import progress as rich
    from rich.console import Console

    def show(crawl: Crawl) -> None:
        now = crawl.progress
        total = now.visited + max(1, now.pending)
        bar.update(
            task, description=now.stage, completed=now.visited, total=total, counts=counts_of(now)
        )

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
        yield show
