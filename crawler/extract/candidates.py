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
    is_numbered = not markers.match_everything and _LINE(_last(root)) in range(_LAST_LINE)
    elements = _on_lines(root, lines) if is_numbered else list(root.iter())
    marked = markers.marked(list(map(start_tag, elements)))
    return [
        one
        for index, one in enumerate(elements)
        if index in marked or (one.tag in HOLD_CONTENT and not len(one))
    ]


def _last(element: Element) -> Element:
    while len(element):
        element = element[-1]
    return element


def _on_lines(root: Element, lines: list[int]) -> list[Element]:
    """In the page's order, with a few neighbours. Branches on other lines are not entered."""
    found: list[Element] = []
    pending = [(root, _LAST_LINE)]
    while pending:
        element, end = pending.pop()
        first = bisect_left(lines, start := _LINE(element))
        if first == len(lines) or lines[first] > end:
            found.append(element)
        elif start == end:
            found += element.iter()
        else:
            found.append(element)
            pending += reversed(_children_on(element, end, lines))
    return found


def _children_on(parent: Element, end: int, lines: list[int]) -> list[tuple[Element, int]]:
    """Each with the line by which it ends. A tag's own line is where its `>` stands."""
    children = list(parent)
    bounds = [_LINE(parent), *map(_LINE, children), end]
    return [
        (child, after)
        for child, before, after in zip(children, bounds, bounds[2:], strict=False)
        if bisect_left(lines, before) < bisect_right(lines, after)
    ]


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
