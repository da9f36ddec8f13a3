"""Resolve URLs as browsers do, spell them as sitemaps need, and take them apart."""

import re
from collections.abc import Container
from functools import lru_cache
from urllib.parse import quote, unquote

from ada_url import join_url, normalize_url
from w3lib.url import url_query_cleaner

# Browsers leave these bare, but XML Schema's anyURI or RFC 3986 forbids them.
_UNFIT = re.compile(r"%(?![0-9A-Fa-f]{2})|[\[\]|^`{}\\\"<> ]")
# A path from the root that a parser would not change, with the origin and fragment around it.
_PLAIN = re.compile(r"(https?://[\w.:-]++|(?!//))(/[\w~!$&()*+,;=:@./?-]*+)(?:#[!-~]*+)?", re.ASCII)
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")


def absolute(href: str, base: str | None = None) -> str | None:
    """The http(s) URL that `href` names, in ASCII, without fragment or password; else None."""
    if "/." in href or not (plain := _PLAIN.fullmatch(href)):
        return parsed(href, base)
    origin, path = plain.groups()
    root = _root(origin, None if origin else base)
    return root and root + path[1:]


@lru_cache(maxsize=256)
def _root(origin: str, base: str | None) -> str | None:
    return parsed(f"{origin}/", base)


def parsed(href: str, base: str | None = None) -> str | None:
    """`absolute` without its shortcut."""
    try:
        url = join_url(base, href) if base else normalize_url(href)
    except ValueError:
        return None
    if not url.startswith(("http://", "https://")):
        return None
    scheme, _, authority, rest = url.partition("#")[0].split("/", 3)
    rest = _UNFIT.sub(lambda unfit: quote(unfit[0]), rest)
    return f"{scheme}//{authority.rpartition('@')[2]}/{rest}"


def plain_escapes(url: str) -> str:
    """Put percent-escapes in upper case, and undo those that are not needed."""
    return _ESCAPE.sub(_plain_escape, url) if "%" in url else url


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def host_of(url: str) -> str:
    """Host and port of a URL that came from `absolute`."""
    return url.split("/", 3)[2]


def bare_host(url: str) -> str:
    """The host and port without a leading `www.`."""
    return host_of(url).removeprefix("www.")


def origin_of(url: str) -> str:
    """Scheme, host and port of a URL that came from `absolute`."""
    return "/".join(url.split("/", 3)[:3])


def path_and_query(url: str) -> str:
    """All that follows the host in a URL that came from `absolute`, from the slash on."""
    return url[url.index("/", len("https://")) :]


def path_of(url: str) -> str:
    """The path of a URL that came from `absolute`."""
    return without_query(path_and_query(url))


def query_of(url: str) -> str:
    """The query, without its question mark."""
    return url.partition("?")[2]


def without_query(url: str) -> str:
    return url.partition("?")[0]


def without_scheme(url: str) -> str:
    return url.partition("://")[2]


def parameters(url: str) -> dict[str, str]:
    """The query's values as written, by their names in lower case. Repeated ones are joined."""
    found: dict[str, list[str]] = {}
    for part in filter(None, query_of(url).replace("&amp;", "&").split("&")):
        name, _, value = part.partition("=")
        found.setdefault(unquote(name).lower(), []).append(value)
    return {name: ",".join(values) for name, values in found.items()}


def with_parameters(url: str, names: Container[str]) -> str:
    """The URL with only these query parameters, which are named in lower case."""
    url = url.replace("&amp;", "&")
    written = (part.partition("=")[0] for part in query_of(url).split("&"))
    kept = [name for name in written if unquote(name).lower() in names]
    return url_query_cleaner(url, kept, unique=False)


_HOME = re.compile(r"/(?:([a-z]{2})(?:[-_][a-z]{2})?(?:/|$))?(?:(?:index|default)\.\w+)?", re.I)


def is_home_url(url: str, site: str = "", language: str | None = None) -> bool:
    """Whether it is the root of its host or of `site`, or the root's folder for `language`."""
    path = f"/{url.removeprefix(site)}" if site and url.startswith(site) else path_and_query(url)
    found = _HOME.fullmatch(path)
    return found is not None and (language or "").lower().startswith((found[1] or "").lower())
