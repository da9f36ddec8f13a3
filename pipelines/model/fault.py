"""What can be wrong: a request's cause of failure, a reason not to list a video, and a fault."""

from enum import StrEnum, auto

from pipelines.model.record import Record
from pipelines.model.rule_ids import PurposeId, RuleId


class Cause(StrEnum):
    # The request was not sent.
    INVALID_URL = auto()
    OTHER_HOST = auto()
    PRIVATE_ADDRESS = auto()
    HOST_ABANDONED = auto()
    CRAWL_DELAY = auto()
    SKIPPED = auto()
    # No response came.
    PROXY_REFUSED = auto()
    UNKNOWN_HOST = auto()
    CONNECTION_REFUSED = auto()
    CONNECTION_FAILED = auto()
    TIMEOUT = auto()
    CERTIFICATE_EXPIRED = auto()
    CERTIFICATE_NAME = auto()
    CERTIFICATE_CHAIN = auto()
    CERTIFICATE_UNTRUSTED = auto()
    # The response is of no use.
    ENDLESS = auto()
    TOO_LARGE = auto()
    CUT_SHORT = auto()
    BAD_COMPRESSION = auto()
    REDIRECT_LOOP = auto()


class Reason(StrEnum):
    # Not one of the page's videos.
    DECORATION = "decoration"
    ADVERT = "advert"
    PLAYLIST = "playlist"
    TEASER = "teaser"
    LOCKED = "locked"
    FRAMED = "framed"
    NO_URL = "no-url"
    # Listed on a better page, or nowhere.
    FURNITURE = "furniture"
    LISTING_PAGE = "listing-page"
    NOT_CANONICAL = "not-canonical"
    HAS_WATCH_PAGE = "has-watch-page"
    # The page cannot be a `loc`.
    NOINDEX = "noindex"
    PAGE_BLOCKED = "page-blocked"
    PAGE_UNKNOWN = "page-unknown"
    URL_TOO_LONG = "url-too-long"
    # The user's or the site's own decision.
    EXCLUDED = "excluded"
    EXPIRED = "expired"
    # The entry would be incomplete or dead.
    MISSING_TITLE = "missing-title"
    MISSING_THUMBNAIL = "missing-thumbnail"
    UNUSABLE_THUMBNAIL = "unusable-thumbnail"
    UNUSABLE_MEDIA = "unusable-media"
    DELETED = "deleted"
    PRIVATE = "private"
    # It was on the page in an earlier run, and the page now has no such video.
    NOT_ON_PAGE = "not-on-page"
    PAGE_DELETED = "page-deleted"
    # The page redirects, or answers 410.
    PAGE_RETIRED = "page-retired"
    PAGE_NOT_FOUND = "page-not-found"
    # The page gave no answer, or a limit left it to a later run.
    NOT_SEEN = "not-seen"
    # It is listed, but an item pipeline of the user's dropped it.
    DROPPED = "dropped"


# A reason, and its particulars in a sentence.
Objection = tuple[Reason, str]


class Fault(Record):
    """Something wrong, with the value that is wrong and any particulars."""

    rule: RuleId | PurposeId
    value: str = ""
    detail: str = ""
    # Set if a request failed.
    cause: Cause | None = None
