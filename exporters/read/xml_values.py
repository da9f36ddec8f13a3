"""Read videos from the elements of a sitemap or a feed, whatever their namespace or prefix."""

import math
import re
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from functools import lru_cache
from itertools import islice
from typing import Any, Literal

from lxml import etree

from exporters.xmlio.xml_reading import Element
from pipelines.model.video import Price, Restriction, Video
from pipelines.urls.file_types import VIDEO_EXTENSIONS, extension_of

Children = dict[str, list[Element]]

_VALIDITY = re.compile(r"(start|end)\s*=\s*([^;\s]+)")
# Each video of an item reads the item's own tags again, so only so many of them count.
_MOST_SHARED = 100
_PRICE_TYPES = ("rent", "purchase", "package", "subscription")


@lru_cache(maxsize=1024)
def local_name(tag: object) -> str:
    # An undeclared prefix stays in the tag.
    return str(tag).rpartition("}")[2].rpartition(":")[2]


def text_of(element: Element) -> str:
    if len(element):
        return etree.tostring(element, method="text", encoding="unicode", with_tail=False).strip()
    return (element.text or "").strip()


def children_of(element: Element) -> Children:
    children: Children = {}
    for child in element:
        children.setdefault(local_name(child.tag), []).append(child)
    return children


def _decimal(text: str | None) -> float | None:
    try:
        number = float(text or "")
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _integer(text: str | None) -> int | None:
    try:
        return int(text or "")
    except ValueError:
        number = _decimal(text)
        return None if number is None else round(number)


def _yes_no(text: str) -> bool | None:
    return {"yes": True, "no": False}.get(text.lower())


def _restriction(element: Element, values: str) -> Restriction:
    denied = element.get("relationship", "").strip().lower() == "deny"
    relationship: Literal["allow", "deny"] = "deny" if denied else "allow"
    return Restriction(relationship, values.split())


_PLAIN_TAGS: dict[str, Callable[[str], object]] = {
    "thumbnail_loc": str,
    "title": str,
    "description": str,
    "content_loc": str,
    "player_loc": str,
    "duration": _integer,
    "expiration_date": str,
    "rating": _decimal,
    "view_count": _integer,
    "publication_date": str,
    "family_friendly": _yes_no,
    "requires_subscription": _yes_no,
    "live": _yes_no,
}


def sitemap_video(element: Element) -> Video:
    fields: dict[str, Any] = {}
    tags = []
    for child in element:
        name, text = local_name(child.tag), text_of(child)
        if not text:
            continue
        if name in _PLAIN_TAGS:
            fields[name] = _PLAIN_TAGS[name](text)
        elif name == "tag":
            tags.append(text)
        elif name == "uploader":
            fields.update(uploader=text, uploader_info=child.get("info"))
        elif name in ("restriction", "platform"):
            fields[name] = _restriction(child, text)
    return Video(tag=tuple(tags), **fields)


def feed_date(children: Children, *names: str) -> str | None:
    """Give the first of these dates that an item has, with RSS's form turned into W3C's."""
    text = _text(children, *names)
    try:
        return parsedate_to_datetime(text or "").isoformat()
    except (ValueError, OverflowError):
        return text


def feed_videos(item: Element) -> list[Video]:
    """Read one video from each `media:content` of an item, or from each group of renditions."""
    in_item = children_of(item)
    # Media RSS's own title and description outrank the item's.
    for name in ("title", "description"):
        in_item.get(name, []).sort(key=lambda found: "mrss" not in found.tag)
    shared = {name: found[:_MOST_SHARED] for name, found in islice(in_item.items(), _MOST_SHARED)}
    choices = [(shared, [content]) for content in in_item.get("content", [])]
    for group in map(children_of, in_item.get("group", [])):
        choices.append((shared | group, group.get("content", [])))
    videos = []
    for inherited, contents in choices:
        if renditions := [content for content in contents if _is_video(content)]:
            content = max(renditions, key=lambda found: found.get("isDefault") == "true")
            videos.append(_feed_video(content, inherited | children_of(content)))
    return videos


def _is_video(content: Element) -> bool:
    kind = (content.get("medium") or content.get("type", "")).lower()
    if kind:
        return kind.startswith(("video", "application/")) and "xhtml" not in kind
    return extension_of(content.get("url", "")) in VIDEO_EXTENSIONS or "player" in children_of(
        content
    )


def _feed_video(content: Element, children: Children) -> Video:
    for community in children.get("community", [])[:1]:
        children = children | children_of(community)
    validity = dict(_VALIDITY.findall(_text(children, "valid") or ""))
    keywords = (_text(children, "keywords") or "").split(",")
    prices = children.get("price", [])
    by_subscription = any(price.get("type") == "subscription" for price in prices)
    countries = (
        _restriction(found, text_of(found).upper())
        for found in children.get("restriction", [])
        if found.get("type") == "country"
    )
    return Video(
        thumbnail_loc=_attribute(children, "thumbnail", "url"),
        title=_text(children, "title"),
        description=_text(children, "description", "summary"),
        content_loc=content.get("url", "").strip() or None,
        player_loc=_attribute(children, "player", "url"),
        duration=_integer(content.get("duration")),
        expiration_date=validity.get("end"),
        rating=_stars(children),
        view_count=_integer(_attribute(children, "statistics", "views")),
        publication_date=validity.get("start") or feed_date(children, "pubDate", "published"),
        tag=tuple(filter(None, map(str.strip, keywords))),
        family_friendly={"nonadult": True, "adult": False}.get(_text(children, "rating") or ""),
        restriction=next(countries, None),
        requires_subscription=by_subscription or None,
        uploader=_text(children, "credit"),
        live=_text(children, "type") == "live-video" or None,
        price=tuple(_price(price) for price in prices if price.get("price")),
        mime_type=content.get("type"),
        file_size=_integer(content.get("fileSize")),
        width=_integer(content.get("width")),
        height=_integer(content.get("height")),
        thumbnail_width=_integer(_attribute(children, "thumbnail", "width")),
        thumbnail_height=_integer(_attribute(children, "thumbnail", "height")),
    )


def _stars(children: Children) -> float | None:
    average = _decimal(_attribute(children, "starRating", "average"))
    best = _decimal(_attribute(children, "starRating", "max")) or 5
    return None if average is None else average * (5 / best)


def _price(element: Element) -> Price:
    kind: Any = element.get("type", "").lower()
    amount, currency = element.get("price", ""), element.get("currency", "")
    return Price(amount, currency, kind if kind in _PRICE_TYPES else "purchase")


def _text(children: Children, *names: str) -> str | None:
    texts = (text_of(found) for name in names for found in children.get(name, []))
    return next(filter(None, texts), None)


def _attribute(children: Children, name: str, attribute: str) -> str | None:
    return children[name][0].get(attribute, "").strip() or None if name in children else None
