"""Find the heading, caption or label that names each video of a page."""

from collections import Counter
from collections.abc import Callable
from itertools import islice, pairwise, takewhile

from crawler.extract.page import phrasing
from crawler.extract.page.blocks import Block, are_alike
from crawler.extract.page.content import Content
from crawler.extract.page.places import NEAR, Place, could_name
from pipelines.model.video import MAX_TITLE

# This share of a page's videos makes a pattern, since hand-made pages are seldom uniform.
_MOST = 0.6


class Naming:
    """Ask it about the places in the order of the page, since a video may continue a section."""

    def __init__(self, places: list[Place], content: Content) -> None:
        self._page_headings = content.page_headings
        self.is_alone = len(places) == 1
        self.next = {one.key: other for one, other in pairwise(places)}
        self.in_flow = [place for place in places if not place.is_boxed]
        # The page puts the names of the players that have no card under them.
        self.names_follow = self._are_named_below(self.in_flow)
        self._all_names_follow = self._are_named_below(places)
        self._section: Block | None = None
        # The video last asked about stands after the end of the section of the one before it.
        self.has_left_section = False
        self._heading_uses = Counter(place.heading.text for place in places if place.heading)
        # The page gives its videos two headings each, such as a talk's title and its speaker.
        self._are_stacked = _is_pattern(places, self._outer_heading)
        self._are_named_in_bold = _is_pattern(places, lambda place: place.bold_before)

    def names(self, place: Place, caption: Block | None) -> list[Block]:
        """The blocks that could name the video, the likeliest first."""
        caption = caption if caption and could_name(caption) else None
        signature = next((x for x in place.after[:1] if phrasing.is_host_signature(x.text)), None)
        if self.is_alone:
            below = (x for x in place.after[:1] if (x.is_heading or x.is_bold) and could_name(x))
            names = [caption, *self._in_teaser(place), place.heading, place.line_before]
            names += [] if place.heading else below
        else:
            names = self._among_others(place, caption)
            if place.heading and place.heading in names:
                names.insert(names.index(place.heading), self._fuller_heading(place, place.heading))
            names += _sentence_in_card(place)
        return list(dict.fromkeys(filter(None, (signature, *names))))

    def is_page_heading(self, block: Block | None) -> bool:
        heading = block.heading if block else None
        return heading is not None and heading in self._page_headings

    def _outer_heading(self, place: Place) -> Block | None:
        return None if self.is_page_heading(place.outer_heading) else place.outer_heading

    def _fuller_heading(self, place: Place, heading: Block) -> Block | None:
        """What names the video better than its nearest heading does alone."""
        if self._heading_uses[heading.text] > 1:
            # A subheading such as "Recording" comes back in each section.
            higher = (one for one in place.far_earlier if one.level < heading.level)
            return next((one for one in higher if not self.is_page_heading(one)), None)
        outer = self._outer_heading(place) if self._are_stacked else None
        if not outer or phrasing.is_date(outer.text):
            return None
        both = f"{outer.text.rstrip(':')}: {heading.text}"
        is_name = could_name(heading) and not phrasing.is_date(heading.text)
        return Block(both, outer.runs) if is_name and len(both) <= MAX_TITLE else outer

    def _in_teaser(self, place: Place) -> list[Block]:
        """The name in the card of a page's only video, if that is a small part of the page."""
        is_whole_page = self.is_page_heading(place.heading) and place.holds(place.before[-1])
        is_teaser = place.is_boxed and place.is_small and not is_whole_page
        return _names_in_card(place)[:1] if is_teaser else []

    def _among_others(self, place: Place, caption: Block | None) -> list[Block | None]:
        self.has_left_section = _opens_other_section(place, self._section)
        is_continued = not (place.is_boxed or self.has_left_section)
        self._section = place.heading or (self._section if is_continued else None)
        if self._all_names_follow or (self.names_follow and not place.is_boxed):
            inner = _names_in_card(place) if place.is_boxed else []
            # A card's heading under a line such as its date still comes first.
            below = [block for block in inner if block.is_heading and block is not place.heading]
            return [*below[:1], caption, place.line_after, *inner, self._section]
        if place.is_boxed and (inner := _names_in_card(place)):
            return [inner[0], caption, *inner[1:], place.heading]
        if self._has_own_heading(place):
            return [place.heading, caption, place.line_before]
        bold = place.bold_before if self._are_named_in_bold else None
        return [caption, bold, place.line_before, self._section]

    def _has_own_heading(self, place: Place) -> bool:
        """Whether a heading is near the video, and has no other video under it."""
        following = self.next.get(place.key)
        if not place.heading or self.is_page_heading(place.heading):
            return False
        if following and not any(block.is_heading for block in following.before):
            return False
        return len(place.section) <= NEAR or not place.line_before or _ends_list(place.section)

    def _are_named_below(self, places: list[Place]) -> bool:
        below = [place.line_after for place in places]
        if len(places) < 2 or not are_alike(below, lambda line: not line.text.endswith(":")):
            return self._are_mostly_named_below(places)
        # A heading under a player opens the next section if each player has one above it too.
        above = [
            one.heading if one.has_heading_in_card or _ends_at_heading(one) else one.line_before
            for one in places
        ]
        return not are_alike(above, lambda line: not self.is_page_heading(line))

    def _are_mostly_named_below(self, places: list[Place]) -> bool:
        """A plain line follows the last player and most others, and none comes before the first."""
        if len(places) <= 2 or any(place.has_heading_in_card for place in places):
            return False
        first = places[0].line_before
        if (first and not first.is_heading) or not all(map(_is_labelled, (places[0], places[-1]))):
            return False
        return _is_pattern(places, _is_labelled)


def caption_of(place: Place) -> Block | None:
    figure = next(place.player.iterancestors("figure"), None)
    for block in (*place.after[:2], *place.before[:1]):
        if not block.is_caption or phrasing.is_aside(block.text):
            continue
        if figure is not None and block.is_in(figure) and place.holds(block):
            return block
        # A caption after a player may also be that of a picture that follows it.
        if place.after and block is place.after[0] and not _has_picture(block, place):
            return block
    return None


def _ends_at_heading(place: Place) -> bool:
    return any(block.heading is not None and not place.holds(block) for block in place.after[:1])


def _opens_other_section(place: Place, section: Block | None) -> bool:
    """Whether a heading that names nothing, such as "Video", ends the section before it."""
    if place.heading or not section:
        return False
    return any(x.heading is not None and x.level <= section.level for x in place.before)


def _names_in_card(place: Place) -> list[Block]:
    before, after = (list(filter(place.holds, side)) for side in (place.before, place.after))
    above = [place.heading] if place.heading and place.has_heading_in_card else []
    # A heading after running text opens another section.
    opening = takewhile(lambda block: block.is_heading or not phrasing.is_prose(block.text), after)
    below = [one for one in islice(opening, NEAR + 1) if one.is_heading and could_name(one)]
    below.sort(key=lambda heading: heading.level)
    lines = list(filter(could_name, [*before[:1], *after[:NEAR], *before[1:NEAR]]))
    if place.card.tag == "tr" and len({line.wrappers[0] for line in lines} & {*place.card}) > 1:
        # A table's columns come in any order, and the title tends to be the longest cell.
        lines.sort(key=lambda line: -len(line.text))
    lines += [one.opening for one in (*before[:1], *after[:1]) if one.opening]
    lines.sort(key=lambda line: line.link is None and not line.is_bold)
    names = list(dict.fromkeys([*above, *below[:1], *lines]))[:NEAR]
    return sorted(names, key=lambda name: phrasing.is_date(name.text))


def _sentence_in_card(place: Place) -> list[Block]:
    """A card's only text, if it is short enough for a title. It is the last resort."""
    blocks = list(filter(place.holds, (*place.before[:2], *place.after[:2])))
    text = blocks[0].text if len(blocks) == 1 else ""
    is_fit = text.endswith(".") and phrasing.is_long_label(text) and not phrasing.is_aside(text)
    return blocks if is_fit else []


def _is_pattern(places: list[Place], fits: Callable[[Place], object]) -> bool:
    return len(places) > 1 and sum(bool(fits(place)) for place in places) > _MOST * len(places)


def _is_labelled(place: Place) -> bool:
    line = place.line_after
    return line is not None and not line.is_heading and not line.text.endswith(":")


def _ends_list(blocks: list[Block]) -> bool:
    """Whether the nearest block is the last of several short lines, such as credits."""
    return len(blocks) >= NEAR and are_alike(
        blocks[:NEAR], lambda line: phrasing.is_label(line.text) and not line.is_bold
    )


def _has_picture(caption: Block, place: Place) -> bool:
    """Whether it shares a box with a picture, and not with the player."""
    boxes = takewhile(lambda box: box not in place.player.iterancestors(), caption.wrappers[:3])
    return any(box.tag == "figure" or box.find(".//img") is not None for box in boxes)
