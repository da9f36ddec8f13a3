"""`<iframe>`, `<embed>` and `<object>`."""

import re
from collections.abc import Iterator
from itertools import chain
from urllib.parse import parse_qsl

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import all_names_of, hidden_how
from crawler.extract.document.tree import Element, attributes_of
from crawler.extract.hints import layout
from crawler.extract.syntaxes.unknown_players import (
    has_no_picture,
    is_own_player,
    is_too_small,
    shows_no_page,
)
from pipelines.model.fault import Reason
from pipelines.model.sighting import Hidden, Sighting, Syntax
from pipelines.model.video import PLAYABLE, UrlKind
from pipelines.urls import query_of, without_query

TAGS = frozenset({"iframe", "frame", "embed", "object", "amp-iframe", "amp-video-iframe"})

_LOADED_AT_ONCE = ("src", "data", "movie", "flashvars", "url", "filename")
# In these, consent managers name the service or the purpose that a visitor must accept.
_PURPOSES = ("data-name", "data-category", "data-categories", "data-service")
_URL = re.compile(r"\s*(?:https?:|/|\.\./|www\.|[\w./-]+\.\w+(?:\?|$))", re.IGNORECASE)
_IN_DATA_URL = re.compile(r"data:text/html;(https?://[^;]+)")
_QUOTED = re.compile(r"""["']([^"'\s]+\.\w{3,4})["']""")
_SHARING = re.compile(r"/plugins/(?!video)|share|/widgets?/|/like")


def embedded(source: Source, element: Element) -> Sighting | None:
    """The video in an iframe. Its URL counts in any attribute, whatever a plug-in calls it."""
    values = _values(element)
    urls = [(name, value) for name, value in values if _URL.match(value)]
    urls += [(name, url[1]) for name, value in values if (url := _IN_DATA_URL.match(value))]
    for name, value in chain(urls, _parameters(values)):
        found = source.locate(value)
        if found.kind in PLAYABLE or found.kind == UrlKind.PLAYLIST:
            if found.mixed and has_no_picture(element):
                return None
            return _sighting(source, element, name, value)
    for name, value in urls:
        if re.search("src|url|^data$", name) and is_unlisted_player(source, element, value):
            sighting = _sighting(source, element, name, value)
            sighting.framed = _follow(source, element, value)
            return sighting
    return None


def own_page(source: Source, element: Element) -> list[Sighting]:
    """A sighting for an iframe that shows another page of the site, which may have videos."""
    for name, value in _values(element):
        if name.endswith("src") and (url := _follow(source, element, value)):
            sighting = _sighting(source, element, name, value)
            sighting.framed, sighting.ignored = url, Reason.FRAMED
            return [] if is_too_small(element) else [sighting]
    return []


def _follow(source: Source, element: Element, written: str) -> str | None:
    """If an iframe shows another page of the site, add that to the page's links and return it."""
    found = source.locate(written)
    if element.tag not in ("iframe", "frame") or found.kind != UrlKind.UNKNOWN:
        return None
    if (
        not source.is_on_site(found.url)
        or found.url == source.url
        or shows_no_page(element, found.url)
    ):
        return None
    source.framed_pages.append(found.url)
    return found.url


def is_unlisted_player(source: Source, element: Element, written: str) -> bool:
    """Whether a URL from no known provider is a video's player."""
    found = source.locate(written)
    if found.kind != UrlKind.UNKNOWN or found.url == source.url:
        return False
    if found.key in source.declared_players:
        return True
    # A known host's other iframes are its buttons, posts and comments.
    if any(source.providers.serving(found.url)) and not re.search(r"player\b", found.url):
        return False
    return element.tag == "amp-video-iframe" or is_own_player(found.url, element)


def _values(element: Element) -> list[tuple[str, str]]:
    """Attributes and Flash parameters, with the one that a browser loads first."""
    values = list(attributes_of(element).items())
    if element.tag == "object":
        values += [
            (param.get("name", "").lower(), param.get("value", ""))
            for param in list(element.iterchildren("param"))[:50]
        ]
    return sorted(values, key=lambda pair: pair[0] not in _LOADED_AT_ONCE)


def _parameters(values: list[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """URLs that are handed to a wrapper page or to a Flash player."""
    for name, value in values:
        query = value if name == "flashvars" else query_of(value)
        if "." in query and (name == "flashvars" or not _SHARING.search(without_query(value))):
            for _, one in parse_qsl(query[:4096]):
                urls = _QUOTED.findall(one) if one.startswith("{") else [one]
                yield from ((name, url) for url in urls if _URL.match(url))


def _is_withheld(element: Element, name: str) -> bool:
    """Whether a consent manager has blanked the iframe. A lazy loader would name itself."""
    has_purpose = any(map(element.get, _PURPOSES))
    is_blanked = name == "data-src" and (element.get("src") == "about:blank" or has_purpose)
    return is_blanked and not layout.LAZY.search(all_names_of(element))


def _sighting(source: Source, element: Element, name: str, value: str) -> Sighting:
    key = "contentUrl" if source.locate(value).kind == UrlKind.FILE else "embedUrl"
    sighting = Sighting(Syntax.ELEMENT, f"{element.tag} {name}", raw={key: [source.resolve(value)]})
    if name not in _LOADED_AT_ONCE:
        sighting.hidden = (
            Hidden.CONSENT if _is_withheld(element, name) else hidden_how(element, Hidden.LAZY)
        )
    elif re.search(r"<a\s|&lt;a\s", element.get("srcdoc", "")):
        # A browser shows `srcdoc` instead, and that is a link to the player.
        sighting.hidden = Hidden.CLICK
    if "embedly" in value and (image := dict(parse_qsl(query_of(value))).get("image")):
        sighting.raw["thumbnailUrl"] = source.resolve(image)
    return sighting
