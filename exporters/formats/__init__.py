"""The output formats. To add one, add it to `FORMATS`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

from exporters.formats import jsonld, mrss, rows, sitemap
from exporters.read.any_sitemap import Child, read_sitemap
from pipelines.model.video import Entry

_read_xml = partial(read_sitemap, limit=None)
MAX_URLS = 50_000
MAX_BYTES = 52_428_800


@dataclass(frozen=True)
class Format:
    file_name: str
    render: Callable[[Entry], str]
    # The guard reads a published file back with this.
    read: Callable[[IO[bytes]], Iterator[Entry | Child]]
    # What comes before the entries, given the site's URL and the feed's title, and after them.
    head: Callable[..., str] = lambda site, title=None: ""
    tail: str = ""
    # How many of a file's 50,000 URLs an entry takes. Only the files that search engines fetch
    # have that limit, and only they are split and gzipped.
    urls_in: Callable[[Entry], int] | None = None
    # What stands between two entries.
    separator: str = ""
    # Gives an entry with only those of its videos that the format can hold.
    holds: Callable[[Entry], Entry] = lambda entry: entry

    def entry_name(self, gzip: bool) -> str:
        return f"{self.file_name}.gz" if gzip and self.urls_in else self.file_name


FORMATS = {
    "sitemap": Format(
        "video-sitemap.xml", sitemap.render, _read_xml, sitemap.head, sitemap.TAIL, lambda entry: 1
    ),
    "mrss": Format(
        "video-feed.xml",
        mrss.render,
        _read_xml,
        mrss.head,
        mrss.TAIL,
        lambda entry: len(entry.videos),
    ),
    "jsonl": Format("videos.jsonl", rows.render_jsonl, rows.read_jsonl),
    "csv": Format("videos.csv", rows.render_csv, rows.read_csv, rows.csv_head),
    "jsonld": Format(
        "video-markup.json",
        jsonld.render,
        jsonld.read,
        jsonld.head,
        jsonld.TAIL,
        separator=jsonld.SEPARATOR,
        holds=jsonld.dated,
    ),
}
