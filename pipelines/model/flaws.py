"""The ids, in the rule catalogue, of what checking and judging can find."""

from enum import StrEnum

from pipelines.model.fault import Fault


class Flaw(StrEnum):
    # Nothing could be learned. The value is the URL that was requested.
    ROBOTS_UNKNOWN = "robots-unknown"
    OEMBED_UNKNOWN = "oembed-unknown"
    THUMBNAIL_UNKNOWN = "thumbnail-unknown"
    MEDIA_UNKNOWN = "media-unknown"
    # The host's oEmbed response. The value is the video's URL at its host.
    VIDEO_DELETED = "video-deleted"
    VIDEO_PRIVATE = "video-private"
    EMBEDDING_DISABLED = "embedding-disabled"
    # It may need a password, but stays listed.
    VIDEO_RESTRICTED = "video-restricted"
    # The URL is never listed.
    THUMBNAIL_DEAD = "thumbnail-dead"
    THUMBNAIL_NOT_IMAGE = "thumbnail-not-image"
    THUMBNAIL_BLOCKED = "thumbnail-blocked"
    MEDIA_DEAD = "media-dead"
    MEDIA_IS_HTML = "media-is-html"
    MEDIA_NEEDS_LOGIN = "media-needs-login"
    MEDIA_BLOCKED = "media-blocked"
    PRIVATE_URL = "private-url"
    PLAYER_BLOCKED = "player-blocked"
    # The URL is listed only if there is no better one.
    THUMBNAIL_FORMAT = "thumbnail-format"
    THUMBNAIL_TOO_SMALL = "thumbnail-too-small"
    THUMBNAIL_TRANSPARENT = "thumbnail-transparent"
    THUMBNAIL_DENIED = "thumbnail-denied"
    MEDIA_NOT_VIDEO = "media-not-video"
    MEDIA_DENIED = "media-denied"
    MEDIA_NOINDEX = "media-noindex"
    # The URL is listed as usual.
    THUMBNAIL_NOINDEX = "thumbnail-noindex"
    # About a file with no thumbnail. The value is its URL.
    FRAME_USED = "frame-used"
    NO_FRAME = "no-frame"
    MEDIA_CORRUPT = "media-corrupt"
    # A signed URL that is listed because there is no other, and one that gave way.
    SIGNED_URL = "signed-url"
    SIGNED_URL_AVOIDED = "signed-url-avoided"
    # The page is listed under its own URL. The value is its canonical.
    CANONICAL_BROKEN = "canonical-broken"
    CANONICAL_REDIRECTS = "canonical-redirects"
    CANONICAL_LOOP = "canonical-loop"
    CANONICAL_UNVISITED = "canonical-unvisited"
    CANONICAL_WITHOUT_VIDEO = "canonical-without-video"

    def of(self, value: str, detail: str = "") -> Fault:
        return Fault(self.value, value, detail)
