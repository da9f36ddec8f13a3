"""What is known about one URL, and what its URL and its types say that it is."""

import re
from enum import StrEnum
from typing import Any
from urllib.parse import unquote

import msgspec

from pipelines.model.fault import Fault
from pipelines.model.record import Record
from pipelines.model.sighting import Outline, PageVideo, Sighting

_VIDEO_URL = re.compile(
    r"//(?:videos?|watch|tv|play|player|clips|media(?:thek|space))\."
    r"|[/_-](?:[vw][ií]d[eé]o(?:s|lar)?|vidio|видео|watch|player|clips?|episodes?|shorts|reels?"
    r"|av|v|talks?|lessons?|lectures?|webinars?|sermons?|screencasts?|highlights|mediathek)"
    r"/(?!page/)[^/?]"
    r"|/(?:watch|video|player)(?:\.\w+)?/?\?|/video[-_]?\d"
)
_SUBJECTS = {
    "recipe": "a recipe",
    "product": "a product",
    "productgroup": "a product",
    "softwareapplication": "an application",
    "review": "a review",
    "jobposting": "a job",
    "realestatelisting": "a property",
    "profilepage": "a person",
}
_EVENT = re.compile(r"(?<!broadcast)(?<!publication)event$|eventseries|festival|concert")
_TALK_URL = re.compile(r"/(?:presentations?|sessions?|keynotes?|recordings?|vortr[aä]e?ge?)/[^/?]")
# Each is just over the most that the watch-page rules allow such a page. See `words_to_count`.
_WORDS_ON_A_VIDEO_PAGE = 750
_WORDS_ON_OTHER_PAGES = 500


class PageFacts(Record):
    """What a page says about itself. Headings, text and dates are read only where it has videos."""

    canonical: str | None = None
    noindex: bool = False
    nofollow: bool = False
    # The robots directives that limit how it is shown, such as `nosnippet`.
    display_limits: list[str] = []
    # It has `<meta name="rating" content="adult">`.
    is_adult: bool = False
    # Its markup says that some of it is only for subscribers.
    is_paywalled: bool = False
    # vidmap wrote it. An audit judges it, but a crawl takes nothing from it.
    generated: bool = False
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
    # It runs a script, and has no links or an empty place for a menu.
    awaits_links: bool = False
    # Its `<title>` as written, and its description and image as its meta tags give them.
    full_title: str | None = None
    description: str | None = None
    image: str | None = None
    # Its title without the site's name, as far as the page alone tells what that is.
    title: str | None = None
    # Its own heading, and those that may be its own if that turns out to be the site's.
    heading: str | None = None
    other_headings: list[str] = []
    # The title repeats the heading with something added, or looks like the site's name.
    heading_outranks_title: bool = False
    # It goes by a title such as "Videos", which names no video.
    has_generic_title: bool = False
    # The first paragraphs of its main content.
    lead: list[str] = []
    published: str | None = None
    lastmod: str | None = None
    # Its generator gives every page the day of the build as its `lastmod` in the sitemap.
    has_build_date: bool = False
    language: str | None = None
    translations: list[str] = []
    # The site's own feeds that it names. Only the start page's are kept.
    feeds: list[str] = []
    # It declares itself a list, or has its videos only in teasers for other pages.
    listing: bool = False
    # Its iframes that show other pages of the site, whose videos count as its own.
    iframes: list[Sighting] = []
    # The names of the user's selectors that gave it a value.
    selectors: list[str] = []
    outline: Outline = msgspec.field(default_factory=Outline)
    # The VideoObjects that vidmap wrote into it. Only the audit's markup rules read them.
    injected: list[dict[str, Any]] = []
    faults: list[Fault] = []

    @property
    def nosnippet(self) -> bool:
        return not {"nosnippet", "max-snippet:0"}.isdisjoint(self.display_limits)

    @property
    def main_language(self) -> str:
        """Its language without the region: "pt" for "pt-BR"."""
        return re.split("[-_]", self.language or "")[0].lower()


class Outcome(StrEnum):
    OK = "ok"
    GONE = "gone"
    MOVED = "moved"
    NOT_A_PAGE = "not-a-page"


class Page(Record):
    """The last thing known for certain about a URL, and any error since then."""

    url: str
    # None until a visit has given a definite answer.
    outcome: Outcome | None = None
    status: int = 0
    redirect: str | None = None
    facts: PageFacts = msgspec.field(default_factory=PageFacts)
    videos: list[PageVideo] = []
    # Why the latest try ended unknown, and since when tries have (Unix time).
    last_error: Fault | None = None
    unknown_since: float | None = None
    # The `lastmod` that the site's own sitemap gives it.
    sitemap_lastmod: str | None = None


class Declarations:
    def __init__(self, url: str, outline: Outline) -> None:
        types = outline.types
        self.video_type = outline.og_type.startswith("video")
        self.video_url = _VIDEO_URL.search(unquote(url).lower()) is not None
        self.article = any(name.endswith(("article", "blogposting")) for name in types)
        # Publishing tools call every post an Article, but only a newsroom says NewsArticle.
        self.news = any(name.endswith("newsarticle") for name in types)
        self.main_entity = "videoobject" in types and not self.article
        names = () if self.video_url else (*types, *re.split("[:.]", outline.og_type))
        # What else the page is about, such as "a recipe". A video URL outweighs it.
        self.subject = next((_SUBJECTS[name] for name in names if name in _SUBJECTS), None)
        self.talk = "talk" in types or _TALK_URL.search(url) is not None
        # A conference calls each of its talks an event too, but sells no tickets on its page.
        self.event = "tickets" in types or (any(map(_EVENT.search, names)) and not self.talk)

    @property
    def words_to_count(self) -> int:
        """Extraction stops counting here, since more text would not change the page's verdict."""
        if self.subject and not self.video_type:
            return 0
        is_video_page = self.video_type or self.video_url or self.main_entity
        return _WORDS_ON_A_VIDEO_PAGE if is_video_page else _WORDS_ON_OTHER_PAGES
