"""What a worker and the coordinator tell each other while batches run."""

from dataclasses import dataclass

from crawler.net.messages import FetchResult
from pipelines.model.checks import Check


@dataclass
class TurnWanted:
    """Is answered with a `Turn`, or with an `Answer` if the host is no longer asked."""

    number: int
    url: str
    timeout: float | None


@dataclass
class Turn:
    timeout: float | None
    # Requests to this host are spaced, and the next is timed from `TurnBegun`.
    spaced: bool


@dataclass
class TurnBegun:
    number: int


@dataclass
class TurnEnded:
    number: int
    # Without its body. None if the request was called off.
    answer: FetchResult | None


@dataclass
class RobotsWanted:
    """Is answered with a `Check`."""

    number: int
    url: str


@dataclass
class Response:
    number: int
    value: Turn | FetchResult | Check


@dataclass
class BatchDropped:
    key: str


Message = TurnWanted | TurnBegun | TurnEnded | RobotsWanted | Response | BatchDropped
