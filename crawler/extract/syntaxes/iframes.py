"""`<iframe>`, `<embed>` and `<object>`."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl

from crawler.extract.source import Source
from crawler.extract.surroundings import hidden_how
from crawler.extract.syntaxes.unknown_players import has_no_picture, is_own_player
from crawler.extract.tree import Element, attributes_of, names_of
from pipelines.model.sighting import Hidden, Sighting, Syntax
from pipelines.model.video_url import PLAYABLE, UrlKind

FRAMES = frozenset({"iframe", "frame", "embed", "object", "amp-iframe", "amp-video-iframe"})

_LOADED_AT_ONCE = ("src", "data", "movie", "flashvars", "url", "filename")
_ADDRESS = re.compile(r"\s*(?:https?:|/|\.\./|www\.|[\w./-]+\.\w+(?:\?|$))", re.IGNORECASE)
_IN_DATA_URL = re.compile(r"data:text/html;(https?://[^;]+)")
_QUOTED = re.compile(r"""["']([^"'\s]+\.\w{3,4})["']""")
_SHARING = re.compile(r"/plugins/(?!video)|share|/widgets?/|/like")


def frame(source: Source, element: Element) -> Sighting | None:
    """A player's URL counts in any attribute, whatever a plug-in has called it."""
    values = _values(element)
    addresses = [(name, value) for name, value in values if _ADDRESS.match(value)]
    addresses += [(name, url[1]) for name, value in values if (url := _IN_DATA_URL.match(value))]
    for name, value in (*addresses, *_parameters(values)):
        place = source.locate(value)
        if place.kind in PLAYABLE or place.kind == UrlKind.PLAYLIST:
            if place.mixed and has_no_picture(element):
                return None
            return _sighting(source, element, name, value)
    for name, value in addresses:
        if re.search("src|url|^data$", name) and is_unlisted_player(source, element, value):
            return _sighting(source, element, name, value)
    return None


def is_unlisted_player(source: Source, element: Element, written: str) -> bool:
    place = source.locate(written)
    if place.kind != UrlKind.UNKNOWN or place.url == source.url:
        return False
    if place.key in source.declared_players:
        return True
    # A known host's other frames are its buttons, posts and comments.
    if any(source.providers.serving(place.url)) and not re.search(r"player\b", place.url):
        return False
    return element.tag == "amp-video-iframe" or is_own_player(place.url, element)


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
        address, _, query = ("", "", value) if name == "flashvars" else value.partition("?")
        if not _SHARING.search(address):
            for _, one in parse_qsl(query[:4096]):
                urls = _QUOTED.findall(one) if one.startswith("{") else [one]
                yield from ((name, url) for url in urls if _ADDRESS.match(url))


def _is_withheld(element: Element, name: str) -> bool:
    """Consent managers blank a frame just as lazy loaders do, but only the latter say so."""
    said = f"{names_of(element)} {' '.join(attributes_of(element))}"
    is_blanked = name == "data-src" and element.get("src") == "about:blank"
    return is_blanked and not re.search("lazy|lozad|load|defer", said)


def _sighting(source: Source, element: Element, name: str, value: str) -> Sighting:
    key = "contentUrl" if source.locate(value).kind == UrlKind.FILE else "embedUrl"
    sighting = Sighting(Syntax.ELEMENT, f"{element.tag} {name}", raw={key: [source.resolve(value)]})
    if name not in _LOADED_AT_ONCE:
        sighting.hidden = (
            Hidden.CONSENT if _is_withheld(element, name) else hidden_how(element, Hidden.LAZY)
        )
    if "embedly" in value and (image := dict(parse_qsl(value.partition("?")[2])).get("image")):
        sighting.raw["thumbnailUrl"] = source.resolve(image)
    return sighting
