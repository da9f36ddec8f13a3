"""What vidmap publishes, with the table of its fields, and a URL of a video."""

from enum import StrEnum, auto
from functools import partial
from typing import Literal, NamedTuple

import msgspec

from pipelines.model.record import Record

MAX_URL_LENGTH = 2047
MAX_TITLE = 100
MAX_DESCRIPTION = 2048
MAX_UPLOADER = 255
MAX_DURATION = 28_800
MAX_TAGS = 32

# Those that every format gives back exactly as they were written.
BASIC_FIELDS = ["thumbnail_loc", "title", "description", "content_loc", "player_loc", "duration"]


class Restriction(Record):
    """Countries (`US`) or platforms (`web`) that are allowed, or denied."""

    relationship: Literal["allow", "deny"]
    values: list[str]


class Price(Record):
    amount: str
    currency: str
    type: Literal["rent", "purchase", "package", "subscription"] = "purchase"


class Chapter(Record):
    """One of a video's key moments. Times are in seconds."""

    start: int
    title: str
    end: int | None = None
    # The page, at that moment. None where the page cannot seek.
    url: str | None = None


class Broadcast(Record):
    start: str | None = None
    end: str | None = None


class Video(Record):
    """Valid values only: plain text within its limit, absolute URLs, W3C dates."""

    thumbnail_loc: str | None = None
    title: str | None = None
    description: str | None = None
    content_loc: str | None = None
    player_loc: str | None = None
    duration: int | None = None
    expiration_date: str | None = None
    rating: float | None = None
    view_count: int | None = None
    publication_date: str | None = None
    tag: tuple[str, ...] = ()
    family_friendly: bool | None = None
    restriction: Restriction | None = None
    requires_subscription: bool | None = None
    uploader: str | None = None
    uploader_info: str | None = None
    platform: Restriction | None = None
    live: bool | None = None
    price: tuple[Price, ...] = ()
    mime_type: str | None = None
    file_size: int | None = None
    width: int | None = None
    height: int | None = None
    thumbnail_width: int | None = None
    thumbnail_height: int | None = None
    uploader_type: Literal["Person"] | None = None
    chapters: tuple[Chapter, ...] = ()
    broadcasts: tuple[Broadcast, ...] = ()


class Form(StrEnum):
    """How a value is read from markup and from a cell, and how it is written."""

    URL = auto()
    TEXT = auto()
    DURATION = auto()
    DATE = auto()
    DEADLINE = auto()
    RATING = auto()
    COUNT = auto()
    TAGS = auto()
    FLAG = auto()
    COUNTRIES = auto()
    PLATFORMS = auto()
    PRICES = auto()
    MIME_TYPE = auto()
    BYTES = auto()
    PIXELS = auto()
    PARTY = auto()
    CHAPTERS = auto()
    BROADCASTS = auto()


class VideoField(NamedTuple):
    form: Form
    # The VideoObject properties that give it. vidmap's own markup uses the first.
    properties: str = ""
    # What else people call its column in a spreadsheet.
    headings: str = ""
    # The most characters of a text.
    limit: int = 0
    in_sitemap: bool = True
    in_markup: bool = True
    # It has a column in CSV files and overrides, and a selector can give it.
    in_tables: bool = True

    @property
    def own_property(self) -> str:
        return self.properties.partition(" ")[0]


_not_in_markup = partial(VideoField, in_markup=False)
_only_in_markup = partial(VideoField, in_sitemap=False, in_tables=False)
_only_in_feed = partial(VideoField, in_sitemap=False, in_markup=False)

# One row for each attribute of `Video`, in the order of the sitemap's schema. Readers and writers
# follow from it, so a field of a known form needs nothing else.
FIELDS = {
    "thumbnail_loc": VideoField(
        Form.URL, "thumbnailUrl thumbnail image", "thumbnail, thumb, poster, image"
    ),
    "title": VideoField(Form.TEXT, "name headline", "name", MAX_TITLE),
    "description": VideoField(Form.TEXT, "description abstract", "summary", MAX_DESCRIPTION),
    "content_loc": VideoField(Form.URL, "contentUrl", "content, file, media"),
    "player_loc": VideoField(Form.URL, "embedUrl", "player, embed"),
    "duration": VideoField(Form.DURATION, "duration", "length"),
    "expiration_date": VideoField(
        Form.DEADLINE,
        "expires",
        "expires, expiry, expiration, expires on, end, available until, available to, valid until, "
        "valid to, rights end, rights expiry, licence end, license end",
    ),
    # Its markup would need a count of votes.
    "rating": _not_in_markup(Form.RATING, "aggregateRating"),
    "view_count": VideoField(Form.COUNT, "interactionStatistic interactionCount", "views"),
    "publication_date": VideoField(
        Form.DATE,
        "uploadDate datePublished",
        "published, publication, publish, upload, uploaded, release",
    ),
    "tag": VideoField(Form.TAGS, "keywords", "tags, keywords"),
    "family_friendly": VideoField(Form.FLAG, "isFamilyFriendly"),
    "restriction": VideoField(Form.COUNTRIES, "regionsAllowed ineligibleRegion"),
    "requires_subscription": VideoField(
        Form.FLAG, "requiresSubscription isAccessibleForFree", "subscription"
    ),
    "uploader": VideoField(Form.TEXT, "author creator publisher", "author", MAX_UPLOADER),
    "uploader_info": _not_in_markup(Form.URL, headings="uploader url, author url"),
    "platform": _not_in_markup(Form.PLATFORMS, "platform", "platforms"),
    "live": _not_in_markup(Form.FLAG),
    "price": _only_in_feed(Form.PRICES, "offers", "prices"),
    "mime_type": _only_in_feed(Form.MIME_TYPE, "encodingFormat"),
    "file_size": _only_in_feed(Form.BYTES, "contentSize"),
    "width": _only_in_feed(Form.PIXELS, "width"),
    "height": _only_in_feed(Form.PIXELS, "height"),
    "thumbnail_width": _only_in_feed(Form.PIXELS),
    "thumbnail_height": _only_in_feed(Form.PIXELS),
    "uploader_type": _only_in_markup(Form.PARTY),
    "chapters": _only_in_markup(Form.CHAPTERS, "hasPart"),
    "broadcasts": _only_in_markup(Form.BROADCASTS, "publication"),
}
FIELD_OF_PROPERTY = {
    each: name for name, field in FIELDS.items() for each in field.properties.split()
}
TABLE_FIELDS = {name: field for name, field in FIELDS.items() if field.in_tables}
SITEMAP_FIELDS = [name for name, field in FIELDS.items() if field.in_sitemap]


def fields_in(*forms: Form) -> tuple[str, ...]:
    return tuple(name for name, field in FIELDS.items() if field.form in forms)


class Entry(Record):
    """One page of a sitemap."""

    loc: str
    videos: list[Video]
    lastmod: str | None = None
    # The page's own date. Markup needs one, so it stands in for a video that has none.
    published: str | None = None
    # The URLs that a sitemap names as its translations.
    translations: list[str] = []
    # The positions of the videos for which the page has a sound VideoObject of its own.
    described: list[int] = []
    # The zone of its dates that name none.
    timezone: str | None = None


class UrlKind(StrEnum):
    FILE = "file"
    PLAYER = "player"
    # A host's watch page, or its loader script or Flash movie. The player is listed instead.
    WATCH_PAGE = "watch-page"
    LOADER = "loader"
    # An image whose URL tells which video it shows.
    POSTER = "poster"
    PLAYLIST = "playlist"
    # A page or stream of no known provider. Only the markup around it can tell what it is.
    UNKNOWN = "unknown"
    NOTHING = "nothing"


PLAYABLE = frozenset({UrlKind.FILE, UrlKind.PLAYER, UrlKind.WATCH_PAGE, UrlKind.LOADER})


class VideoUrl(Record):
    """A URL that may become a video's file, player or thumbnail.

    `locate` fills in all that the URL itself tells. A stored video keeps the first three fields.
    """

    # As it would be listed. Empty if the provider has no player that could be listed.
    url: str = ""
    # Where it came from: a sighting's syntax, or a word such as `override`.
    source: str = msgspec.field(default="", name="syntax")
    # It carries a signature that will expire.
    signed: bool = False
    # What its source says about it, such as an image's size.
    stated: Video | None = None
    kind: UrlKind = UrlKind.UNKNOWN
    # Equal for all URLs of one video.
    key: str = ""
    provider: str | None = None
    # The provider's id for the video.
    id: str = ""
    thumbnail: str | None = None
    # The whole request URL of its oEmbed lookup.
    oembed: str | None = None
    # These repeat the provider's flags of the same names.
    mixed: bool = False
    white_label: bool = False
