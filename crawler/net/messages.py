"""A request, the faults that can end one, and a response's headers as a browser reads them."""

import re
from collections.abc import Callable, Coroutine, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote_from_bytes

from pipelines.model.answers import FetchResult as FetchResult
from pipelines.model.fault import Cause, Fault

MAX_PAGE_BYTES = 20 * 2**20
MAX_SITEMAP_BYTES = 100 * 2**20

# No wording quotes the underlying error, which may name a staging host or a proxy.
_UNREACHABLE = {
    Cause.INVALID_URL: "an invalid URL",
    Cause.SKIPPED: "a downloader middleware that skipped it",
    Cause.UNKNOWN_HOST: "an unknown host name",
    Cause.CONNECTION_REFUSED: "a refused connection",
    Cause.CONNECTION_FAILED: "a failed connection",
    Cause.TIMEOUT: "a timeout",
    Cause.CERTIFICATE_EXPIRED: "a certificate that is out of date",
    Cause.CERTIFICATE_NAME: "a certificate for another name",
    Cause.CERTIFICATE_CHAIN: "a certificate whose chain leads to no trusted authority",
    Cause.CERTIFICATE_UNTRUSTED: "a certificate that cannot be trusted",
    Cause.CUT_SHORT: "a response that was cut short",
    Cause.BAD_COMPRESSION: "damaged compression",
}

ENDLESS = Fault("page-too-large", "a response that did not end in time", cause=Cause.ENDLESS)
OTHER_HOST = Fault("not-checked", "another host", "--no-external is set", Cause.OTHER_HOST)
HOST_ABANDONED = Fault("not-checked", "a host that is down or busy", cause=Cause.HOST_ABANDONED)
PRIVATE_ADDRESS = Fault("private-address", "a private address", cause=Cause.PRIVATE_ADDRESS)
REDIRECT_LOOP = Fault("redirect-loop", "too many redirects", cause=Cause.REDIRECT_LOOP)
# How a host that was named without a scheme shows that it has no https.
NO_HTTPS = (Cause.CONNECTION_REFUSED, Cause.CONNECTION_FAILED, Cause.TIMEOUT)
# Only the first line of these counts.
_SINGLE = {"content-length", "content-range", "etag", "last-modified", "retry-after"}
_WITH_URLS = {"link", "location", "refresh"}
_ASCII = bytes(range(128))
_MEDIA_TYPE = re.compile(r'(?:^|,)\s*(([\w.+-]+/[\w.+-]+)\s*(?:;(?:"[^"]*"|[^,])*)?)', re.ASCII)


def unreachable(cause: Cause) -> Fault:
    return Fault("page-unreachable", _UNREACHABLE[cause], cause=cause)


TIMEOUT = unreachable(Cause.TIMEOUT)


@dataclass(slots=True)
class FetchRequest:
    url: str
    headers: dict[str, str] = field(default_factory=dict)
    limit: int = MAX_PAGE_BYTES
    # Keep the first `limit` bytes of a longer body, instead of failing.
    head_only: bool = False
    # Hang up on anything but HTML.
    html_only: bool = False
    # Leave the body zipped, for a reader that unzips as it goes.
    keep_gzip: bool = False
    # Ask the public site, even if a build folder stands for it.
    from_web: bool = False
    timeout: float | None = None
    # Hang up on video and sound.
    no_media: bool = False
    method: str = "GET"
    body: bytes = b""

    def accepts(self, content_type: str) -> bool:
        if self.no_media and content_type.startswith(("video/", "audio/")):
            return "mpegurl" in content_type.lower()
        return not self.html_only or is_html_type(content_type)

    @property
    def too_large(self) -> Fault:
        size = f"over {max(1, self.limit // 2**20)} MB"
        return Fault("page-too-large", size, cause=Cause.TOO_LARGE)


Fetch = Callable[[FetchRequest], Coroutine[Any, Any, FetchResult]]


def is_html_type(content_type: str) -> bool:
    return not content_type or "html" in content_type.lower()


_SINGLE |= {"location", "refresh"}


def decoded_headers(headers: Mapping[bytes, Sequence[bytes]]) -> dict[str, str]:
    decoded = {}
    for raw_name, values in headers.items():
        name = raw_name.decode("latin-1").lower()
        # Lines stay apart, because a value may hold commas.
        lines = b"\n".join(values[:1] if name in _SINGLE else values)
        if name == "content-type":
            decoded[name] = content_type_in(values)
        elif name in _WITH_URLS:
            # The server gets back the very bytes that it sent, whatever their encoding.
            decoded[name] = quote_from_bytes(lines, _ASCII)
        else:
            decoded[name] = lines.decode("utf-8", "replace")
    return decoded


def content_type_in(values: Sequence[bytes]) -> str:
    """Take the last valid type. If it merely repeats the one before, that one's charset holds."""
    chosen = chosen_type = ""
    for value, media_type in _MEDIA_TYPE.findall(b",".join(values).decode("latin-1")):
        if media_type.lower() != chosen_type or "charset" in value.lower():
            chosen, chosen_type = value, media_type.lower()
    return chosen
