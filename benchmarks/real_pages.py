"""A build folder made of the corpus of real pages, several times over."""

import gzip
import os
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import HERE, OFFLINE, WORK, Cost, Row, crawl, fresh, last_release, medians

CORPUS = HERE.parent.parent / "shared/corpus/pages"
COPIES = 8
FLAGS = ("--public-url", "https://example.com", *OFFLINE)


def folder_of_real_pages(copies: int = COPIES) -> Path:
    """Each copy differs from the others, and is its own canonical."""
    folder = fresh(f"real-{copies}")
    for source in sorted(CORPUS.glob("*.html.gz")):
        html = re.sub(rb"(?i)rel=[\"']?canonical", b"rel=x", gzip.decompress(source.read_bytes()))
        for copy in range(copies):
            page = folder / f"copy-{copy}" / source.stem
            page.parent.mkdir(exist_ok=True)
            page.write_bytes(
                html.replace(b"</title>", b" %d</title>" % copy) + b"<!-- %d -->" % copy
            )
    return folder


def real_pages() -> Iterator[Row]:
    if not CORPUS.is_dir():
        return
    folder = folder_of_real_pages()
    pages = list(folder.rglob("*.html"))

    def unchanged() -> Cost:
        for page in pages:
            os.utime(page)
        return crawl(folder, WORK / "run", *FLAGS)

    before, two_workers, ours, again = medians(
        lambda: crawl(folder, fresh("run"), *FLAGS, program=last_release()),
        lambda: crawl(folder, fresh("run"), *FLAGS, "--workers", 2),
        lambda: crawl(folder, fresh("run"), *FLAGS),
        unchanged,
    )
    yield Row(
        f"Build folder, {len(pages):,} real pages",
        f"{ours.wall:.1f} s, {ours.wall / before.wall:.2f}x the time of the last release "
        f"({before.wall:.1f} s); {ours.cpu / before.cpu:.2f}x its CPU",
    )
    yield Row(
        "The same, rebuilt without a change",
        f"{again.wall:.1f} s, {again.wall / ours.wall:.2f}x the first run",
        "0.33x",
        again.wall <= ours.wall / 3,
    )
    yield Row("The same, with `--workers 2`", f"{two_workers.wall / ours.wall:.2f}x the default")


def cluster() -> Iterator[Row]:
    """A Dask cluster on this same machine, which shows only what handing pages over costs."""
    if not CORPUS.is_dir():
        return
    from distributed import LocalCluster

    folder = folder_of_real_pages()
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as dask:
        alone, shared = medians(
            lambda: crawl(folder, fresh("run"), *FLAGS),
            lambda: crawl(folder, fresh("run"), *FLAGS, "--cluster", dask.scheduler_address),
        )
    yield Row(
        "That folder, with `--cluster` on the same cores",
        f"{shared.wall / alone.wall:.2f}x the default",
    )
