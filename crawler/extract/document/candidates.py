"""The few elements of a page that could name a video."""

import re
from collections.abc import Set
from typing import NamedTuple

import msgspec
from lxml import etree

from crawler.extract.document.markers import Markers
from crawler.extract.document.tree import MAX_ATTRIBUTES, Element, LimitError

# Their text may be markup or code.
HOLD_CONTENT = frozenset({"script", "textarea", "noscript", "template"})

_ORDINARY_TAGS = frozenset(
    {"a", "div", "span", "li", "ul", "p", "img", "i", "svg", "use", "button", "section", "figure"}
    | {"symbol", "path", "h2", "h3"}
)
_ORDINARY_ATTRIBUTES = frozenset(
    {"class", "id", "style", "href", "src", "srcset", "sizes", "alt", "title", "target", "rel"}
    | {"width", "height", "role", "type", "loading", "decoding", "aria-label", "aria-hidden"}
    | {"xlink:href", "viewbox", "tabindex", "aria-controls", "aria-labelledby"}
)
_ANY_TAG = frozenset({"*"})
_TAG_NAME = re.compile(rb"<([a-z][\w:.-]*)")
_MAX_TAG_NAMES = 50
# lxml's time to list an element's attributes grows with the square of their number.
_HAS_TOO_MANY = etree.XPath(f"boolean(descendant::*/@*[{MAX_ATTRIBUTES + 1}])")
_as_lines = msgspec.json.Encoder().encode_lines


class Candidates(NamedTuple):
    """Elements with a marker, in the order of the page."""

    elements: list[Element]
    # Wrappers and links that say "video" or "player" somewhere, and no more.
    ordinary: list[Element]


def marked_tags(markers: Markers, html: bytes) -> Set[str]:
    """The names of the tags that may hold a marker. Empty if the page has no marker at all."""
    if markers.match_everything:
        return _ANY_TAG
    text = html.lower()
    names: set[str] = set()
    searched = 0
    for marker in sorted(markers.all.starts(text)):
        start = text.rfind(b"<", searched, marker + 1)
        if _may_be_quoted(text, searched, start) or len(names) > _MAX_TAG_NAMES:
            return _ANY_TAG
        if start >= 0 and (tag := _TAG_NAME.match(text, start)):
            names.add(tag[1].decode())
        searched = marker + 1
    return names | HOLD_CONTENT if searched else names


def candidates(markers: Markers, root: Element, tags: Set[str]) -> Candidates:
    """Search the elements with these tag names for markers."""
    if _HAS_TOO_MANY(root):
        raise LimitError("attributes on one element", MAX_ATTRIBUTES)
    elements = list(root.iter(*tags))
    if markers.match_everything:
        return Candidates(elements, [])
    # One search through all the attributes is far quicker than a search through each.
    text = _as_lines(map(Element.items, elements)).lower()
    marked = [elements[line] for line in markers.all.lines(text)]
    ordinary = [one for one in marked if _is_ordinary(markers, one)]
    names = list({one.tag for one in elements} if tags is _ANY_TAG else tags)
    telling = markers.marked([f"<{name}" for name in names])
    by_name = root.iter(*HOLD_CONTENT, *(name for n, name in enumerate(names) if n in telling))
    wanted = set(marked).difference(ordinary)
    wanted.update(one for one in by_name if one.tag not in HOLD_CONTENT or one.text)
    return Candidates(list(filter(wanted.__contains__, elements)), ordinary)


def _is_ordinary(markers: Markers, element: Element) -> bool:
    return (
        element.tag in _ORDINARY_TAGS
        and _ORDINARY_ATTRIBUTES.issuperset(element.keys())
        and not markers.specific.starts(_as_lines([element.values()]).lower())
    )


def _may_be_quoted(text: bytes, searched: int, position: int) -> bool:
    """Whether a `<` may stand inside an attribute, so that the marker is another element's."""
    if position < 0:
        return False
    double, single = text.rfind(b'"', searched, position), text.rfind(b"'", searched, position)
    return (double > 0 and text[double - 1] == ord("=")) or (
        single > 0 and text[single - 1] == ord("=")
    )
