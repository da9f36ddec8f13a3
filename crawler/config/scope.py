"""Decide which URLs are the site's own, and give each page one spelling.

The rest of vidmap sees public URLs. Only requests use a staging site's URLs.
"""

import re
from collections.abc import Iterable
from typing import TypeVar

from w3lib.url import url_query_cleaner

from pipelines.urls import (
    absolute,
    host_of,
    origin_of,
    path_and_query,
    plain_escapes,
    query_of,
    without_scheme,
)
from pipelines.urls.file_types import AUDIO_EXTENSIONS, BROWSER_FILES, IMAGE_EXTENSIONS, MANIFESTS
from pipelines.urls.rewrite import Rewriter

T = TypeVar("T")

_CACHED_HREFS = 30_000
# A path from the root that needs no resolving or respelling. Most links are such.
_SIMPLE_PATH = re.compile(r"/(?!/)[\w/-]*", re.ASCII)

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
# Links to these are not requested.
_FILE_EXTENSIONS = {
    *(*BROWSER_FILES, *MANIFESTS, *AUDIO_EXTENSIONS, *IMAGE_EXTENSIONS, "ogg", "woff", "woff2"),
    *("pdf", "zip", "gz", "dmg", "exe", "doc", "docx", "xls", "xlsx", "ppt", "pptx"),
}


class Scope:
    def __init__(self, start: str, public: str | None = None, aliases: Iterable[str] = ()) -> None:
        """`aliases` are hosts that redirected to `start`."""
        self.base, self.site = _bases(start, public)
        self.host = host_of(self.base)
        self._prefixes = {host_of(self.site): path_and_query(self.site)}
        self._prefixes |= dict.fromkeys([*aliases, self.host], path_and_query(self.base))
        # Only a staging site's aliases are secrets that must not be published.
        private = [self.base, *(f"http://{host}/" for host in aliases)] if public else []
        self._rewriters = [Rewriter(base, self.site) for base in private if base != self.site]
        self._is_whole_host = path_and_query(self.base) == "/"
        self._links: dict[str, str] = {}

    def own(self, url: str) -> str | None:
        """Return the public form of one of the site's URLs, whatever its scheme, or else None."""
        prefix, rest = self._prefixes.get(host_of(url)), path_and_query(url)
        if prefix is None or not rest.startswith(prefix):
            return None
        return self.site + rest[len(prefix) :]

    def page(self, href: str, base: str | None = None) -> str | None:
        url = absolute(href, base)
        own = url and self.own(url)
        return _respell(own) if own else None

    def request_url(self, url: str) -> str:
        return self.base + url[len(self.site) :] if url.startswith(self.site) else url

    def with_public_scheme(self, url: str) -> str:
        """Return the URL to resolve a page's references against, so that `//host/` comes right."""
        if self.base == self.site:
            return url
        return self.site.removesuffix(without_scheme(self.site)) + without_scheme(url)

    def publicise(self, record: T, shape: type[T]) -> T:
        for rewriter in self._rewriters:
            record = rewriter.record(record, shape)
        return record

    def links(self, hrefs: Iterable[str], base: str) -> list[str]:
        """Return the distinct pages that `hrefs` lead to, in order."""
        distinct = dict.fromkeys(hrefs)
        if host_of(base) == self.host:
            # Menus repeat on every page, so remember the hrefs that do not depend on the page.
            known = self._links
            if len(known) > _CACHED_HREFS:
                known.clear()
            pages = [known[x] if x in known else self._link_on_site(x, base) for x in distinct]
        else:
            pages = [self._link(href, base) for href in distinct]
        return list(filter(None, dict.fromkeys(pages)))

    def _link_on_site(self, href: str, base: str) -> str:
        if self._is_whole_host and _SIMPLE_PATH.fullmatch(href):
            url = self._links[href] = self.site + href[1:]
            return url
        url = self._link(href, base)
        if href.startswith(("/", "http://", "https://", "mailto:")):
            self._links[href] = url
        return url

    def _link(self, href: str, base: str) -> str:
        """Return the page that `href` leads to, or "" if it is no page of the site."""
        url = self.page(href, base) or ""
        return "" if _is_plainly_a_file(url) else url


def _is_plainly_a_file(url: str) -> bool:
    stem, _, extension = url.rpartition("/")[2].rpartition(".")
    # A wiki's `File:a.jpg` is a page.
    return (
        bool(stem) and extension.lower() in _FILE_EXTENSIONS and ":" not in stem and "?" not in url
    )


def has_session_id(href: str) -> bool:
    parameters = query_of(href).split("&")
    return bool(_SESSION_IN_PATH.search(href)) or any(map(_SESSION.match, parameters))


def _bases(start: str, public: str | None) -> tuple[str, str]:
    """Return the folder that is fetched, and the public folder that it stands for."""
    origin = f"{origin_of(start)}/"
    if not public:
        return origin, origin
    public_path = path_and_query(public)[1:]
    if f"{start}/".startswith(origin + public_path):
        return origin + public_path, public
    return origin, public


def _respell(url: str) -> str:
    url = plain_escapes(url)
    if ";" in url or "(" in url:
        url = _SESSION_IN_PATH.sub("", url)
    if "?" not in url:
        return url
    unwanted = [
        parameter.partition("=")[0]
        for parameter in query_of(url).split("&")
        if _TRACKING.match(parameter) or _SESSION.match(parameter)
    ]
    return url_query_cleaner(url, unwanted, remove=True, unique=False)
