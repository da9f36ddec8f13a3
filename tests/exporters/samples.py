"""Entries, plans and folder snapshots for the exporters' tests."""

import gzip
from contextlib import closing

from exporters.publish.entry_table import EntryTable
from exporters.publish.fates import Fate, Fates, Removal
from lxml import etree

from exporters.publish.baseline import load_baseline
from exporters.publish.guard import Guard, Visits
from exporters.publish.plan import Plan
from exporters.publish.publisher import publish
from exporters.read.any_sitemap import read_sitemap
from pipelines.model.video import Entry, Video

SITE = "https://example.com/"


def video(number, **fields):
    usual = {
        "thumbnail_loc": f"{SITE}t/{number}.jpg",
        "title": f"Knot {number}",
        "description": "Tie it.",
        "content_loc": f"{SITE}v/{number}.mp4",
        "publication_date": "2026-03-05T09:30:00+01:00",
    }
    return Video(**usual | fields)


def entry(number, **fields):
    return Entry(f"{SITE}w/{number:06}", [video(number, **fields)])


def entries(count, **fields):
    return [entry(number, **fields) for number in range(count)]


def plan(out, **options):
    return Plan(str(out), SITE, SITE, **options)


NOW = 2_000_000_000
EMPTIED = Fate(Removal.LOST, "the page loads without it")
GONE = Fate(Removal.DELETED, "the page answers 404")


class StatedFates(Fates):
    """Every missing video has the same fate, or the one that a function gives for its page."""

    def __init__(self, fate):
        self._fate = fate

    def fate_of(self, loc, video):
        return self._fate(loc) if callable(self._fate) else self._fate


def run(listed, out, fate=GONE, history=(), visits=None, **options):
    planned = plan(out, **options)
    with closing(load_baseline(planned)) as baseline, closing(EntryTable()) as table:
        guard = Guard(planned, baseline, StatedFates(fate), NOW, history, visits or Visits())
        return publish(iter(listed), planned, guard, table)


def published_entries(planned):
    with closing(load_baseline(planned)) as baseline:
        return list(baseline)


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def tree(path):
    data = path.read_bytes()
    return etree.fromstring(gzip.decompress(data) if path.suffix == ".gz" else data)


def read(path):
    with path.open("rb") as stream:
        return list(read_sitemap(stream))


def read_set(path):
    """What a search engine finds by starting at this file. It fails on any gap."""
    if tree(path).tag.endswith("sitemapindex"):
        parts = (path.parent / child.loc.removeprefix(SITE) for child in read(path))
        return [found for part in parts for found in read(part)]
    return read(path)


def serve_videos(site, count):
    """Eight pages, of which the first `count` show a video."""
    site["/"] = "".join(f'<a href="/w/{number}">Knot</a>' for number in range(8))
    for number in range(8):
        player = f'<video controls src="/v/{number}.mp4" poster="/t/{number}.jpg"></video>'
        site[f"/w/{number}"] = f"<title>Knot {number}</title>{player if number < count else ''}"
