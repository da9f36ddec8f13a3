"""Decide which heading, text and picture belong to each video of a page.

What a player's card holds is its video's. Where players and text simply follow one another, the
text between two players goes to one of them, by the pattern that the whole page follows.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import islice, pairwise, takewhile

from crawler.extract.page import wording
from crawler.extract.page.blocks import HEADINGS, Block
from crawler.extract.page.content import Content, paragraphs
from crawler.extract.page.pictures import card_picture
from crawler.extract.page.places import MAX_BLOCKS, Place, could_name, places_in
from crawler.extract.source import Source
from crawler.extract.tree import Element
from pipelines.model.card import Card
from pipelines.model.sighting import Region
from pipelines.model.video import MAX_DESCRIPTION, MAX_TITLE
from pipelines.values.text import tidy

# A heading with more blocks than this between it and the player is about more than the video.
_NEAR = 3
# A label of this many characters says enough to be part of the description as well.
_TELLING = 50
_LEAD_IN = 30


def read_cards(source: Source, content: Content) -> list[Place]:
    """Give each player's sighting its card."""
    places = places_in(source)
    in_content = {one.key: one for one in places if one.sighting.region != Region.FURNITURE}
    reader = _CardReader(source, content, list(in_content.values()))
    cards = [reader.read(place) for place in places]
    shown = {(card.picture, place.key) for card, place in zip(cards, places, strict=True)}
    uses = Counter(picture for picture, _ in shown)
    for place, card in zip(places, cards, strict=True):
        # A picture on the cards of several videos is an icon or a placeholder.
        card.picture = card.picture if uses[card.picture] == 1 else None
        place.sighting.card = card
    return places


class _CardReader:
    """Reads the cards in the order of the page, since a video may continue a section."""

    def __init__(self, source: Source, content: Content, places: list[Place]) -> None:
        self._source = source
        self._content = content
        self._page_headings = content.page_headings
        self._is_alone = len(places) == 1
        self._next = {one.key: other for one, other in pairwise(places)}
        in_flow = [place for place in places if not place.is_boxed]
        self._names_follow = len(in_flow) > 1 and self._are_named_below(in_flow)
        self._texts_follow = self._names_follow or _are_described_below(in_flow)
        # The heading and the text under which the last video stood.
        self._section_heading: Block | None = None
        self._section_text: list[str] = []
        self._last_heading: Block | None = None

    def read(self, place: Place) -> Card:
        caption = _caption(place)
        names = [name for name in self._names(place, caption) if name]
        own = (name for name in names if not self._is_page_heading(name))
        titles = map(_title, own)
        name = next(iter(names), None)
        passages = self._passages(place, name)
        if shared := self._section_passage(place, passages):
            # The section's text is about several videos, so this one's label goes before it.
            passages = [[*_label(name), *shared]]
        is_tile = not self._is_alone and self._is_small(place)
        return Card(
            titles=list(dict.fromkeys(filter(None, titles))),
            passages=passages,
            caption=tidy(caption.text, MAX_DESCRIPTION) if caption else None,
            picture=card_picture(self._source, place.player, place.card if is_tile else None),
            link=self._link(place, names),
        )

    def _names(self, place: Place, caption: Block | None) -> list[Block | None]:
        """The blocks that could name the video, the likeliest first."""
        caption = caption if caption and could_name(caption) else None
        if self._is_alone:
            is_apart = not self._is_page_heading(place.heading) or not place.holds(place.before[-1])
            inner = (
                _names_in_card(place)
                if is_apart and place.is_boxed and self._is_small(place)
                else []
            )
            return [caption, *inner[:1], place.heading, place.line_before]
        self._section_heading = place.heading or (None if place.is_boxed else self._section_heading)
        if place.is_boxed and (inner := _names_in_card(place)):
            return [*inner[:1], caption, *inner[1:], place.heading]
        if self._names_follow:
            return [caption, place.line_after, self._section_heading]
        if self._has_own_heading(place):
            return [place.heading, caption, place.line_before]
        return [caption, place.line_before, self._section_heading]

    def _has_own_heading(self, place: Place) -> bool:
        """Whether a heading is near the video, and has no other video under it."""
        following = self._next.get(place.key)
        if not place.heading or self._is_page_heading(place.heading):
            return False
        if following and not any(block.is_heading for block in following.before):
            return False
        return len(place.before) <= _NEAR + 1 or not place.line_before

    def _passages(self, place: Place, name: Block | None) -> list[list[str]]:
        """The texts before and after the player that could describe it, the likeliest first."""
        before = place.section
        is_headed = len(before) < len(place.before) and len(before) <= _NEAR
        after = self._text_after(place, name)
        if place.is_boxed:
            inside = [[block for block in side if place.holds(block)] for side in (before, after)]
            if paragraphs(block for side in inside for block in side if block is not name):
                before, after = inside
            elif name and place.holds(name) and not name.is_heading:
                return []
        elif self._names_follow:
            before = []
        texts_before = paragraphs(block for block in before if block is not name)
        texts_before = texts_before[::-1] if is_headed else texts_before[:1]
        texts_after = [[text] for text in paragraphs(block for block in after if block is not name)]
        is_telling = name is not None and len(name.text) >= _TELLING
        if name is place.line_before and (is_telling or (texts_before and not self._texts_follow)):
            texts_before += _label(name)
        is_own_section = is_headed and not self._is_page_heading(place.heading)
        is_introduced = bool(before) and before[0].text.endswith(":") and before[0] is not name
        if is_own_section or is_introduced or not (self._texts_follow or place.is_boxed):
            return list(filter(None, [texts_before, *texts_after[:2]]))
        return list(filter(None, [*texts_after[:2], texts_before]))

    def _text_after(self, place: Place, name: Block | None) -> list[Block]:
        """Up to the next heading or label, unless that is the video's own."""
        own = next((at + 1 for at, block in enumerate(place.after) if block is name), 0)
        after = place.after[:own] + list(takewhile(lambda x: not x.is_heading, place.after[own:]))
        following = None if self._names_follow or place.is_boxed else self._next.get(place.key)
        label = following.line_before if following else None
        return [block for block in after if not label or block.text != label.text]

    def _section_passage(self, place: Place, own: list[list[str]]) -> list[str]:
        """For a video with no text of its own, the text that introduces its group."""
        previous, self._last_heading = self._last_heading, place.heading
        if own or self._is_alone or self._is_page_heading(place.heading):
            is_shared = own and not place.is_boxed and not self._texts_follow
            self._section_text = own[0] if is_shared else []
            return []
        is_peer = not place.heading or (previous and previous.style == place.heading.style)
        if place.earlier or not is_peer:
            opening = (block for block in place.earlier if not block.is_heading)
            self._section_text = paragraphs(islice(opening, 1))
        return self._section_text

    def _are_named_below(self, places: list[Place]) -> bool:
        """Whether the page puts each video's name under its player."""
        below = [place.line_after for place in places]
        above = [place.line_before for place in places]
        if not _are_alike(below, lambda line: not line.text.endswith(":")):
            return False
        # With only two videos, large headings may as well open the second's section and a last one.
        if len(places) == 2 and any(line and line.style[0] in ("h1", "h2") for line in below):
            return False
        return not _are_alike(above, lambda line: not self._is_page_heading(line))

    def _is_page_heading(self, block: Block | None) -> bool:
        heading = block.heading if block else None
        return heading is not None and heading in self._page_headings

    def _is_small(self, place: Place) -> bool:
        """Whether the card is a tile or a teaser, as opposed to a whole article."""
        return sum(map(place.holds, (*place.before, *place.after))) < MAX_BLOCKS // 2

    def _link(self, place: Place, names: list[Block]) -> str | None:
        """The page that the video's name links to, or else the first that its card does."""
        if self._is_alone:
            # Menus have links whose class makes them look like headings.
            linked = [name for name in names if name.heading is not None][:1]
        else:
            linked = [*names[:1], *(name for name in names if name.is_heading)][:2]
        links: Iterable[Element | None] = [name.link for name in linked]
        if url := next(filter(None, map(self._content.other_page, links)), None):
            place.is_teaser = True
            return url
        if not (place.sighting.ignored or (names and place.is_boxed and self._is_small(place))):
            return None
        links = [*place.player.iterancestors("a"), *islice(place.card.iter("a"), _NEAR)]
        return next(filter(None, map(self._content.other_page, links)), None)


def _label(name: Block | None) -> list[str]:
    """A name that is no heading, as a sentence."""
    if not name or name.is_heading:
        return []
    text = name.text.rstrip(":")
    return [f"{text}." if text[-1:].isalnum() else text]


def _title(name: Block) -> str | None:
    """A short label keeps its colon, by which selection knows that it only leads in."""
    leads_in = name.text.endswith(":") and len(name.text) <= _LEAD_IN and not name.is_heading
    return tidy(name.text if leads_in else wording.as_title(name.text), MAX_TITLE)


def _names_in_card(place: Place) -> list[Block]:
    before, after = (list(filter(place.holds, side)) for side in (place.before, place.after))
    above = [place.heading] if place.heading and place.holds(place.heading) else []
    if above and (outer := next(filter(place.holds, place.earlier[:1]), None)):
        # A much smaller heading right under another is its subtitle.
        is_subtitle = outer.level + 1 < above[0].level <= len(HEADINGS) and could_name(outer)
        above = [outer, *above] if is_subtitle else above
    # A heading after running text opens another section.
    opening = takewhile(lambda block: block.is_heading or not wording.is_prose(block.text), after)
    below = [
        block for block in islice(opening, _NEAR + 1) if block.is_heading and could_name(block)
    ]
    if above and len(before) > _NEAR + 1:
        return [*below[:1], *filter(could_name, before[:1]), *above]
    lines = list(filter(could_name, [*before[:1], *after[:_NEAR], *before[1:_NEAR]]))
    lines.sort(key=lambda line: line.link is None and not line.is_bold)
    return list(dict.fromkeys([*above, *below[:1], *lines]))[:_NEAR]


def _are_described_below(places: list[Place]) -> bool:
    """Whether the page puts each video's text under its player, to judge by the first and last."""
    if not places:
        return True
    if not any(wording.is_prose(block.text) for block in places[0].section):
        return True
    # The text before the first player may be the page's introduction.
    following = [next(iter(one.after), None) for one in places]
    if len(places) < 2 or not _are_alike(following, lambda block: wording.is_prose(block.text)):
        return False
    # A label opens its video's section, unless a colon shows that it ends an introduction.
    labels = [one.line_before for one in places]
    if all(labels):
        return _are_alike(labels, lambda label: not label.text.endswith(":"))
    return places[0].before[0].style != places[0].after[0].style


def _caption(place: Place) -> Block | None:
    figure = next(place.player.iterancestors("figure"), None)
    for block in (*place.after[:2], *place.before[:1]):
        if not block.is_caption or wording.is_aside(block.text):
            continue
        if figure is not None and block.is_in(figure) and place.holds(block):
            return block
        # A caption after a player may also be that of a picture that follows it.
        if place.after and block is place.after[0] and not _has_picture(block):
            return block
    return None


def _has_picture(caption: Block) -> bool:
    return any(one.tag == "figure" or one.find("img") is not None for one in caption.wrappers[:2])


def _are_alike(blocks: list[Block | None], fits: Callable[[Block], bool]) -> bool:
    styles = {block.style if block and fits(block) else None for block in blocks}
    return len(styles) == 1 and None not in styles
