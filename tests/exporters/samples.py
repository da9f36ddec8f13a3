"""Entries, plans and folder snapshots for the exporters' tests."""

import gzip
from contextlib import closing

from lxml import etree
from msgspec.structs import replace

from exporters.publish.baseline import read_baseline
from exporters.publish.plan import Plan
from exporters.publish.publisher import drafted
from exporters.publish.thumbnails import remove_unlisted_frames, thumbnail_name
from exporters.read.any_sitemap import read_sitemap
from pipelines.model.results import entries_of
from pipelines.model.video import Entry, Video
from pipelines.urls.providers import Providers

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


def framed(listed, jpeg):
    """The entries, with this frame as every thumbnail."""
    url = SITE + thumbnail_name(jpeg)
    return [Entry(x.loc, [replace(one, thumbnail_loc=url) for one in x.videos]) for x in listed]


def run(listed, out, jpeg=None, **options):
    """Write the files as an export does once the guard has agreed."""
    with drafted(listed, plan(out, **options)) as files:
        files.swap_in(lambda name: jpeg)
    remove_unlisted_frames(files.folder, files.frames, ())
    return files


def served_at(files):
    return files.sets[0].url


def published_entries(planned):
    with closing(read_baseline(planned.files[0], planned, Providers({})).listings) as listings:
        return list(entries_of(listings))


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
