"""Which URLs are the site's own, and the one spelling under which each page is known.

Everything past this module sees public URLs. Only requests use a staging site's address.
"""

import re
from collections.abc import Iterable
from typing import TypeVar

from pipelines.urls import absolute, host_of, origin_of, plain_escapes
from pipelines.urls.rewrite import Rewriter

T = TypeVar("T")

_CACHED_HREFS = 30_000

_TRACKING = re.compile(
    r"(?:utm_\w+|[fg]b?clid|[gw]braid|dclid|msclkid|yclid|srsltid|mc_[ce]id|_ga|_gl|_hs\w+"
    r"|replytocom)=",
    re.IGNORECASE,
)
_SESSION = re.compile(
    r"(?:(?:php|j|asp|os|zen)?_?sess(?:ion)?[_-]?id\w*|oscsid|zenid|cfid|cftoken)=.{6}"
    r"|(?:sid|sess|session)=[0-9a-f]{32}$",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";(?:j|php)?sess(?:ion)?id=[^/?]*|/\(S\(\w+\)\)", re.IGNORECASE)
# Saves a request for each linked picture or download. A wiki's `File:a.jpg` is a page.
_PLAINLY_A_FILE = re.compile(
    r"/[^/:?]+\.(?:jpe?g|png|gif|webp|avif|svg|ico|mp[34]|m4[av]|mov|webm|m3u8|wav|og[gv]|pdf"
    r"|zip|gz|dmg|exe|docx?|xlsx?|pptx?|woff2?)$",
    re.IGNORECASE,
)


class Scope:
    def __init__(self, start: str, public: str | None = None, aliases: Iterable[str] = ()) -> None:
        """`aliases` are hosts that redirected to `start`."""
        self.base, self.site = _bases(start, public)
        self.host = host_of(self.base)
        self._prefixes = {host_of(self.site): self.site.split("/", 3)[3]}
        self._prefixes |= dict.fromkeys([*aliases, self.host], self.base.split("/", 3)[3])
        # Only a staging site's aliases are secrets that must not be published.
        private = [self.base, *(f"http://{host}/" for host in aliases)] if public else []
        self._rewriters = [Rewriter(base, self.site) for base in private if base != self.site]
        self._links: dict[str, str] = {}

    def own(self, url: str) -> str | None:
        """The public URL for one of the site's, whatever its scheme; None for any other."""
        _, _, host, rest = url.split("/", 3)
        prefix = self._prefixes.get(host)
        if prefix is None or not rest.startswith(prefix):
            return None
        return self.site + rest[len(prefix) :]

    def page(self, href: str, base: str | None = None) -> str | None:
        url = absolute(href, base)
        own = url and self.own(url)
        return _respell(own) if own else None

    def request_url(self, url: str) -> str:
        return self.base + url[len(self.site) :] if url.startswith(self.site) else url

    def publicise(self, record: T, shape: type[T]) -> T:
        for rewriter in self._rewriters:
            record = rewriter.record(record, shape)
        return record

    def links(self, hrefs: Iterable[str], base: str) -> list[str]:
        """The distinct pages that `hrefs` lead to, in order."""
        # Menus repeat on every page, so remember the hrefs that do not depend on the page.
        known = self._links if origin_of(base) == origin_of(self.base) else {}
        if len(known) > _CACHED_HREFS:
            known.clear()
        distinct = dict.fromkeys(hrefs)
        pages = [known[x] if x in known else self._link(x, base, known) for x in distinct]
        return list(filter(None, dict.fromkeys(pages)))

    def _link(self, href: str, base: str, known: dict[str, str]) -> str:
        url = self.page(href, base) or ""
        if "?" not in url and _PLAINLY_A_FILE.search(url, url.rfind("/")):
            url = ""
        if href.startswith(("/", "http://", "https://", "mailto:")):
            known[href] = url
        return url


def has_session_id(href: str) -> bool:
    parameters = href.partition("?")[2].split("&")
    return bool(_SESSION_IN_PATH.search(href)) or any(map(_SESSION.match, parameters))


def _bases(start: str, public: str | None) -> tuple[str, str]:
    """The folder that is fetched, and the public folder that it stands for."""
    origin = f"{origin_of(start)}/"
    if not public:
        return origin, origin
    public_path = public.split("/", 3)[3]
    if f"{start}/".startswith(origin + public_path):
        return origin + public_path, public
    return origin, public


def _respell(url: str) -> str:
    url = plain_escapes(url)
    if ";" in url or "(" in url:
        url = _SESSION_IN_PATH.sub("", url)
    if "?" not in url:
        return url
    path, _, query = url.partition("?")
    kept = [
        parameter
        for parameter in query.split("&")
        if parameter and not _TRACKING.match(parameter) and not _SESSION.match(parameter)
    ]
    return f"{path}?{'&'.join(kept)}" if kept else path
