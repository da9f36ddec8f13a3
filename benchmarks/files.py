"""Writing, validating and starting up."""

import sys
from collections.abc import Iterator
from contextlib import closing

from benchmarks.measure import OFFLINE, PEERS, VIDMAP, WORK, Cost, Row, fresh, measure, medians
from benchmarks.sites import node, site
from benchmarks.write_videos import SITE, VIDEOS, entries
from pipelines.store import Store
from pipelines.store.stand_ins import adopt
from pipelines.urls.providers import Providers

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
    state = fresh("export") / "state.sqlite"
    with closing(Store.open(state)) as store:
        store.move_to(SITE)
        adopt(entries(VIDEOS), store, Providers())
        store.commit()
    first, again = (
        measure(VIDMAP, "export", "--state", state, "-o", state.parent / "out") for _ in "12"
    )
    yield Row(
        "`vidmap export` of those: selection, guard and writing",
        f"{first.wall:.1f} s, {first.megabytes:.0f} MB; {again.wall:.1f} s over published files",
    )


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
