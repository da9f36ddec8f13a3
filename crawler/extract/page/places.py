"""Find each player's card, and the text on either side of the player.

A card is the largest element around a player that holds no other video.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

from lxml import etree

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import region_of
from crawler.extract.document.tree import Element, attributes_of, names_of
from crawler.extract.hints import text as hints
from crawler.extract.page import phrasing
from crawler.extract.page.blocks import HEADINGS, Block, are_alike, blocks_from, text_in
from crawler.extract.page.content import opens_extras
from pipelines.model.fault import Reason
from pipelines.model.sighting import Hidden, Region, Sighting, Syntax
from pipelines.values.shapes import first

# A heading with more blocks than this between it and the player is about more than the video.
NEAR = 3

_MAX_BLOCKS = 12
_EARLIER_BLOCKS = 4
# Among several videos, a heading this far above one still tells it from the others.
_LONGEST_SECTION = 40
_LONGEST_ROW = 4
_MAX_LEVELS = 50
_POPUP_LEVELS = 8
_PAGE_WIDE = ("main", "body", "html")
# These hold only a fallback, whereas a facade or a slide has its words inside it.
_WORDLESS = ("video", "iframe", "script", "object", "noscript", "textarea")
_OPENERS = etree.XPath(
    "//*[starts-with(@href, '#') or @data-target or @data-bs-target or @aria-controls"
    " or @data-open]"
)
_OPENING_ATTRIBUTES = ("data-bs-target", "data-target", "data-open", "aria-controls", "href")


@dataclass
class Place:
    """One player, with the blocks on either side of it up to the next card, the nearest first."""

    player: Element
    sighting: Sighting
    key: str
    card: Element
    # These end with the heading of the player's section.
    before: list[Block]
    after: list[Block]
    unread: Iterator[Block]
    # Its name is a link to another page.
    is_teaser: bool = False

    @cached_property
    def is_boxed(self) -> bool:
        """Whether the card holds text. If not, the player stands in the flow of the page's text."""
        return any(map(self.holds, (*self.before[:1], *self.after[:1])))

    @cached_property
    def is_small(self) -> bool:
        """Whether the card is a tile or a teaser, as opposed to a whole article."""
        return sum(map(self.holds, (*self.before, *self.after))) < _MAX_BLOCKS // 2

    @property
    def has_heading_in_card(self) -> bool:
        return self.heading is not None and self.holds(self.heading)

    @cached_property
    def heading(self) -> Block | None:
        """The nearest heading before the player that names something."""
        return next(filter(_is_named_heading, self.before[-1:]), None)

    @cached_property
    def earlier(self) -> list[Block]:
        """The few blocks that come before the heading."""
        return list(islice(self.unread, _EARLIER_BLOCKS))

    @cached_property
    def far_earlier(self) -> list[Block]:
        """The blocks before the heading, as far back as a section may reach."""
        return [*self.earlier, *islice(self.unread, _LONGEST_SECTION)]

    @cached_property
    def outer_heading(self) -> Block | None:
        """A higher heading that stands right above `heading`, with nothing between them."""
        outer = next(filter(could_name, self.earlier[:1]), None)
        is_higher = outer and self.heading and outer.level < self.heading.level <= len(HEADINGS)
        return outer if is_higher else None

    @property
    def section(self) -> list[Block]:
        """The blocks between the heading and the player."""
        return self.before[:-1] if self.before and self.before[-1].is_heading else self.before

    @cached_property
    def line_before(self) -> Block | None:
        return next(filter(could_name, self.before[:1]), None)

    @cached_property
    def bold_before(self) -> Block | None:
        """A line in bold among the last few before the player, or the bold start of one."""
        lines = (block.opening or block for block in self.section[:NEAR])
        return next((one for one in lines if one.is_bold and could_name(one)), None)

    @cached_property
    def line_after(self) -> Block | None:
        return next(filter(could_name, self.after[:1]), None)

    def holds(self, block: Block) -> bool:
        return block.is_in(self.card)


def places_in(source: Source) -> list[Place]:
    """The place of each element that stands for one video in the page's body."""
    players = _players(source)
    has_several = len({key for key, _ in players.values()}) > 1
    openers = _openers(players, source.root)
    for player, (_, opener) in openers.items():
        # A pop-up belongs to the part of the page that opens it, wherever its markup stands.
        if (sighting := players[player][1]).region == Region.FURNITURE:
            sighting.region = region_of(opener)
    if has_several:
        players = _with_openers(players, openers)
    cards = _cards({element: key for element, (key, _) in players.items()})
    stops = set(cards.values())
    reach = _LONGEST_SECTION if has_several else _MAX_BLOCKS
    places = []
    for player, (key, sighting) in players.items():
        walk = partial(
            blocks_from, player, stops=stops, tile=cards[player] if has_several else None
        )
        before, unread = _up_to_heading(walk(backwards=True), reach)
        after = list(islice(walk(enter=player.tag not in _WORDLESS), _MAX_BLOCKS // 2))
        places.append(Place(player, sighting, key, cards[player], before, after, unread))
    for row in _rows(places):
        _share_labels(row)
        _share_columns(row)
    return places


def could_name(block: Block) -> bool:
    """Whether a block is a heading, or a line that reads like one."""
    text = block.text
    if not phrasing.as_title(text) or phrasing.is_aside(text) or opens_extras(block):
        return False
    if block.is_heading or phrasing.is_label(text) or phrasing.is_host_signature(text):
        return True
    return phrasing.is_long_label(text) and (block.is_bold or text.endswith(":"))


def _rows(places: list[Place]) -> Iterator[list[Place]]:
    """The runs of a few different videos that have no text between them."""
    rows: list[list[Place]] = []
    for place in places:
        last = rows[-1][-1] if rows else None
        if last and not last.after and not place.before and last.key != place.key:
            rows[-1].append(place)
        else:
            rows.append([place])
    return (row for row in rows if 1 < len(row) <= _LONGEST_ROW)


def _share_labels(row: list[Place]) -> None:
    """Give each player of a row its own label, if a row of as many stands above or below it."""
    count, below = len(row), row[-1].after
    above = [*row[0].before, *islice(row[0].unread, count + _EARLIER_BLOCKS)]
    row[0].unread = iter(above[len(row[0].before) :])
    if len(above) >= count and are_alike(above[:count], could_name):
        for place, label in zip(row, reversed(above[:count]), strict=True):
            place.before, place.unread = [label], iter(above[count:])
    elif len(below) >= count and are_alike(below[:count], could_name):
        for place, label in zip(row, below, strict=False):
            place.after = [label]


def _share_columns(row: list[Place]) -> None:
    """Give each player of a grid's row the text in its column of the rows above and below."""
    box = row[0].card.getparent()
    if box is None or list(box) != [place.card for place in row]:
        return
    for place, blocks in zip(row, _cells(box.getprevious(), len(row)), strict=False):
        place.before, place.unread = _up_to_heading(reversed(blocks), _MAX_BLOCKS)
    for place, blocks in zip(row, _cells(box.getnext(), len(row)), strict=False):
        place.after = blocks


def _cells(row: Element | None, count: int) -> list[list[Block]]:
    """The blocks of each cell, if the row has that many and each holds running text."""
    if row is None or len(row) != count or any(cell.tag not in ("div", "td") for cell in row):
        return []
    if next(row.iter(*_WORDLESS), None) is not None:
        return []
    cells = [list(islice(blocks_from(x, enter=True, within=x), NEAR)) for x in row]
    return cells if all(any(phrasing.is_prose(x.text) for x in cell) for cell in cells) else []


def _up_to_heading(blocks: Iterator[Block], reach: int) -> tuple[list[Block], Iterator[Block]]:
    """Split the blocks before a player after the heading of its section.

    A heading such as "Video" names nothing, so a higher one before it takes its place.
    """
    before: list[Block] = []
    generic = None
    for block in islice(blocks, reach):
        before.append(block)
        if _is_named_heading(block):
            break
        if generic is None and block.heading is not None:
            generic = block
    if generic and not (before[-1].level < generic.level and _is_named_heading(before[-1])):
        return before[: before.index(generic) + 1], iter(())
    return before, blocks


def _is_named_heading(block: Block) -> bool:
    return block.is_heading and bool(phrasing.as_title(block.text)) and not opens_extras(block)


def _players(source: Source) -> dict[Element, tuple[str, Sighting]]:
    shown = [
        (element, key, sighting)
        for element, sighting in source.placed
        if sighting.syntax in (Syntax.ELEMENT, Syntax.SCRIPT)
        and sighting.ignored in (None, Reason.TEASER, Reason.FRAMED)
        and sighting.hidden != Hidden.DATA
        and sighting.region != Region.HEAD
        and (key := _key(source, sighting))
    ]
    # Once a script has built its player, the player marks the place.
    built = {key for element, key, _ in shown if element.tag == "video"}
    shown = [each for each in shown if not (each[0].tag == "script" and each[1] in built)]
    videos = Counter(element for element, _ in {(element, key) for element, key, _ in shown})
    # A playlist's element says nothing about any one of its videos.
    return {element: (key, sighting) for element, key, sighting in shown if videos[element] == 1}


def _key(source: Source, sighting: Sighting) -> str:
    url = first([sighting.raw.get("embedUrl"), sighting.raw.get("contentUrl")])
    return (source.locate(str(url)).key or str(url)) if url else ""


def _openers(players: Iterable[Element], root: Element) -> dict[Element, tuple[Element, Element]]:
    """For each player in a pop-up: the pop-up, and the link or button that opens it."""
    popups = {one: box for one in players if (box := _popup_around(one)) is not None}
    if not popups:
        return {}
    by_target: dict[str, Element] = {}
    element: Element
    for element in _OPENERS(root):  # type: ignore[assignment, union-attr]
        target = next(filter(None, map(element.get, _OPENING_ATTRIBUTES)), "")
        by_target.setdefault(target.removeprefix("#"), element)
    openers: dict[Element, tuple[Element, Element]] = {}
    for player, popup in popups.items():
        for name, value in attributes_of(popup).items():
            target = value.removeprefix("#")
            if target and (name == "id" or target != value) and target in by_target:
                openers.setdefault(player, (popup, by_target[target]))
    return openers


def _popup_around(player: Element) -> Element | None:
    boxes = reversed(list(islice(player.iterancestors(), _POPUP_LEVELS)))
    popups = (x for x in boxes if x.tag not in _PAGE_WIDE and hints.POPUP.search(names_of(x)))
    return next(popups, None)


def _with_openers(
    players: dict[Element, tuple[str, Sighting]], openers: dict[Element, tuple[Element, Element]]
) -> dict[Element, tuple[str, Sighting]]:
    """Put the link or button that opens it in the place of each pop-up that has no words."""
    moved: dict[Element, tuple[str, Sighting]] = {}
    for player, video in players.items():
        popup, opener = openers.get(player, (player, player))
        stays = opener is player or opener in moved or phrasing.as_title(text_in(popup))
        moved.setdefault(player if stays else opener, video)
    return moved


def _cards(keys: dict[Element, str]) -> dict[Element, Element]:
    paths = {one: list(islice(one.iterancestors(), _MAX_LEVELS)) for one in keys}
    held = Counter(box for box, _ in {(box, keys[one]) for one in keys for box in paths[one]})
    cards = {}
    for player, path in paths.items():
        card = player
        for box in path:
            if held[box] > 1 or box.tag in _PAGE_WIDE or card.tag == "article":
                break
            if len(keys) > 1 and _is_tile(card):
                break
            card = box
        cards[player] = card
    return cards


def _is_tile(box: Element) -> bool:
    """Whether it has a heading, as has a neighbour of its class, which may hold no video."""
    if not (names := box.get("class")):
        return False
    alike = [x for x in (box.getprevious(), box.getnext()) if x is not None]
    alike = [x for x in alike if x.get("class") == names]
    return bool(alike) and _has_heading(box) and any(map(_has_heading, alike))


def _has_heading(box: Element) -> bool:
    return next(box.iter(*HEADINGS), None) is not None
