"""What passes between the crawler and the decoder, and the ways in which reading a video fails."""

import struct
from enum import StrEnum

import msgspec

LENGTH = struct.Struct(">I")

# Where to look for a frame, as shares of the duration. Openings and endings are mostly titles.
SHARES = (0.25, 0.5, 0.1, 0.7, 0.85)
# A picture with this much appeal ends the search.
APPEALING = 24


class Order(msgspec.Struct):
    size: int
    # False when only the opening can be had.
    may_seek: bool


class Read(msgspec.Struct, tag=True):
    """Requests bytes of the file. The crawler sends them bare, and fewer at the file's end."""

    offset: int
    length: int


class Still(msgspec.Struct, tag=True):
    jpeg: bytes
    jpeg_size: tuple[int, int]
    # As a player shows it.
    video_size: tuple[int, int]
    seconds: float | None
    appeal: float


class Problem(StrEnum):
    CORRUPT = "it cannot be decoded"
    NO_PICTURE = "it has no video track"
    CODEC = "there is no decoder for its codec"
    BLANK = "every frame that was tried is blank"
    TOO_LARGE = "its frames are too large to decode"


class Failure(msgspec.Struct, tag=True):
    problem: Problem


def framed(payload: bytes) -> bytes:
    return LENGTH.pack(len(payload)) + payload


class Unread(Exception):
    """Nothing was learned, so the next run tries again."""


class NoFrame(Exception):
    """The video gives no frame, and will give none until it changes."""


class Corrupt(NoFrame):
    """The file is damaged, so no player could show it either."""


def still_of(decoded: Still | Failure) -> Still:
    if isinstance(decoded, Still):
        return decoded
    raise (Corrupt if decoded.problem is Problem.CORRUPT else NoFrame)(decoded.problem.value)
