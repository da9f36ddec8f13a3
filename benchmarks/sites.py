"""Crawls of the generated site, served by nginx and checked against its truth."""

import json
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import benchsite, nginx
from benchmarks.measure import (
    OFFLINE,
    PEERS,
    WORK,
    Cost,
    Row,
    crawl,
    fresh,
    last_release,
    measure,
    medians,
)
from exporters.read.any_sitemap import read_sitemap
from pipelines.model.video import Entry

PAGES = 3000
FAST = ("--concurrency", 16, *OFFLINE)
# Nothing was tuned on these.
SEEDS = (41, 42, 43)


def site(pages: int = PAGES, seed: int = 1, kilobytes: int = 100) -> Path:
    folder = WORK / f"site-{pages}-{seed}-{kilobytes}"
    if not (folder / "truth.json").exists():
        benchsite.generate(fresh(folder.name), pages, seed, mean_kb=kilobytes)
    return folder


def check_against_truth(folder: Path, sitemap: Path) -> None:
    truth = json.loads((folder / "truth.json").read_bytes())
    wanted = {
        truth["origin"] + path: [(video["url"], video["title"]) for video in videos]
        for path, videos in truth["pages"].items()
        if videos
    }
    with sitemap.open("rb") as stream:
        found = {
            entry.loc: [(v.content_loc or v.player_loc, v.title) for v in entry.videos]
            for entry in read_sitemap(stream)
            if isinstance(entry, Entry)
        }
    if found != wanted:
        raise SystemExit(f"{sitemap} does not list exactly the videos of {folder}")


def checked_crawl(folder: Path, target: object, *flags: object) -> Cost:
    run = fresh("run")
    cost = crawl(target, run, *flags)
    check_against_truth(folder, run / "crawl/video-sitemap.xml")
    return cost


def stock_crawl(url: str) -> Cost:
    return measure(sys.executable, PEERS / "stock_spider.py", url, "stock.jsonl")


def first_crawl() -> Iterator[Row]:
    runs = []
    for seed in SEEDS:
        folder = site(PAGES, seed)
        with nginx.serve(folder) as url:
            stock = stock_crawl(url)
            before, ours = medians(
                lambda url=url: crawl(url, fresh("run"), *FAST, program=last_release()),
                partial(checked_crawl, folder, url, *FAST),
            )
        runs.append((stock.wall / ours.wall, ours.cpu / before.cpu, ours, stock))
    ratios = sorted(run[0] for run in runs)
    ratio, _, ours, stock = sorted(runs, key=lambda run: run[0])[1]
    yield Row(
        f"First crawl, {PAGES:,} pages of 100 KB",
        f"{ratio:.1f}x the stock spider ({ours.wall:.1f} s against {stock.wall:.0f} s); "
        f"the other seeds {ratios[0]:.1f}x and {ratios[2]:.1f}x",
        "12x",
        ratio >= 12,
    )
    cpu = median(run[1] for run in runs)
    yield Row("CPU in that crawl, all processes", f"{cpu:.2f}x the last release", "1x", cpu <= 1)
    megabytes = max(run[2].megabytes for run in runs)
    yield Row("Memory of its main process", f"{megabytes:.0f} MB", "150 MB", megabytes <= 150)


def page_sizes() -> Iterator[Row]:
    for kilobytes in (30, 300):
        folder = site(PAGES, SEEDS[0], kilobytes)
        with nginx.serve(folder) as url:
            stock, [ours] = stock_crawl(url), medians(partial(checked_crawl, folder, url, *FAST))
        yield Row(
            f"First crawl, {PAGES:,} pages of {kilobytes} KB",
            f"{stock.wall / ours.wall:.1f}x the stock spider "
            f"({ours.wall:.1f} s against {stock.wall:.0f} s)",
        )


def peers() -> Iterator[Row]:
    folder = site()
    with nginx.serve(folder) as url:
        yield from _peers(folder, url, medians(partial(checked_crawl, folder, url, *FAST))[0])


def _peers(folder: Path, url: str, ours: Cost) -> Iterator[Row]:
    def speed(cost: Cost) -> str:
        return f"{PAGES / cost.wall:.0f} pages/s, {cost.cpu / PAGES * 1000:.2f} CPU ms a page"

    yield Row("That site: vidmap", speed(ours))
    for name, run in _installed_peers(url).items():
        log = folder / "run/access.log"
        log.write_bytes(b"")
        cost = run() if name == "Crawlee" else medians(run)[0]
        if len(set(log.read_bytes().splitlines())) < PAGES:
            raise SystemExit(f"{name} did not fetch the whole site")
        goal = ("vidmap uses no more CPU", ours.cpu <= cost.cpu) if name == "spider-rs" else ()
        yield Row(f"That site: {name}, links only", speed(cost), *goal)


def _installed_peers(url: str) -> dict[str, Callable[[], Cost]]:
    peers: dict[str, Callable[[], Cost]] = {}
    if (python := WORK / "crawlee/bin/python").exists():
        peers["Crawlee"] = lambda: measure(python, PEERS / "crawlee_crawl.py", url)
    if (WORK / "node_modules/@spider-rs").exists():
        peers["spider-rs"] = lambda: node("spider_rs.js", url)
    if shutil.which("wget"):
        wget = ("wget", "-q", "-r", "-l", "inf", "--spider", "--follow-tags=a", "-P")
        peers["wget"] = lambda: measure(*wget, fresh("wget"), url, allowed=(0, 8))
    return peers


def node(script: str, *arguments: object) -> Cost:
    return measure(
        "node", PEERS / script, *arguments, env={"NODE_PATH": str(WORK / "node_modules")}
    )


def recrawl() -> Iterator[Row]:
    folder = site()
    with nginx.serve(folder) as url:
        checked_crawl(folder, url, *FAST)
        log = folder / "run/access.log"
        log.write_bytes(b"")
        ours, empty = medians(
            lambda: crawl(url, WORK / "run", *FAST),
            lambda: measure(sys.executable, PEERS / "empty_spider.py", folder),
            rounds=5,
        )
        bodies = sum(b"/ 200 " in line for line in log.read_bytes().splitlines())
    check_against_truth(folder, WORK / "run/crawl/video-sitemap.xml")
    ratio = ours.wall / empty.wall
    yield Row(
        "Unchanged recrawl",
        f"{ratio:.2f}x the time of an empty spider ({ours.wall:.1f} s); {bodies} page bodies",
        "1.3x; none",
        ratio <= 1.3 and not bodies,
    )


def audit() -> Iterator[Row]:
    folder = site()
    flags = ("--concurrency", 16, "--no-external")
    with nginx.serve(folder) as url:
        crawled, audited = medians(
            lambda: checked_crawl(folder, url, *flags),
            lambda: crawl(url, fresh("run"), *flags, command="audit"),
        )
    ratio = audited.wall / crawled.wall
    yield Row("`audit`, checks on", f"{ratio:.2f}x the time of the crawl", "1.3x", ratio <= 1.3)


def build_folder() -> Iterator[Row]:
    folder = site(1000)
    with nginx.serve(folder) as url:
        from_disk, served = medians(
            lambda: checked_crawl(folder, folder / "www", "--public-url", url, *FAST),
            lambda: checked_crawl(folder, url, *FAST),
        )
    yield Row(
        "Build folder, 1,000 pages",
        f"{from_disk.wall:.1f} s, against {served.wall:.1f} s for the same pages crawled",
        "faster",
        from_disk.wall < served.wall,
    )
