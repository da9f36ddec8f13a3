"""Keep the words of a player's controls, such as "Video Player is loading.", out of a page's text.

Each library has its own markup, but all put a slider and the player into one box.
"""

from itertools import islice

from lxml import etree

from crawler.extract.document.source import Source
from crawler.extract.document.tree import Element, names_of
from crawler.extract.hints import layout as hints

# The value of the `hidden` attribute that marks them.
CONTROLS = "controls"

_SLIDERS = etree.XPath("//*[@role='slider' or @type='range' or contains(@class, 'volume')]")
# Another video, or an author's text. Libraries give their paragraphs a class, and keep their
# headings in shadow roots.
_HAS_CONTENT = etree.XPath(
    "self::p or descendant-or-self::*[self::video or self::iframe or self::h1 or self::h2"
    " or self::h3 or self::h4 or self::figcaption or self::p[not(@class)]][not(ancestor::template)]"
)
_PAGE_WIDE = ("article", "main", "body", "html")
# How far the box may be above the player, and above a slider.
_PLAYER_LEVELS = 8
_SLIDER_LEVELS = 10


def hide_controls(source: Source) -> None:
    """Mark the controls of each player as hidden, so that they are not read."""
    players = [video for video in source.root.iter("video") if "controls" not in video.attrib]
    if 'role="slider"' in source.html:
        # A library may also put its controls around a host's player.
        players += [element for element, _ in source.placed if element.tag != "video"]
    sliders: list[Element] = _SLIDERS(source.root) if players else []  # type: ignore[assignment]
    holders = {
        box for one in sliders for box in (one, *islice(one.iterancestors(), _SLIDER_LEVELS))
    }
    seen: set[Element] = set()
    for player in players if holders else ():
        path = [player, *islice(player.iterancestors(), _PLAYER_LEVELS)]
        box = next((one for one in path if one in holders), None)
        if box is None or box.tag in _PAGE_WIDE or box in seen:
            continue
        seen.add(box)
        is_named = hints.PLAYER_SKIN.search(names_of(box))
        wrappers = path[: path.index(box) + 1]
        for part in (x for one in wrappers for x in one.iterchildren("*") if x not in wrappers):
            if (is_named or part in holders) and not _HAS_CONTENT(part):
                part.set("hidden", CONTROLS)
