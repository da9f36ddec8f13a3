"""What is known about one URL."""

from enum import StrEnum

import msgspec

from pipelines.model.fault import Fault
from pipelines.model.outline import Outline
from pipelines.model.record import Record
from pipelines.model.sighting import PageVideo

MAX_COUNTED_WORDS = 1_000


class PageFacts(Record):
    """What a page says about itself. Text, image and dates are read only on pages with videos."""

    canonical: str | None = None
    noindex: bool = False
    nofollow: bool = False
    unavailable_after: str | None = None
    # The target of an immediate meta refresh.
    refresh: str | None = None
    challenge: bool = False
    script_built: bool = False
    # It runs no script at all, or all have run in a browser, so what was read is all there is.
    scriptless: bool = False
    # A limit cut the reading short, so a video's absence proves nothing.
    truncated: bool = False
    # It loads a player, or has a place for one, whose video the HTML does not name.
    unresolved_player: bool = False
    title: str | None = None
    heading: str | None = None
    description: str | None = None
    image: str | None = None
    lastmod: str | None = None
    language: str | None = None
    translations: list[str] = []
    # The site's own feeds that it names. Only the start page's are kept.
    feeds: list[str] = []
    # It presents itself as an archive, a search result or another list of other pages.
    listing: bool = False
    # Words of running text in its main content, up to `MAX_COUNTED_WORDS`.
    words: int = 0
    outline: Outline = msgspec.field(default_factory=Outline)
    faults: list[Fault] = []


class Outcome(StrEnum):
    OK = "ok"
    GONE = "gone"
    MOVED = "moved"
    NOT_A_PAGE = "not-a-page"


class Page(Record):
    """The last thing known for certain about a URL, and any doubt cast on it since."""

    url: str
    # None until a visit has given a definite answer.
    outcome: Outcome | None = None
    status: int = 0
    redirect: str | None = None
    facts: PageFacts = msgspec.field(default_factory=PageFacts)
    videos: list[PageVideo] = []
    # Why the latest try ended unknown, and since when tries have (Unix time).
    last_error: Fault | None = None
    unknown_since: int | None = None
    # The `lastmod` that the site's own sitemap gives it.
    sitemap_lastmod: str | None = None
