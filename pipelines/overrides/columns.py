"""The columns of an overrides file: what people call them, and how their cells are read."""

import re
from collections.abc import Callable, Container
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from pipelines.errors import UsageError
from pipelines.model.video import (
    MAX_DESCRIPTION,
    MAX_DURATION,
    MAX_TAGS,
    MAX_URL_LENGTH,
    TABLE_FIELDS,
    Form,
    Price,
    Restriction,
    VideoField,
    fields_in,
)
from pipelines.patterns import UrlPattern
from pipelines.urls import absolute
from pipelines.values import numbers, restrictions
from pipelines.values.dates import (
    DEADLINE_YEARS,
    GREGORIAN_YEARS,
    foreign_year,
    serial_date,
    w3c_date,
)
from pipelines.values.durations import seconds
from pipelines.values.plain_text import plain
from pipelines.values.prices import price

_STARTS_WITH_HOST = re.compile(r"(?:[\w-]+\.)+(?:[a-z]{2,}|\d+)(?::\d+)?/|www\.", re.I)
_RELATIONSHIP = re.compile(r"(?:(allow(?:ed)?|only)|deny|denied|block(?:ed)?|except)\b:?(.*)", re.I)
_PLACES = "countries, country, country codes, regions, region, territories, territory"
_ANY_SITE = "https://example.com/"


class Column(NamedTuple):
    # Gives None for a cell that it cannot read, or raises ValueError with a better message.
    read: Callable[..., Any]
    expected: str
    synonyms: str = ""


def typed_url(text: str, site: str) -> str | None:
    """Give the URL that a person means by a URL, a URL without its scheme, or a path."""
    url = absolute(f"//{text}" if _STARTS_WITH_HOST.match(text) else text, site)
    return url if url and len(url) <= MAX_URL_LENGTH else None


def _page(text: str) -> str:
    try:
        UrlPattern(text)
    except UsageError as error:
        raise ValueError(f"is not a valid regular expression: {error.__cause__}") from error
    return text


def _date(text: str, day_first: bool | None, years: Container[int] = GREGORIAN_YEARS) -> str | None:
    if serial := serial_date(text):
        return serial
    found = w3c_date(text, day_first, years)
    if not found and day_first is None and (either := w3c_date(text, True, years)):
        raise ValueError(f"could be {either} or {w3c_date(text, False, years)}. Write one of these")
    if not found and (why := foreign_year(text)):
        raise ValueError(f"{why}. Write a date such as 2030-12-31")
    if found and found.startswith("19") and found[:4] not in text and not text.isdigit():
        raise ValueError(f"could be in {found[:4]} or 20{found[2:4]}. Write the year in full")
    return found


def _url(text: str) -> str | None:
    is_local = re.match(r"[A-Za-z]:|\\", text) or not re.search("[/.]", text)
    return text if not is_local and typed_url(text, _ANY_SITE) else None


def _duration(text: str) -> int | None:
    length = numbers.count(text) if re.fullmatch(r"\d\d?[,.\s']\d{3}", text) else seconds(text)
    return length if length and length <= MAX_DURATION else None


def _tags(text: str) -> tuple[str, ...]:
    tags = (plain(tag, MAX_DESCRIPTION) for tag in re.split("[,;|\n]", text))
    return tuple(dict.fromkeys(filter(None, tags)))[:MAX_TAGS]


def _prices(text: str) -> tuple[Price, ...] | None:
    prices = [price(part, terms=part) for part in re.split(r"[;|\n]|,\s", text)]
    return tuple(filter(None, prices)) if all(prices) else None


def _ticked(text: str) -> bool | None:
    return text in ("x", "X") or numbers.flag(text)


def _members(reader: Callable[[list[str]], restrictions.Listed], text: str) -> list[str]:
    listed = reader([text])
    if listed.unknown:
        raise ValueError(f"names {listed.unknown[0]!r}, which is not known. {_HOW_TO_NAME[reader]}")
    return listed.known


def _restriction(
    reader: Callable[[list[str]], restrictions.Listed], text: str
) -> Restriction | None:
    stated = _RELATIONSHIP.fullmatch(text)
    if not stated or not (members := _members(reader, stated[2])):
        return None
    return Restriction("allow" if stated[1] else "deny", members)


def _platform(text: str) -> Restriction | None:
    return _restriction(
        restrictions.platforms, text if _RELATIONSHIP.match(text) else f"allow {text}"
    )


def _with_places(words: str) -> str:
    """Put each word before and after each word for countries."""
    pairs = product(words.split(", "), _PLACES.split(", "))
    return ", ".join(f"{word} {place}, {place} {word}" for word, place in pairs)


def _column_of(field: VideoField) -> Column:
    if field.form is Form.TEXT:
        return Column(partial(plain, limit=field.limit), "text", field.headings)
    return _CELL_FORMS[field.form]._replace(synonyms=field.headings)


_HOW_TO_NAME: dict[object, str] = {
    restrictions.countries: "Use ISO codes, such as DE, or English names",
    restrictions.platforms: "Use web, mobile or tv",
}
_A_DATE = "a date such as 2030-12-31"
_CELL_FORMS = {
    Form.URL: Column(_url, "a URL, or a path on the site"),
    Form.DURATION: Column(_duration, f"1 to {MAX_DURATION} seconds: 245 or 4m5s"),
    Form.DATE: Column(_date, _A_DATE),
    Form.DEADLINE: Column(partial(_date, years=DEADLINE_YEARS), _A_DATE),
    Form.RATING: Column(numbers.rating, "a number from 0 to 5"),
    Form.COUNT: Column(numbers.count, "a whole number"),
    Form.TAGS: Column(_tags, "a list of tags"),
    Form.FLAG: Column(_ticked, "yes or no"),
    Form.COUNTRIES: Column(
        partial(_restriction, restrictions.countries), "allow or deny, then countries: allow US CA"
    ),
    Form.PLATFORMS: Column(_platform, "allow or deny, then web, mobile or tv"),
    Form.PRICES: Column(_prices, "an amount and a currency: 3.99 USD rent"),
    Form.MIME_TYPE: Column(
        lambda text: text if text.count("/") == 1 else None, "a type: video/mp4"
    ),
    Form.BYTES: Column(lambda text: numbers.byte_size(text) or numbers.count(text), "bytes"),
    Form.PIXELS: Column(numbers.pixels, "a number of pixels"),
}
_FLAG = partial(Column, _ticked, "yes or no")
_COUNTRIES = partial(Column, partial(_members, restrictions.countries), "a list of countries")

COLUMNS = {
    "page": Column(_page, "a URL or a path", "loc, url, path, address, link, page path, pattern"),
    "video": Column(str, "a video's URL or id", "id, video id, video link"),
    "exclude": _FLAG("excluded, skip, hide, remove"),
    "include": _FLAG("force, force include"),
    "watch_page": _FLAG("watch pages, own page, write watch page"),
    "no_watch_page": _FLAG("no watch pages, skip watch page, exclude watch page"),
    "allowed_countries": _COUNTRIES(
        "countries, territories, allow, allowed, available in, restriction allow, "
        + _with_places("allow, allowed, available, included, licensed, permitted, only, whitelist")
    ),
    "denied_countries": _COUNTRIES(
        "deny, denied, blocked, blocked in, not available in, restriction deny, "
        + _with_places(
            "deny, denied, block, blocked, geoblocked, excluded, except, banned, ineligible, "
            "unavailable, not available, not allowed, disallowed, blacklist"
        )
    ),
    **{name: _column_of(field) for name, field in TABLE_FIELDS.items()},
}
DATE_COLUMNS = fields_in(Form.DATE, Form.DEADLINE)
URL_COLUMNS = ("page", "video", *fields_in(Form.URL))
