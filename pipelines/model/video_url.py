"""A URL of a video, with what is known about it."""

from enum import StrEnum

import msgspec

from pipelines.model.record import Record
from pipelines.model.video import Video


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
