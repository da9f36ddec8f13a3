"""Record what a page declares that it is for, and where its players stand."""

import re
from collections.abc import Iterable
from itertools import islice
from zlib import crc32

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import region_of
from crawler.extract.document.tree import Element, attributes_of, text_of
from crawler.extract.hints import outline as hints
from crawler.extract.page.content import Content
from crawler.extract.page.running_text import RunningText
from crawler.extract.syntaxes.video_objects import Node, local, types_of
from pipelines.model.page import Declarations
from pipelines.model.sighting import Hidden, Outline, Placement, Region, Sighting, Syntax
from pipelines.model.video import UrlKind
from pipelines.urls import absolute, host_of

_NUMBER = re.compile(r"\d+")
_TO_CHECKOUT = re.compile("cart|ticket|billet|entradas|eventbrite")
_BUTTON = re.compile("btn|button")
_IFRAMES = ("iframe", "embed", "object")
_MOST_BUTTONS = 30
_MOST_LEVELS = 30
_MOST_SIBLINGS = 6
_LONGEST_STYLE = 300
# What templates are built of. Paragraphs and headings differ from page to page.
_BOXES = ("div", "section", "header", "nav", "aside")


def outline_of(source: Source, nodes: Iterable[Node], content: Content) -> Outline:
    """Describe a page that has videos, and give each of its players a placement."""
    shown = [(element, one) for element, one in source.placed if _is_shown(one)]
    own = (one for one, seen in shown if seen.region != Region.FURNITURE and not seen.ignored)
    player = next(own, None)
    heading = content.heading
    spine = {x for one in (player, heading) if one is not None for x in (one, *one.iterancestors())}
    classes = " ".join(one.get("class", "") for one in spine if one.tag in ("body", "article"))
    outline = Outline(
        og_type=source.meta.get("og:type", "")[:40].lower(),
        types=_declared_types(nodes, {*spine, *(element for element, _ in source.placed)}),
        video_post=hints.VIDEO_POST.search(classes.lower()) is not None,
        layout=0 if player is None else _layout(player),
    )
    declarations = Declarations(source.url, outline)
    has_video = source.declared_players or not all(one.ignored for _, one in source.placed)
    most_words = declarations.words_to_count if has_video or declarations.video_type else 0
    text = RunningText(content.element, spine)
    placements = text.read(dict(shown), most_words)
    for element, sighting in shown:
        sighting.placement = placements.get(element) or Placement()
        _note_iframe(source, element, sighting, sighting.placement)
    outline.words, outline.pictures = text.words, text.pictures
    outline.sections, outline.has_transcript = len(text.headings), text.has_transcript
    if text.words < most_words:
        outline.types += _implied_types(content.element, text.headings)
    return outline


def _is_shown(sighting: Sighting) -> bool:
    """Whether the place of its element in the HTML is the place of a player on the page."""
    is_element = sighting.syntax in (Syntax.ELEMENT, Syntax.MICRODATA, Syntax.RDFA)
    return is_element and sighting.hidden != Hidden.DATA and sighting.region != Region.HEAD


def _declared_types(nodes: Iterable[Node], elements: Iterable[Element]) -> list[str]:
    """Of microdata, only the items around the heading and the player are the page's subjects."""
    types: set[str] = set()
    for node in nodes:
        entity = node.get("mainEntity")
        types |= types_of(node) | (types_of(entity) if isinstance(entity, dict) else set())
    items = (one.get("itemtype") for one in elements if not one.get("itemprop"))
    return sorted({name[:40] for name in (*types, *map(local, filter(None, items)))})


def _implied_types(content: Element, headings: list[str]) -> list[str]:
    """Tell a page's subject from its buttons and subheadings, for a page that declares none."""
    links = [
        one
        for one in islice(content.iter("a"), _MOST_BUTTONS)
        if _TO_CHECKOUT.search(one.get("href", "")) or _BUTTON.search(one.get("class", ""))
    ]
    buttons = *islice(content.iter("button", "input"), _MOST_BUTTONS), *links
    labels = {
        one: (one.get("value", "") if one.tag == "input" else text_of(one))[:100].strip().lower()
        for one in buttons
    }
    if any(map(hints.BUY.search, labels.values())):
        return ["product"]
    if any(map(hints.INGREDIENTS.search, headings)):
        return ["recipe"]
    if any(map(hints.TALK.search, headings)):
        return ["talk"]
    # A venue has such a button in the menu of every page.
    tickets = (one for one, label in labels.items() if hints.TICKETS.search(label))
    return ["tickets"] if any(region_of(one) != Region.FURNITURE for one in tickets) else []


def _note_iframe(
    source: Source, element: Element, sighting: Sighting, placement: Placement
) -> None:
    # A lazy loader copies the URL as it is, while other scripts may turn it into a player's.
    if element.tag not in _IFRAMES or sighting.hidden not in (None, Hidden.LAZY):
        return
    written = attributes_of(element).get(sighting.via.partition(" ")[2] or "src")
    url = written and absolute(source.resolve(written))
    if url and host_of(url) == host_of(source.url):
        placement.wrapper = url
    elif url and source.locate(url).kind == UrlKind.WATCH_PAGE and source.providers.match(url):
        placement.watch_url = url


def _layout(player: Element) -> int:
    parts = [_roughly(f"{player.get('width')} {player.get('height')}")]
    for box in (player, *islice(player.iterancestors(), _MOST_LEVELS)):
        above = islice(box.itersiblings(*_BOXES, preceding=True), _MOST_SIBLINGS)
        parts += [_shape(box), *sorted(set(map(_shape, above)))]
    return crc32(" ".join(parts).encode(errors="ignore"))


def _shape(element: Element) -> str:
    """Its tag, first class and style. Later classes often name the page's tags or author."""
    first_class = element.get("class", "").strip().partition(" ")[0]
    style = element.get("style", "").partition("url(")[0]
    return f"{element.tag}.{_NUMBER.sub('', first_class)} {_roughly(style)} {element.get('hidden')}"


def _roughly(sizes: str) -> str:
    """Make numbers equal that are within the same power of two."""
    return _NUMBER.sub(lambda number: str(int(number[0]).bit_length()), sizes[:_LONGEST_STYLE])
