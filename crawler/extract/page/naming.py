"""Find the heading, caption or label that names each video of a page."""

from itertools import islice, pairwise, takewhile

from crawler.extract.page import wording
from crawler.extract.page.blocks import HEADINGS, Block, are_alike
from crawler.extract.page.content import Content
from crawler.extract.page.places import NEAR, Place, could_name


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

    def names(self, place: Place, caption: Block | None) -> list[Block]:
        """The blocks that could name the video, the likeliest first."""
        caption = caption if caption and could_name(caption) else None
        signature = next((x for x in place.after[:1] if wording.is_host_signature(x.text)), None)
        if self.is_alone:
            below = (x for x in place.after[:1] if (x.is_heading or x.is_bold) and could_name(x))
            names = [caption, *self._in_teaser(place), place.heading, place.line_before]
            names += [] if place.heading else below
        else:
            names = self._among_others(place, caption)
        return list(dict.fromkeys(filter(None, (signature, *names))))

    def is_page_heading(self, block: Block | None) -> bool:
        heading = block.heading if block else None
        return heading is not None and heading in self._page_headings

    def _in_teaser(self, place: Place) -> list[Block]:
        """The name in the card of a page's only video, if that is a small part of the page."""
        is_whole_page = self.is_page_heading(place.heading) and place.holds(place.before[-1])
        is_teaser = place.is_boxed and place.is_small and not is_whole_page
        return _names_in_card(place)[:1] if is_teaser else []

    def _among_others(self, place: Place, caption: Block | None) -> list[Block | None]:
        self._section = place.heading or (None if place.is_boxed else self._section)
        if self._all_names_follow or (self.names_follow and not place.is_boxed):
            inner = _names_in_card(place) if place.is_boxed else []
            # A card's heading under a line such as its date still comes first.
            below = [block for block in inner if block.is_heading and block is not place.heading]
            return [*below[:1], caption, place.line_after, *inner, self._section]
        if place.is_boxed and (inner := _names_in_card(place)):
            return [inner[0], caption, *inner[1:], place.heading]
        if self._has_own_heading(place):
            return [place.heading, caption, place.line_before]
        return [caption, place.line_before, self._section]

    def _has_own_heading(self, place: Place) -> bool:
        """Whether a heading is near the video, and has no other video under it."""
        following = self.next.get(place.key)
        if not place.heading or self.is_page_heading(place.heading):
            return False
        if following and not any(block.is_heading for block in following.before):
            return False
        return len(place.section) <= NEAR or not place.line_before

    def _are_named_below(self, places: list[Place]) -> bool:
        below = [place.line_after for place in places]
        if len(places) < 2 or not are_alike(below, lambda line: not line.text.endswith(":")):
            return False
        # With only two videos, large headings may as well open the second's section and a last one.
        if len(places) == 2 and any(line and line.level <= 2 for line in below):
            return False
        above = [one.heading if one.has_heading_in_card else one.line_before for one in places]
        return not are_alike(above, lambda line: not self.is_page_heading(line))


def caption_of(place: Place) -> Block | None:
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


def _names_in_card(place: Place) -> list[Block]:
    before, after = (list(filter(place.holds, side)) for side in (place.before, place.after))
    above = [place.heading] if place.heading and place.has_heading_in_card else []
    if above and (outer := next(filter(place.holds, place.earlier[:1]), None)):
        # A much smaller heading right under another is its subtitle.
        is_subtitle = outer.level + 1 < above[0].level <= len(HEADINGS) and could_name(outer)
        above = [outer, *above] if is_subtitle else above
    # A heading after running text opens another section.
    opening = takewhile(lambda block: block.is_heading or not wording.is_prose(block.text), after)
    below = [one for one in islice(opening, NEAR + 1) if one.is_heading and could_name(one)]
    if above and len(place.section) > NEAR:
        return [*below[:1], *filter(could_name, before[:1]), *above]
    lines = list(filter(could_name, [*before[:1], *after[:NEAR], *before[1:NEAR]]))
    lines.sort(key=lambda line: line.link is None and not line.is_bold)
    return list(dict.fromkeys([*above, *below[:1], *lines]))[:NEAR]


def _has_picture(caption: Block) -> bool:
    return any(one.tag == "figure" or one.find("img") is not None for one in caption.wrappers[:2])
