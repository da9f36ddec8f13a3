"""Find the picture of a card, and the featured image of a page."""

import re
from itertools import islice

from crawler.extract.document.source import Source
from crawler.extract.document.tree import Element
from crawler.extract.hints import text as hints
from crawler.extract.page.phrasing import as_title
from pipelines.model.video import MAX_TITLE
from pipelines.urls import absolute
from pipelines.values.plain_text import tidy

_BACKGROUND = re.compile(r"background[^;(]{0,40}url\(\s*['\"]?([^'\")]+)")
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_SMALLEST_WIDTH = 100
_MAX_ELEMENTS = 40
_MAX_IMAGES = 5


def card_picture(source: Source, player: Element, card: Element | None) -> str | None:
    """The picture inside a player's placeholder, else the first in its card."""
    for box in (player, card):
        for element in () if box is None else islice(box.iter(), _MAX_ELEMENTS):
            if url := _picture(source, element):
                return url
    return None


def picture_label(card: Element) -> str | None:
    """The alternative text of the card's first picture, if that reads like a name."""
    images = (one for one in islice(card.iter("img"), _MAX_IMAGES) if _is_picture(one))
    label = tidy(next((image.get("alt") for image in images), None), MAX_TITLE)
    return as_title(label) if label else None


def featured_image(source: Source, content: Element) -> str | None:
    """The image that a post shows as its own. A linked one belongs to another page's teaser."""
    for image in islice(content.iter("img"), _MAX_IMAGES):
        names = " ".join(one.get("class", "") for one in (image, *islice(image.iterancestors(), 2)))
        if hints.FEATURED.search(names.lower()) and next(image.iterancestors("a"), None) is None:
            return _picture(source, image)
    return None


def image_in(element: Element) -> str | None:
    """The URL, as written, of the first image or background in an element."""
    return next(filter(None, map(_image_of, islice(element.iter(), _MAX_ELEMENTS))), None)


def _picture(source: Source, element: Element) -> str | None:
    return absolute(source.resolve(_image_of(element) or "")) if _is_picture(element) else None


def _is_picture(element: Element) -> bool:
    """Whether the element shows an image that is no icon or other ornament."""
    width = element.get("width", "")[:6]
    if not (written := _image_of(element)) or (width.isdecimal() and int(width) < _SMALLEST_WIDTH):
        return False
    names = f"{element.get('class', '')[:200]} {written[-200:].rpartition('/')[2]}"
    return not hints.ORNAMENT.search(names.lower())


def _image_of(element: Element) -> str | None:
    if element.tag == "img":
        return next(filter(None, map(element.get, _SOURCES)), "").strip()
    background = _BACKGROUND.search(element.get("style", "")[:2_000])
    return background[1].strip() if background else None
