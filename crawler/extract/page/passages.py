"""Find the paragraphs that describe each video of a page."""

from itertools import dropwhile, filterfalse, islice, takewhile

from crawler.extract.page import phrasing
from crawler.extract.page.blocks import Block, are_alike
from crawler.extract.page.content import paragraphs
from crawler.extract.page.naming import Naming
from crawler.extract.page.places import NEAR, Place
from pipelines.values.plain_text import as_sentence

# A label of this many characters says enough to be part of the description as well.
_TELLING = 50


class Passages:
    """Ask it about the places in the order of the page, since a video may continue a section."""

    def __init__(self, naming: Naming) -> None:
        self._naming = naming
        flow = naming.in_flow
        self._are_led_in = len(flow) > 1 and all(map(_has_lead_in, flow))
        self._texts_follow = naming.names_follow or _are_described_below(flow)
        self._section_text: list[str] = []
        self._last_heading: Block | None = None

    def of(self, place: Place, name: Block | None) -> list[list[str]]:
        """The runs of paragraphs that could describe the video, the likeliest first."""
        own, naming = self._own(place, name), self._naming
        previous, self._last_heading = self._last_heading, place.heading
        if not own and name and name.is_heading and name not in place.before + place.after:
            # It goes by a heading above its own, such as a feature's above "Example".
            own = [opening] if (opening := _opening(place.far_earlier, name)) else []
        stands_apart = naming.is_alone or naming.has_left_section
        if own or stands_apart or naming.is_page_heading(place.heading):
            is_introduction = own and not place.is_boxed and not self._texts_follow
            self._section_text = own[0][:1] if is_introduction else []
            return own
        is_peer = not place.heading or (previous and previous.style == place.heading.style)
        if introduction := paragraphs(filterfalse(place.holds, place.section), joins_lines=False):
            # Its card has only a label, and the text that leads up to the card says the rest.
            self._section_text = introduction[:1]
            return [introduction[::-1]]
        if place.earlier or not is_peer:
            above = (block for block in place.earlier if not block.is_heading)
            self._section_text = (
                [] if _ends_section(place, previous) else paragraphs(islice(above, 1))
            )
        # The section's text is about several videos, so this one's label goes before it.
        return [[*_as_sentence(name), *self._section_text]] if self._section_text else []

    def _own(self, place: Place, name: Block | None) -> list[list[str]]:
        is_headed = len(place.section) < len(place.before) and len(place.section) <= NEAR
        before, after = (
            [block for block in side if block is not name] for side in self._sides(place, name)
        )
        # Short lines, such as a speaker or a duration, describe it only for want of a paragraph.
        joins_lines = not any(paragraphs(side, joins_lines=False) for side in (before, after))
        above = before[:NEAR][::-1] if joins_lines else before
        # Under a near heading all the text is the video's. Otherwise only the nearest is.
        text_before = paragraphs(above, joins_lines)[: None if is_headed else 1][::-1]
        is_named_by_section = name is place.heading and not self._naming.is_page_heading(name)
        if name and is_named_by_section and sum(map(len, text_before)) < _TELLING:
            # A last step or remark says little without the start of its section.
            text_before = list(dict.fromkeys(_opening(place.before, name) + text_before))
        texts_after = [[text] for text in paragraphs(after, joins_lines)[:2]]
        if name and name is place.line_before:
            ends_introduction = text_before and not self._texts_follow
            text_before += (
                _as_sentence(name) if ends_introduction or len(name.text) >= _TELLING else []
            )
        is_before_first = (
            (is_headed and not self._naming.is_page_heading(place.heading))
            or any(block.text.endswith(":") for block in before[:1] if block is place.before[0])
            or not (self._texts_follow or place.is_boxed)
        )
        passages = [text_before, *texts_after] if is_before_first else [*texts_after, text_before]
        return list(filter(None, passages))

    def _sides(self, place: Place, name: Block | None) -> tuple[list[Block], list[Block]]:
        """The blocks before and after the player that no other video has a better claim to."""
        # The text ends at the next heading, unless that is the video's own.
        own = next((at + 1 for at, block in enumerate(place.after) if block is name), 0)
        rest = place.after[own:]
        if own and name and place.holds(name):
            # A lesser heading right under it is its subtitle.
            rest = list(dropwhile(lambda x: x.is_heading and x.level > name.level, rest))
        after = [*place.after[:own], *takewhile(lambda x: not x.is_heading, rest)]
        if place.is_boxed:
            inside = list(filter(place.holds, place.section)), list(filter(place.holds, after))
            has_text = paragraphs(block for side in inside for block in side if block is not name)
            is_labelled = name and place.holds(name) and not name.is_heading
            return inside if has_text or is_labelled else (place.section, after)
        if self._naming.names_follow:
            return [], after
        if self._are_led_in and place.key not in self._naming.next:
            # What follows the last of them closes the post.
            after = []
        following = self._naming.next.get(place.key)
        label = following.line_before if following else None
        if following and place.line_before and len(place.section) == len(following.before) == 1:
            # Each player has one line that leads in to it.
            lines = place.line_before, following.before[0]
            label = lines[1] if are_alike(lines, lambda line: True) else label
        # Text above a label that opens the video's own lines is not the video's.
        start = next((at for at, block in enumerate(place.section) if at and block is name), None)
        return place.section[:start], [
            block for block in after if not label or block.text != label.text
        ]


def _opening(blocks: list[Block], heading: Block) -> list[str]:
    """The first paragraph under a heading, among blocks that are in reverse order."""
    section = blocks[: blocks.index(heading)] if heading in blocks else []
    own = takewhile(lambda block: block.heading is None, reversed(section))
    return paragraphs(own, joins_lines=False)[:1]


def _has_lead_in(place: Place) -> bool:
    """Whether a whole sentence, and no mere label, leads in to the player with a colon."""
    line = next((block.text for block in place.section[:1]), "")
    return len(line) >= _TELLING and line.endswith(":")


def _are_described_below(places: list[Place]) -> bool:
    """Whether the page puts each video's text under its player."""
    if not places or not any(phrasing.is_prose(block.text) for block in places[0].section):
        return True
    # The text before the first player may be the page's introduction.
    following = [next(iter(one.after), None) for one in places]
    if len(places) < 2 or not are_alike(following, lambda block: phrasing.is_prose(block.text)):
        return False
    # A label opens its video's section, unless a colon shows that it ends an introduction.
    labels = [one.line_before for one in places]
    if all(labels):
        return are_alike(labels, lambda label: not label.text.endswith(":"))
    return places[0].before[0].style != places[0].after[0].style


def _ends_section(place: Place, previous: Block | None) -> bool:
    """Whether the text before its heading is under a like heading, such as the last video's."""
    above = next((block for block in place.earlier if block.is_heading), previous)
    return bool(place.heading and above and above.style == place.heading.style)


def _as_sentence(name: Block | None) -> list[str]:
    """A label as a part of a description. A heading is none."""
    if not name or name.is_heading:
        return []
    return [as_sentence(name.text)]
