"""What a request, a check of a URL, and Search Console gave as their answers."""

import time
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from enum import StrEnum
from typing import NamedTuple, Self

from pipelines.model.fault import Cause, Fault
from pipelines.model.record import Record
from pipelines.model.tasks import Kind
from pipelines.model.video import Video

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


class CheckRequest(NamedTuple):
    """A check that would tell more about a video."""

    kind: Kind
    url: str
    # The embedding page: some hosts respond only if it is named.
    referer: str | None = None


class State(StrEnum):
    OK = "ok"
    BROKEN = "broken"
    UNKNOWN = "unknown"


class Check(Record):
    state: State
    # What is wrong, or why nothing could be learned.
    fault: Fault | None = None
    # What the response says about the video: oEmbed's fields, a file's type, an image's size.
    values: Video | None = None
    # A robots.txt's rules, or a caption track's words.
    text: str = ""
    # The name, in the output folder, of the frame that was taken from a file.
    frame: str | None = None
    # A video file may state its duration beyond the bytes that were read.
    duration_follows: bool = False

    @property
    def is_poor(self) -> bool:
        """Whether the URL should be listed only if there is no better one."""
        if self.state is not State.OK or not self.fault:
            return False
        # Google does not say that it refuses a noindex thumbnail, and one failure proves nothing.
        return self.fault.rule not in ("thumbnail-noindex", "thumbnail-unknown", "media-unknown")


class VideoTraffic(Record):
    """A page's clicks and impressions in video search."""

    clicks: int = 0
    impressions: int = 0


class UrlInspection(Record):
    # PASS if the page is indexed, NEUTRAL if it is excluded, and FAIL if it has an error.
    verdict: str = ""
    # The page's status in Google's words, such as "Crawled - currently not indexed".
    coverage: str = ""
    google_canonical: str | None = None
    last_crawl: str | None = None
    # What Google found wrong with the page's VideoObjects.
    video_issues: list[str] = []
    # In seconds since 1970.
    inspected_at: int = 0

    @property
    def page_is_indexed(self) -> bool | None:
        return {"PASS": True, "PARTIAL": True, "NEUTRAL": False, "FAIL": False}.get(self.verdict)
