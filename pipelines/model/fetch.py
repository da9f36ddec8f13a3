"""How one request ended."""

import time
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Self

from pipelines.model.causes import Cause
from pipelines.model.fault import Fault

# The statuses and causes of failures that may pass.
TRANSIENT: frozenset[int | Cause | None] = frozenset(
    {408, 429, 500, 502, 503, 504, *range(520, 525)}
    | {Cause.UNKNOWN_HOST, Cause.CONNECTION_REFUSED, Cause.CONNECTION_FAILED, Cause.TIMEOUT}
    | {Cause.CUT_SHORT, Cause.BAD_COMPRESSION}
)


@dataclass(slots=True)
class FetchResult:
    """A response, or else a status of 0 and the `fault` that says why none came."""

    url: str
    status: int = 0
    # Names are lower case. The values of a repeated header are on separate lines.
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    fault: Fault | None = None
    # Where a redirect leads.
    location: str | None = None
    # How long the headers took to arrive.
    seconds: float = 0

    @classmethod
    def failure(cls, url: str, fault: Fault) -> Self:
        return cls(url, fault=fault)

    @property
    def cause(self) -> Cause | None:
        return self.fault.cause if self.fault else None

    @property
    def transient(self) -> bool:
        """Whether the host failed in a way that may pass."""
        return self.status in TRANSIENT or self.cause in TRANSIENT

    @property
    def timed_out(self) -> bool:
        return self.cause in (Cause.TIMEOUT, Cause.ENDLESS)

    @property
    def problem(self) -> str:
        """What went wrong, in a few words for a message."""
        return self.fault.value if self.fault else f"HTTP {self.status}"

    @property
    def retry_after(self) -> float | None:
        text = self.headers.get("retry-after", "").strip()
        if not (text and self.transient):
            return None
        try:
            if text[0].isdigit():
                return float(text)
            return max(0, parsedate_to_datetime(text).timestamp() - time.time())
        except (ValueError, OverflowError):
            return None
