"""The ways in which reading a video ends without a frame. No message names a URL."""

from crawler.media.messages import Failure, Problem, Still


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
