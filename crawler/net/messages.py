"""One request and how it ended."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime

from pipelines.model.checks import Reply
from pipelines.model.fault import Fault
from pipelines.urls import absolute

MAX_PAGE_BYTES = 20 * 2**20
MAX_SITEMAP_BYTES = 100 * 2**20

TIMEOUT = Fault("page-unreachable", "a timeout")
ENDLESS = Fault("page-too-large", "an answer that did not end in time")
CUT_SHORT = Fault("page-unreachable", "an answer that was cut short")
OTHER_HOST = Fault("not-checked", "another host", "--no-external is set")
BAD_CERTIFICATE = Fault("page-unreachable", "a certificate that cannot be trusted")

# How a host that was named without a scheme shows that it has no https.
NO_HTTPS = ("a refused connection", "a failed connection", TIMEOUT.value)

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_TRANSIENT = frozenset({408, 429, 500, 502, 503, 504, *range(520, 525)})


@dataclass(slots=True)
class FetchRequest:
    url: str
    headers: dict[str, str] = field(default_factory=dict)
    limit: int = MAX_PAGE_BYTES
    # Keep the first `limit` bytes of a longer body, instead of failing.
    head_only: bool = False
    # Hang up on anything but HTML.
    html_only: bool = False
    # The reader unzips as it goes.
    keep_gzip: bool = False
    timeout: float | None = None
    # Hang up on video and sound.
    no_media: bool = False
    method: str = "GET"
    body: bytes = b""

    def wants(self, content_type: str) -> bool:
        if self.no_media and content_type.startswith(("video/", "audio/")):
            return "mpegurl" in content_type.lower()
        return not self.html_only or is_html(content_type)

    @property
    def too_large(self) -> Fault:
        return Fault("page-too-large", f"over {max(1, self.limit // 2**20)} MB")


@dataclass(slots=True)
class FetchResult:
    """Either `fault` says why nothing came, or `reply` is what did."""

    reply: Reply
    fault: Fault | None = None
    # The failure is the host's, and may pass.
    transient: bool = False
    seconds: float = 0

    @classmethod
    def failure(cls, url: str, fault: Fault, transient: bool = False) -> "FetchResult":
        return cls(Reply(url, 0, {}, b""), fault, transient)

    @classmethod
    def of(cls, reply: Reply, seconds: float) -> "FetchResult":
        return cls(reply, None, reply.status in _TRANSIENT, seconds)

    @property
    def timed_out(self) -> bool:
        return self.fault in (TIMEOUT, ENDLESS)

    @property
    def problem(self) -> str:
        """What went wrong, in a few words."""
        return self.fault.value if self.fault else f"HTTP {self.reply.status}"

    @property
    def location(self) -> str | None:
        if self.reply.status not in _REDIRECTS or "location" not in self.reply.headers:
            return None
        return absolute(self.reply.headers["location"], self.reply.url)

    @property
    def retry_after(self) -> float | None:
        text = self.reply.headers.get("retry-after", "").strip()
        if not (text and self.transient):
            return None
        try:
            if text[0].isdigit():
                return float(text)
            return max(0, parsedate_to_datetime(text).timestamp() - time.time())
        except (ValueError, OverflowError):
            return None


Fetch = Callable[[FetchRequest], Awaitable[FetchResult]]


def is_html(content_type: str) -> bool:
    return not content_type or "html" in content_type.lower()
