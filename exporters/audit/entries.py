"""Read the videos that the site's sitemaps list, for the crawl's checks and for the audit.

Each file is parsed once, into a temporary table that lasts as long as the store is open.
"""

import io
from collections.abc import Iterator
from contextlib import suppress

from exporters.read.sitemaps import SitemapError, read_sitemap
from pipelines.model.tasks import SitemapFile
from pipelines.model.video import Entry
from pipelines.store import Store
from pipelines.store.codec import decode, encode
from pipelines.urls import absolute, plain_escapes


def video_entries(store: Store, file: SitemapFile) -> Iterator[Entry]:
    """Yield the file's entries that have videos, each with an absolute `loc`."""
    db, name = store.db, f"{hash(file.body)} {file.url}"
    db.execute("CREATE TEMP TABLE IF NOT EXISTS parsed_files (name TEXT PRIMARY KEY)")
    db.execute("CREATE TEMP TABLE IF NOT EXISTS parsed_entries (name TEXT, entry TEXT)")
    db.execute("CREATE INDEX IF NOT EXISTS temp.entries_by_file ON parsed_entries (name)")
    if db.execute("INSERT OR IGNORE INTO parsed_files VALUES (?)", (name,)).rowcount:
        rows = ((name, encode(entry)) for entry in _parse(file))
        db.executemany("INSERT INTO parsed_entries VALUES (?, ?)", rows)
    query = "SELECT entry FROM parsed_entries WHERE name = ? ORDER BY rowid"
    return (decode(text, Entry) for (text,) in db.execute(query, (name,)))


def _parse(file: SitemapFile) -> Iterator[Entry]:
    # A file that breaks off has a finding of its own.
    with suppress(SitemapError):
        for entry in read_sitemap(io.BytesIO(file.body)) if file.body else ():
            if isinstance(entry, Entry) and entry.videos and (loc := absolute(entry.loc, file.url)):
                yield Entry(plain_escapes(loc), entry.videos)
