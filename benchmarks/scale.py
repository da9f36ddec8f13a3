"""Slow sites and huge ones."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.endless_site import VIDEO_EVERY
from benchmarks.measure import HERE, OFFLINE, Cost, Row, crawl, fresh

FAST = ("--concurrency", 16, *OFFLINE)
MEMORY_LIMIT = 250


@contextmanager
def serve(pages: int, delay: float = 0, seeds: int = 0) -> Iterator[str]:
    command = [sys.executable, "-m", "benchmarks.endless_site", *map(str, (pages, delay, seeds))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=HERE.parent) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def _crawl_all(url: str, pages: int, run: Path, *flags: object) -> Cost:
    cost = crawl(url, run, *flags)
    videos = sum(file.read_bytes().count(b"<video:video>") for file in (run / "crawl").iterdir())
    if videos != pages // VIDEO_EVERY:
        raise SystemExit(f"{videos} videos were listed, not {pages // VIDEO_EVERY}")
    return cost


def slow_site() -> Iterator[Row]:
    pages, delay, concurrency = 3000, 0.1, 8
    with serve(pages, delay) as url:
        cost = _crawl_all(url, pages, fresh("slow"))
    requests = pages + 2 * pages // VIDEO_EVERY
    share = requests * delay / concurrency / cost.wall
    yield Row(
        "A site that answers in 100 ms, defaults",
        f"{share:.0%} of the rate that 8 requests in flight allow, start-up included",
        "90%",
        share >= 0.9,
    )


def million_pages() -> Iterator[Row]:
    costs = {}
    for pages in (10_000, 1_000_000):
        run = fresh("million")
        with serve(pages) as url:
            costs[pages] = cost = _crawl_all(url, pages, run, *FAST)
    small, large = (cost.cpu / pages * 1000 for pages, cost in costs.items())
    size = (run / "state.sqlite").stat().st_size / pages
    yield Row(
        "Memory, 1,000,000 pages",
        f"{cost.megabytes:.0f} MB",
        "250 MB",
        cost.megabytes <= MEMORY_LIMIT,
    )
    yield Row(
        "CPU time a page, 1,000,000 against 10,000",
        f"{large / small:.2f}x ({large:.2f} ms against {small:.2f} ms)",
        "1.5x",
        large / small <= 1.5,
    )
    yield Row(
        "State file, 130 links a page",
        f"{size:.0f} bytes a page, videos included",
        "1 KB",
        size <= 1024,
    )


def seeds() -> Iterator[Row]:
    with serve(2_000_000, seeds=2_000_000) as url:
        cost = crawl(url, fresh("seeds"), "--max-pages", 1000, *FAST)
    yield Row(
        "Memory, 2,000,000 sitemap seeds",
        f"{cost.megabytes:.0f} MB, in {cost.wall:.0f} s",
        "250 MB",
        cost.megabytes <= MEMORY_LIMIT,
    )


def trusted_lastmod() -> Iterator[Row]:
    pages, run = 30_000, fresh("trusted")
    with serve(pages, seeds=pages) as url:
        first = _crawl_all(url, pages, run, *FAST)
        again = _crawl_all(url, pages, run, "--trust-lastmod", *FAST)
    yield Row(
        "Unchanged recrawl with `--trust-lastmod`, 30,000 pages",
        f"{again.wall:.1f} s, against {first.wall:.0f} s for the first crawl",
    )
