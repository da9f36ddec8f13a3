"""Read the site's own sitemaps and feeds: their faults, their videos, and who is told of them.

Each file is parsed once, into a temporary table that lasts as long as the store is open.
"""

import io
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

import msgspec

from exporters.read.any_sitemap import SitemapError, is_written_by_vidmap, read_sitemap
from exporters.validate.file import check_file
from exporters.validate.listing import UrlListCheck as Contents
from exporters.validate.where import MOST_PER_RULE, Validation, Where
from pipelines.checks.robots import robots_url, rules_of
from pipelines.model.answers import State
from pipelines.model.fault import Cause, Fault
from pipelines.model.tasks import GONE, Kind, SitemapFile
from pipelines.model.video import Entry, Video
from pipelines.rules import Finding, finding_of
from pipelines.store import Store
from pipelines.store.codec import decode, encode
from pipelines.urls import absolute, origin_of, path_and_query, plain_escapes
from pipelines.urls.identity import keys_of
from pipelines.urls.providers import Providers

# Gives a URL of the site as the crawl spells it, and None for another site's.
PageOf = Callable[[str], str | None]
_MEANT_FOR_VIDEO = re.compile("video|media|mrss", re.IGNORECASE)


class SitemapVideo(NamedTuple):
    """One video of one entry."""

    file: str
    # As the file writes it, and as the crawl spells it.
    loc: str
    url: str
    keys: list[str]
    video: Video
    # vidmap wrote the file, so the next crawl will replace whatever the page no longer says.
    ours: bool


class SiteSitemaps:
    def __init__(self, db: sqlite3.Connection, providers: Providers, page_of: PageOf) -> None:
        self._db = db
        self._page_of = page_of
        self.providers = providers
        self.files: set[str] = set()
        self.video_files: list[str] = []
        # Files that gave no answer, and files that break off: either may list more videos.
        self.unanswered: list[str] = []
        self.broken_off: list[str] = []
        # Files and rules with more findings than were kept.
        self.capped: set[tuple[str, str]] = set()
        self._indexes: dict[str, list[tuple[str, int]]] = {}
        self._decode = msgspec.json.Decoder(SitemapVideo).decode
        db.executescript(
            """
            CREATE TABLE listed (page TEXT, listing BLOB, seen INTEGER DEFAULT 0);
            CREATE INDEX listed_by_page ON listed (page);
            """
        )

    @property
    def are_absent(self) -> bool:
        return not (self.video_files or self.unanswered or self.broken_off)

    def read(self, store: Store, site: str) -> Iterator[Finding]:
        """Read every file, and yield the findings about the files themselves."""
        declared: dict[str, bool] = {}
        for file in _distinct(store):
            declared[file.url] = file.declared
            if file.status == 200:
                self.files.add(file.url)
                yield from self._read(store, file, site)
            else:
                yield from self._unread(file)
        for index, children in self._indexes.items():
            for url, line in children:
                if url in self._indexes:
                    yield finding_of(Fault("nested-index", url), index, file=index, line=line)
        if self.are_absent:
            yield finding_of(Fault("no-video-sitemap"), site)
        for url in self._unannounced(store, site, declared):
            yield finding_of(Fault("sitemap-not-announced", url), url)

    def take(self, page: str) -> list[SitemapVideo]:
        """Return what is listed under a page or its redirects, and leave it out of `rest`."""
        query = "UPDATE listed SET seen = 1 WHERE page = ? RETURNING listing"
        return [self._decode(listing) for (listing,) in self._db.execute(query, (page,))]

    def rest(self) -> Iterator[tuple[str, list[SitemapVideo]]]:
        """Yield each page that was not taken, with what is listed under it."""
        query = "SELECT page, json_group_array(json(listing)) FROM listed WHERE NOT seen GROUP BY 1"
        for page, listings in self._db.execute(query):
            yield page, msgspec.json.decode(listings, type=list[SitemapVideo])

    def _unannounced(self, store: Store, site: str, declared: dict[str, bool]) -> Iterator[str]:
        robots = store.checks.get(Kind.ROBOTS, robots_url(site))
        if self.unanswered or not robots or robots.state is not State.OK:
            return iter(())
        children = {url: [child for child, _ in rows] for url, rows in self._indexes.items()}
        in_an_index = {child for urls in children.values() for child in urls}
        home = store.pages.get(site)
        announced = [
            *(url for url in declared if declared[url] and url not in in_an_index),
            *(self._page_of(url) or url for url in rules_of(robots.text).sitemaps),
            *(home.facts.feeds if home else ()),
        ]
        guessed = (url for url in declared if not declared[url])
        return unannounced(guessed, announced, children, self.video_files)

    def _unread(self, file: SitemapFile) -> Iterator[Finding]:
        cause = file.fault.value if file.fault else f"HTTP {file.status}"
        if file.status in GONE:
            if file.declared:
                yield finding_of(Fault("sitemap-unreadable", file.url, cause), file.url)
        # A refusal at a URL that was only guessed is some servers' way to say 404.
        elif file.declared or file.status in (0, 429) or file.status >= 500:
            self.unanswered.append(file.url)
            yield finding_of(Fault("sitemap-not-checked", file.url, cause), file.url)

    def _read(self, store: Store, file: SitemapFile, site: str) -> Iterator[Finding]:
        result = Validation()
        contents = check_file(io.BytesIO(file.body), Where(file.url, result), f"{origin_of(site)}/")
        # Many sites answer any URL with a page.
        if not file.declared and contents.root in ("", "html"):
            return
        is_found = not file.declared and not _MEANT_FOR_VIDEO.search(path_and_query(file.url))
        # A blog's feed may have a video attached without being meant as a list of videos.
        if is_found and _is_plain_feed(contents) and "missing-tag" in result.totals:
            return
        is_bad_gzip = file.fault and file.fault.cause is Cause.BAD_COMPRESSION
        if file.fault and is_bad_gzip and "bad-gzip" not in result.totals:
            # A staging site's file is kept unzipped, so only its fault tells of the damage.
            contents.whole = False
            yield finding_of(Fault("bad-gzip", file.fault.value), file.url, file=file.url)
        if contents.is_index:
            self._indexes[file.url] = contents.children
        if (contents.videos or not contents.whole) and self._take_in(store, file):
            self.video_files.append(file.url)
        elif _is_plain_feed(contents):
            return
        if not contents.whole:
            self.broken_off.append(file.url)
        last = {str(finding.rule): finding for finding in result.findings}
        for rule, total in result.totals.items():
            if total > MOST_PER_RULE:
                self.capped.add((file.url, rule))
                last[rule].message += f" The file has {total - MOST_PER_RULE:,} more like it."
        yield from result.findings

    def _take_in(self, store: Store, file: SitemapFile) -> bool:
        before = self._db.total_changes
        self._db.executemany(
            "INSERT INTO listed (page, listing) VALUES (?, ?)", self._rows(store, file)
        )
        return self._db.total_changes > before

    def _rows(self, store: Store, file: SitemapFile) -> Iterator[tuple[str, str]]:
        ours = is_written_by_vidmap(file.body)
        for entry in video_entries(store, file):
            url = self._page_of(entry.loc) or entry.loc
            page = store.pages.destination_of(url)
            for video in entry.videos:
                listed = SitemapVideo(
                    file.url, entry.loc, url, keys_of(video, self.providers), video, ours
                )
                yield page, msgspec.json.encode(listed).decode()


def _distinct(store: Store) -> Iterator[SitemapFile]:
    """Yield each file once. A guessed URL often redirects to one that is already known."""
    known: set[int] = set()
    for declared in (True, False):
        for file in store.sitemaps.all():
            if file.declared is declared and (
                declared or not file.body or hash(file.body) not in known
            ):
                known.add(hash(file.body))
                yield file


def _is_plain_feed(contents: Contents) -> bool:
    """Tell whether it is an RSS or Atom feed, which need not be about videos at all."""
    return contents.root in ("rss", "feed", "RDF")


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


def unannounced(
    guessed: Iterable[str],
    announced: Iterable[str],
    children: Mapping[str, list[str]],
    video_files: Iterable[str],
) -> Iterator[str]:
    """Yield each guessed file that leads to videos which no announced file leads to.

    `children` gives the files that each index names.
    """
    hidden = set(video_files) - _reached_from(announced, children)
    # An index comes first, since announcing it announces its children too.
    for url in sorted(guessed, key=lambda each: each not in children):
        reached = _reached_from([url], children)
        if reached & hidden:
            hidden -= reached
            yield url


def _reached_from(roots: Iterable[str], children: Mapping[str, list[str]]) -> set[str]:
    reached, pending = set(), list(roots)
    while pending:
        if (url := pending.pop()) not in reached:
            reached.add(url)
            pending += children.get(url, ())
    return reached
