"""What vidmap publishes. Field names are the video sitemap's tag names."""

from typing import Literal

from pipelines.model.record import Record

MAX_URL_LENGTH = 2047
MAX_TITLE = 100
MAX_DESCRIPTION = 2048
MAX_UPLOADER = 255
MAX_DURATION = 28_800
MAX_TAGS = 32


class Restriction(Record):
    """Countries (`US`) or platforms (`web`) that are allowed, or denied."""

    relationship: Literal["allow", "deny"]
    values: list[str]


class Price(Record):
    amount: str
    currency: str
    type: Literal["rent", "purchase", "package", "subscription"] = "purchase"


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
    # Only mRSS has a place for the rest.
    price: tuple[Price, ...] = ()
    mime_type: str | None = None
    file_size: int | None = None
    width: int | None = None
    height: int | None = None
    thumbnail_width: int | None = None
    thumbnail_height: int | None = None


class Entry(Record):
    """One page of a sitemap."""

    loc: str
    videos: list[Video]
    lastmod: str | None = None
    # The page's own date. Markup needs one, so it stands in for a video that has none.
    published: str | None = None
