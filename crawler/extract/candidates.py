"""The few elements of a page that could name a video, found without visiting the rest."""

from bisect import bisect_left, bisect_right
from operator import attrgetter

from crawler.extract.limits import MAX_ATTRIBUTES, LimitError
from crawler.extract.markers import Markers, folded
from crawler.extract.tree import Element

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
# The parser numbers no line beyond this.
_LAST_LINE = 65_535
_LINE = attrgetter("sourceline")


def candidates(markers: Markers, root: Element, lines: list[int]) -> list[Element]:
    """The elements with a marker in their tag or content. `lines` are those that hold one."""
    elements = list(root.iter())
    if not markers.match_everything and _LINE(elements[-1]) in range(_LAST_LINE):
        elements = _on_lines(elements, lines)
    marked = markers.marked(list(map(start_tag, elements)))
    return [
        one
        for index, one in enumerate(elements)
        if index in marked or (one.tag in HOLD_CONTENT and not len(one))
    ]


def _on_lines(elements: list[Element], lines: list[int]) -> list[Element]:
    """Content may run on from the element before a line, and a tag's line is where it ends."""
    found, end = [], 0
    for line in lines:
        start = max(end, bisect_left(elements, line, key=_LINE) - 1)
        end = bisect_right(elements, line, start, key=_LINE) + 1
        found += elements[start:end]
    return found


def start_tag(element: Element) -> str:
    # lxml's time to list the values grows with the square of their number.
    if len(names := element.keys()) > MAX_ATTRIBUTES:
        raise LimitError("attributes on one element", MAX_ATTRIBUTES)
    return f"<{element.tag} {' '.join(names + element.values())}" if names else f"<{element.tag}"  # type: ignore[operator]


def is_ordinary(markers: Markers, element: Element) -> bool:
    """It says "video" or "player" somewhere, as most wrappers and links do, and no more."""
    return (
        element.tag in _ORDINARY_TAGS
        and _ORDINARY_ATTRIBUTES.issuperset(element.keys())
        and not markers.match_everything
        and not markers.specific.within(folded(start_tag(element)))
    )
