"""Writing, validating and starting up."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from benchmarks.measure import (
    OFFLINE,
    PEERS,
    VIDMAP,
    WORK,
    Cost,
    Row,
    crawl,
    fresh,
    last_release,
    measure,
    medians,
)
from benchmarks.sites import node, site
from benchmarks.write_videos import SITE, VIDEOS, entries
from pipelines.model.video import Video

LIBRARY = 20_000
_BARE_PARSE = """
import sys
from lxml import etree
for _, url in etree.iterparse(sys.argv[1], tag="{*}url"):
    url.clear()
    while url.getprevious() is not None:
        del url.getparent()[0]
"""


def _write(count: int = VIDEOS) -> Cost:
    script = PEERS.parent / "write_videos.py"
    return measure(sys.executable, script, fresh("written"), count)


def writing() -> Iterator[Row]:
    if (WORK / "node_modules/sitemap").exists():
        ours, theirs = medians(_write, lambda: node("sitemap_js.js", fresh("npm"), VIDEOS))
        ratio = theirs.wall / ours.wall
        measured = f"{ratio:.1f}x npm's `sitemap` ({ours.wall:.1f} s against {theirs.wall:.1f} s)"
        yield Row(f"Writing {VIDEOS:,} videos", measured, "2x", ratio >= 2)


def folder_of_galleries(videos: int) -> Path:
    """A build folder whose pages each declare ten videos."""
    folder = fresh("galleries")
    remaining = (entry.videos[0] for entry in entries(videos))
    for number in range(videos // 10):
        markup = json.dumps([_video_object(video) for video in islice(remaining, 10)])
        (folder / f"{number}.html").write_text(
            f'<title>Knots {number}</title><script type="application/ld+json">{markup}</script>'
        )
    return folder


def _video_object(video: Video) -> dict[str, object]:
    return {
        "@type": "VideoObject",
        "name": video.title,
        "description": video.description,
        "thumbnailUrl": video.thumbnail_loc,
        "contentUrl": video.content_loc,
        "duration": f"PT{video.duration}S",
        "uploadDate": video.publication_date,
    }


def library(videos: int = LIBRARY) -> Iterator[Row]:
    """What each command costs on a large library that has not changed."""
    folder, flags = folder_of_galleries(videos), ("--public-url", SITE, *OFFLINE)
    programs = {"before": last_release(), "ours": (VIDMAP,)}

    def run(name: str, command: str = "crawl", *more: object) -> Cost:
        return crawl(folder, WORK / name, *flags, *more, command=command, program=programs[name])

    def on_state(name: str, command: str = "export") -> Cost:
        places = "--state", WORK / name / "state.sqlite", "-o", WORK / name / "crawl"
        return measure(*programs[name], command, *places)

    for name in programs:
        fresh(name)
        run(name)
    before, night = medians(*(partial(run, name) for name in programs))
    yield _beside_release(
        f"CPU of an unchanged night, {videos:,} videos", night.cpu / before.cpu, 2
    )
    before, export = medians(*(partial(on_state, name) for name in programs))
    yield _beside_release("CPU of an `export` of them", export.cpu / before.cpu, 3)
    for work, cost in (
        ("--dry-run", run("ours", "crawl", "--dry-run")),
        ("history", on_state("ours", "history")),
    ):
        yield Row(f"`{work}` on them", f"{cost.wall:.1f} s, {cost.cpu / night.cpu:.2f}x that night")
    before, audit = (run(name, "audit") for name in programs)
    yield Row("CPU of their audit", f"{audit.cpu / before.cpu:.2f}x the last release")
    old, new = ((WORK / name / "audit/audit.html").stat().st_size for name in programs)
    yield _beside_release(f"Size of `audit.html`, {new / 1e6:.0f} MB", new / old, 3)


def _beside_release(work: str, ratio: float, target_divisor: int) -> Row:
    is_met = ratio <= 1 / target_divisor
    return Row(work, f"{ratio:.2f}x the last release", f"1/{target_divisor}", is_met)


def validating() -> Iterator[Row]:
    _write(50_000)
    file = WORK / "written/video-sitemap.xml"
    text = file.read_text()
    padding = "x" * ((50 * 10**6 - len(text)) // 50_000)
    file.write_text(text.replace("</video:description>", f"{padding}</video:description>"))
    ours, bare = medians(
        lambda: measure(VIDMAP, "validate", file),
        lambda: measure(sys.executable, "-c", _BARE_PARSE, file),
        rounds=7,
    )
    ratio = ours.wall / bare.wall
    yield Row(
        "`validate`, 50 MB",
        f"{ratio:.1f}x a bare streaming parse ({ours.wall:.1f} s), {ours.megabytes:.0f} MB",
        "3x; 150 MB",
        ratio <= 3 and ours.megabytes < 150,
    )


def starting() -> Iterator[Row]:
    pages = sorted((site(1000) / "www").rglob("index.html"))
    page = next(
        page for page in pages if b'itemtype="https://schema.org/VideoObject' in page.read_bytes()
    )
    imports, helping, inspecting = medians(
        lambda: measure(sys.executable, "-c", "import scrapy, extruct"),
        lambda: measure(VIDMAP, "--help"),
        lambda: measure(VIDMAP, "inspect", page, *OFFLINE),
        rounds=7,
    )
    for name, cost, limit in (("--help", helping, 1), ("inspect FILE", inspecting, 2)):
        ratio = cost.wall / imports.wall
        measured = f"{ratio:.2f}x the time to import Scrapy and extruct ({cost.wall:.2f} s)"
        yield Row(f"`{name}`", measured, f"under {limit}x", ratio < limit)
