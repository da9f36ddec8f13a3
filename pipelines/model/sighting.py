"""The mentions of videos in a page, what stands around them, and the videos that they add up to."""

import re
from collections.abc import Mapping
from enum import StrEnum
from typing import Any

import msgspec

from pipelines.model.fault import Fault, Reason
from pipelines.model.record import Record
from pipelines.model.video import Chapter, Video, VideoUrl

# Marks the watch pages that vidmap writes, and their index.
PAGE_MARK = '<meta name="vidmap" content="watch-page">'
# A minifier may drop its quotation marks or turn its attributes round.
MARKED_PAGE = re.compile(rb"<meta (?=[^<>]*name=\W?vidmap\b)(?=[^<>]*watch-page)")
MARK_WITHIN = 4_000
# Marks the VideoObjects that vidmap writes. As a property, it survives any template that prints the
# object. A crawl takes nothing from a marked object, or a stale title would live for ever.
MARK = {"sdPublisher": {"@type": "Organization", "name": "vidmap"}}


class Card(Record):
    """The words and picture beside a player. Selection passes over those that are template."""

    # Headings, captions and label lines that could be the video's title, the likeliest first.
    titles: list[str] = []
    # Runs of paragraphs that could be its description, the likeliest first.
    passages: list[list[str]] = []
    # Its caption, which is closer to the video than any description of the page.
    caption: str | None = None
    picture: str | None = None
    # The other page of the site that the card advertises.
    link: str | None = None
    # The page that the last linked heading before the player leads to, however far back it is.
    # On a list of whole posts, that is the post.
    post: str | None = None
    # Those that the page lists, with their URLs if its own links start the video there.
    chapters: list[Chapter] = []
    # The page's only video illustrates one of its several sections, which the first title names.
    is_section: bool = False
    # The values that the user's selectors found.
    selected: Video | None = None


class Outline(Record):
    # The page's `og:type` and the schema.org types of its own subjects, in lower case. Its
    # content may imply more: "product", "recipe", "tickets" or "talk".
    og_type: str = ""
    types: list[str] = []
    # Its classes call it a video post, as in `single-format-video`.
    video_post: bool = False
    # The main content, without transcript, comments and teasers for other pages. It is counted
    # only as far as `Declarations.words_to_count`.
    words: int = 0
    pictures: int = 0
    sections: int = 0
    has_transcript: bool = False
    # A hash of the markup around and above the first player. Pages of one template share it.
    layout: int = 0


class Placement(Record):
    # Its rank among the players of the main content, from 1. It is 0 outside the main content.
    position: int = 0
    # How much of the main content comes before it.
    words: int = 0
    pictures: int = 0
    # It stands among comments or related videos.
    aside: bool = False
    # The URL of its iframe, where that is a page of the same site.
    wrapper: str | None = None
    # The URL of its iframe, where that is the host's watch page instead of its player.
    watch_url: str | None = None


class Syntax(StrEnum):
    JSON_LD = "json-ld"
    MICRODATA = "microdata"
    RDFA = "rdfa"
    OPEN_GRAPH = "opengraph"
    TWITTER = "twitter"
    ELEMENT = "element"
    SCRIPT = "script"
    # A manifest that the page's player requested in a browser.
    NETWORK = "network"
    # An entry of the published sitemap, standing in for a page until it is visited.
    PUBLISHED = "published"


STRUCTURED_DATA = frozenset({Syntax.JSON_LD, Syntax.MICRODATA, Syntax.RDFA})
# Their title, description and image are the page's, not the video's.
SOCIAL_TAGS = frozenset({Syntax.OPEN_GRAPH, Syntax.TWITTER})


class Region(StrEnum):
    HEAD = "head"
    MAIN = "main"
    # In the body, with no landmark that says whether it is content or furniture.
    BODY = "body"
    # Header, footer, navigation, sidebar or pop-up.
    FURNITURE = "furniture"


class Hidden(StrEnum):
    """Why the page's HTML holds no ordinary player for a video."""

    LAZY = "lazy"
    CONSENT = "consent"
    CLICK = "click"
    # A placeholder, web component or set-up call that a script turns into a player.
    SCRIPTED = "scripted"
    # Named only in a script's data.
    DATA = "data"
    NOSCRIPT = "noscript"
    TEMPLATE = "template"


class Fields(Record):
    """The valid values that one source gives for a video."""

    # The thumbnail, file and player are left empty here, because each has several candidates.
    values: Video = msgspec.field(default_factory=Video)
    thumbnails: list[str] = []
    # The values that were left out.
    rejected: list[Fault] = []


class Sighting(Record):
    """One mention of a video, as the page wrote it."""

    syntax: Syntax
    # Where to look in the page, such as `iframe data-src`.
    via: str = ""
    region: Region = Region.BODY
    hidden: Hidden | None = None
    ignored: Reason | None = None
    placement: Placement | None = None
    card: Card | None = None
    # The other page of the site that an iframe shows, if the sighting is of that iframe.
    framed: str | None = None
    # It comes after the part of the page that Googlebot reads.
    past_limit: bool = False
    # Values as written, under schema.org's VideoObject property names whatever the syntax.
    raw: dict[str, Any] = {}
    # The URLs of its player's tracks, by their kind: "chapters" or "captions".
    tracks: dict[str, str] = {}
    # Ids and containers that it may share with other sightings of the same video.
    clues: list[str] = []
    # The other properties of a VideoObject, and those that `raw` holds only in part.
    unread: dict[str, Any] = {}
    # What is valid in `raw`. The normalise pipeline fills this in.
    fields: Fields = msgspec.field(default_factory=Fields)


class PageVideo(Record):
    """One distinct video of one page: its sightings, merged."""

    # Every identity that it has, the most stable first; empty if it has no URL.
    keys: list[str]
    # Best source first.
    sightings: list[Sighting]
    files: list[VideoUrl] = []
    players: list[VideoUrl] = []
    provider: str | None = None
    derived_thumbnail: str | None = None
    # The whole request URL of its oEmbed lookup.
    oembed: str | None = None
    ignored: Reason | None = None
    # URLs in the wrong property.
    faults: list[Fault] = []

    @property
    def cards(self) -> list[Card]:
        """Those of its players come before those of its teasers."""
        ranked = sorted(self.sightings, key=lambda one: one.ignored is not None)
        return [one.card for one in ranked if one.card]

    @property
    def shown(self) -> list[Sighting]:
        """The sightings that stand where the video does, unlike a declaration of it."""
        elements = [one for one in self.sightings if one.syntax is Syntax.ELEMENT]
        others = (one for one in self.sightings if one.syntax not in (Syntax.JSON_LD, *SOCIAL_TAGS))
        return elements or [one for one in others if one.region is not Region.HEAD]

    @property
    def posters(self) -> set[str]:
        """The video's own thumbnails. The image of a social tag is left out."""
        return {
            url
            for one in self.sightings
            if one.syntax not in SOCIAL_TAGS
            for url in one.fields.thumbnails
        }


def is_marked(video_object: Mapping[str, object]) -> bool:
    publisher = video_object.get("sdPublisher")
    return isinstance(publisher, dict) and publisher.get("name") == MARK["sdPublisher"]["name"]


def track_of(video: PageVideo, kind: str) -> str | None:
    return next((one.tracks[kind] for one in video.sightings if kind in one.tracks), None)
