"""Tasks: the pages, sitemaps and checks that a run fetches."""

from enum import IntEnum, StrEnum

from pipelines.model.fault import Fault
from pipelines.model.record import Record


class Kind(IntEnum):
    PAGE = 0
    SITEMAP = 1
    ROBOTS = 2
    OEMBED = 3
    THUMBNAIL = 4
    MEDIA = 5
    # Taking a thumbnail from a video file.
    FRAME = 6
    # Reading a video file's duration from its header.
    DURATION = 7
    # A player's WebVTT tracks.
    CHAPTERS = 8
    CAPTIONS = 9


# Each lane is leased separately. A check's lane is its host, which can have neither name.
PAGES = "/p"
SITEMAPS = "/s"

MAX_REDIRECTS = 10
MAX_INDEX_DEPTH = 5
PERMANENT = (301, 308)
# The statuses that prove an absence.
GONE = (404, 410)


class Dates(StrEnum):
    """What a run showed about the `lastmod` dates in the site's sitemaps."""

    TRUE = "true"
    FALSE = "false"
    # They proved false in a recent run, so --trust-lastmod skipped nothing.
    DISTRUSTED = "distrusted"


class Validators(Record):
    """How to tell that a page has not changed."""

    digest: str
    etag: str | None = None
    last_modified: str | None = None
    # The headers that bear on indexing, which can change while the body does not.
    directives: str = ""

    def same_content(self, other: "Validators") -> bool:
        return (self.digest, self.directives) == (other.digest, other.directives)


class Task(Record):
    id: int
    kind: Kind
    url: str
    referer: str | None = None
    # How many similar URLs in a row led to it. For a sitemap, how many indexes are above it.
    depth: int = 0
    # How many redirects led to it.
    hops: int = 0
    # A sitemap, robots.txt or the user named it. Otherwise it comes from a link or a guess.
    named: bool = False
    visited: bool = False
    has_videos: bool = False
    validators: Validators | None = None
    # Whether its sitemap `lastmod` has changed since it was read. None if that cannot be told.
    lastmod_moved: bool | None = None


class SitemapFile(Record):
    """One of the site's own sitemaps or feeds, as fetched."""

    url: str
    # 0 if there was no answer.
    status: int
    # Named by robots.txt, an index or the user, rather than tried at a usual URL.
    declared: bool
    body: bytes = b""
    fault: Fault | None = None
