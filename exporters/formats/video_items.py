"""Turn a Scrapy item, with `loc` and the sitemap's tag names, into a valid entry."""

from collections.abc import Mapping
from datetime import date, timedelta

from pipelines.model.fault import Fault
from pipelines.model.video import FIELDS, MAX_URL_LENGTH, Entry, Restriction, Video
from pipelines.urls import absolute
from pipelines.values import numbers, restrictions
from pipelines.values.dates import lastmod
from pipelines.values.shapes import first, members, scalars
from pipelines.values.video_object import fields_of


class IncompleteItem(Exception):
    """An item lacks a field that Google requires."""


def entry_of(item: Mapping[str, object]) -> tuple[Entry, list[Fault]]:
    """Give the entry, and the optional values that had to be left out of it."""
    fields = {name: _as_written(value) for name, value in item.items()}
    loc = _url(fields.get("loc"))
    if not loc:
        raise IncompleteItem("its loc is not an absolute http(s) URL")
    valid = fields_of(_as_video_object(fields), loc)
    video = valid.values
    video.thumbnail_loc = next(iter(valid.thumbnails), None)
    video.content_loc = _url(fields.get("content_loc"), loc)
    video.player_loc = _url(fields.get("player_loc"), loc)
    video.description = video.description or video.title
    video.live = numbers.flag(first(fields.get("live")))
    relationship, names = _listed(fields.get("platform"))
    if platforms := restrictions.platforms(names).known:
        video.platform = Restriction("deny" if relationship == "deny" else "allow", platforms)
    _require_fields(video)
    return Entry(loc, [video], lastmod(first(fields.get("lastmod")))), valid.rejected


def _require_fields(video: Video) -> None:
    required = {
        "title": video.title,
        "thumbnail_loc": video.thumbnail_loc,
        "content_loc or player_loc": video.content_loc or video.player_loc,
    }
    if missing := [name for name, value in required.items() if not value]:
        raise IncompleteItem(f"it has no usable {', '.join(missing)}")


def _as_written(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_as_written, value))
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    return value if isinstance(value, str | int | float | dict | None) else str(value)


def _as_video_object(fields: Mapping[str, object]) -> dict[str, object]:
    relationship, countries = _listed(fields.get("restriction"))
    plain = {field.own_property: fields.get(name) for name, field in FIELDS.items()}
    return (
        plain
        | {
            "interactionCount": fields.get("view_count"),
            "platform": None,
            "regionsAllowed": None,
        }
        | {
            "ineligibleRegion" if relationship == "deny" else "regionsAllowed": countries,
            "author": {"name": fields.get("uploader"), "url": fields.get("uploader_info")},
            "offers": list(map(_offer, members(fields.get("price")))),
        }
    )


def _offer(price: object) -> dict[str, object]:
    if not isinstance(price, dict):
        return {"price": price, "category": price}
    amount, currency, kind = map(price.get, ("amount", "currency", "type"))
    return {"price": _as_written(amount), "priceCurrency": currency, "category": kind}


def _listed(value: object) -> tuple[str, list[str]]:
    """Read `deny US CA`, vidmap's JSON form, or a plain list of what is allowed."""
    if isinstance(value, dict):
        value = [value.get("relationship"), value.get("values")]
    names = [str(name).strip() for name in scalars(value)]
    word, _, rest = (names[0] if names else "").partition(" ")
    if word.lower() in ("allow", "deny"):
        return word.lower(), [rest, *names[1:]]
    return "allow", names


def _url(value: object, page_url: str | None = None) -> str | None:
    written = first(value)
    url = absolute(written.strip(), page_url) if isinstance(written, str) else None
    return url if url and url != page_url and len(url) <= MAX_URL_LENGTH else None
