"""Entries, plans and folder snapshots for the exporters' tests."""

import gzip

from lxml import etree

from exporters.publish.publisher import Plan, publish
from exporters.read.sitemaps import read_sitemap
from pipelines.model.video import Entry, Video

SITE = "https://example.com/"


def video(number, **fields):
    usual = {
        "thumbnail_loc": f"{SITE}t/{number}.jpg",
        "title": f"Knot {number}",
        "description": "Tie it.",
        "content_loc": f"{SITE}v/{number}.mp4",
    }
    return Video(**usual | fields)


def entry(number, **fields):
    return Entry(f"{SITE}w/{number:06}", [video(number, **fields)])


def entries(count, **fields):
    return [entry(number, **fields) for number in range(count)]


def plan(out, **options):
    return Plan(str(out), SITE, SITE, **options)


def keys_of(video):
    return [url for url in (video.content_loc, video.player_loc) if url]


def page_is_gone(loc, keys):
    return False, "the page answers 404"


def run(listed, out, explain=page_is_gone, **options):
    return publish(iter(listed), plan(out, **options), keys_of, explain)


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
