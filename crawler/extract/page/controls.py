"""Keep the words of a player's controls, such as "Video Player is loading.", out of a page's text.

Each library has its own markup, but all put a slider and the `<video>` into one box.
"""

from collections.abc import Iterator
from itertools import islice

from lxml import etree

from crawler.extract.document.source import Source
from crawler.extract.document.tree import Element, names_of
from crawler.extract.hints import layout as hints

# The value of the `hidden` attribute that marks them.
CONTROLS = "controls"

_SLIDERS = etree.XPath("//*[@role='slider' or @type='range' or contains(@class, 'volume')]")
# Libraries give their paragraphs a class, and keep their headings in shadow roots.
_HAS_AUTHORS_TEXT = etree.XPath(
    "self::p or descendant-or-self::*[self::h1 or self::h2 or self::h3 or self::h4"
    " or self::figcaption or self::p[not(@class)]][not(ancestor::template)]"
)
_PAGE_WIDE = ("article", "main", "body", "html")
# How far the box may be above the video, and above a slider.
_VIDEO_LEVELS = 8
_SLIDER_LEVELS = 10


def hide_controls(source: Source) -> None:
    """Mark the controls of each player as hidden, so that they are not read."""
    videos = [video for video in source.root.iter("video") if "controls" not in video.attrib]
    sliders: list[Element] = _SLIDERS(source.root) if videos else []  # type: ignore[assignment]
    holders = {
        *sliders,
        *(x for one in sliders for x in islice(one.iterancestors(), _SLIDER_LEVELS)),
    }
    seen: set[Element] = set()
    for video in videos if holders else ():
        box = next((x for x in islice(video.iterancestors(), _VIDEO_LEVELS) if x in holders), None)
        if box is None or box.tag in _PAGE_WIDE or box in seen:
            continue
        seen.add(box)
        is_player = hints.PLAYER_SKIN.search(names_of(box))
        for part in _parts_beside(video, box):
            is_control = part in holders or is_player
            if (
                is_control
                and next(part.iter("video"), None) is None
                and not _HAS_AUTHORS_TEXT(part)
            ):
                part.set("hidden", CONTROLS)


def _parts_beside(video: Element, box: Element) -> Iterator[Element]:
    """The largest elements in the box that do not hold this video."""
    inner = video
    for outer in video.iterancestors():
        yield from (part for part in outer.iterchildren("*") if part is not inner)
        if outer is box:
            return
        inner = outer
