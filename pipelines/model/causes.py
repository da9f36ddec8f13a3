"""Why a request got no usable response. Code tests these, never the wording of a fault."""

from enum import StrEnum, auto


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
