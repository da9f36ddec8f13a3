"""Checks of one tag's or attribute's text. Each returns what is wrong with it, or None."""

import re
from collections.abc import Callable, Container
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache, partial

from pipelines.model.fault import Fault
from pipelines.model.video import MAX_URL_LENGTH
from pipelines.urls import absolute
from pipelines.values import dates

Check = Callable[[str], Fault | None]

# XML's white space; Python's own idea of it is wider.
SPACE = " \t\r\n"

_PLAIN_URL = re.compile(
    r"https?://[A-Za-z0-9][-.A-Za-z0-9]*+(?::[0-9]{1,4})?/[-A-Za-z0-9_.~!$&'()*+,;=:@/?]*+"
)
_ORIGIN = re.compile(
    r"(?:https?|ftp)://(?:[-\w.:]*@)?(?:\[[0-9a-f:.]+\]|[-\w.]+)(?::[0-9]+)?(?=[/?#]|\Z)", re.I
)
_MUST_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})|[\[\]\s]|#(?=.*#)")
_SHOULD_ESCAPE = re.compile(r'[^!-~]|[<>"{}|\\^`]')
_SHORTEST_LOC = 12

_INTEGER = re.compile(r"\+?[0-9]{1,24}")
_DECIMAL = re.compile(r"\+?(?:[0-9]{1,12}(?:\.[0-9]{0,20})?|\.[0-9]{1,20})")

_HOUR_MINUTE = r"(?:[01][0-9]|2[0-3]):[0-5][0-9]"
_ZONE = r"Z|[+-](?:(?:0[0-9]|1[0-3]):[0-5][0-9]|14:00)"
_MOMENT = re.compile(
    rf"(?P<day>[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}})"
    rf"(?P<time>T{_HOUR_MINUTE}(?P<seconds>:[0-5][0-9](?:\.[0-9]+)?)?)?"
    rf"(?P<zone>{_ZONE})?"
)
# Most dates need no calendar to be seen to be right.
_PLAIN_MOMENT = re.compile(
    r"20[0-9]{2}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])"
    rf"(?:T{_HOUR_MINUTE}:[0-5][0-9](?:{_ZONE}))?"
)
_YEAR_OR_MONTH = re.compile(r"[0-9]{4}(?:-(?:0[1-9]|1[0-2]))?")
_COUNTRY_LIST = re.compile(r"[A-Z]{2}(?: +[A-Z]{2})*")


def anything(text: str) -> Fault | None:
    return None


def url(text: str) -> Fault | None:
    text = text.strip(SPACE)
    if _PLAIN_URL.fullmatch(text):
        return None
    origin = _ORIGIN.match(text)
    # FTP is the one other scheme that Googlebot fetches.
    if not origin or not absolute("http://" + text.partition("://")[2]):
        return Fault("invalid-url", text, "must be an absolute http or https URL")
    if unfit := _MUST_ESCAPE.search(text, origin.end()):
        return Fault("invalid-url", text, f"must have its {unfit[0]!r} percent-encoded")
    if unfit := _SHOULD_ESCAPE.search(text):
        return Fault("unescaped-url", text, f"has a bare {unfit[0]!r}")
    return None


def loc(text: str) -> Fault | None:
    text = text.strip(SPACE)
    fault = url(text)
    if fault and fault.rule == "invalid-url":
        return fault
    if not _SHORTEST_LOC <= len(text) <= MAX_URL_LENGTH:
        why = f"has {len(text):,} characters, not {_SHORTEST_LOC} to {MAX_URL_LENGTH:,}"
        return Fault("invalid-url", text, why)
    return Fault("url-fragment", text) if "#" in text else fault


def text_up_to(limit: int, *, required: bool = False) -> Check:
    def check(text: str) -> Fault | None:
        if len(text) > limit:
            return Fault("text-too-long", text, f"has {len(text):,} characters, over {limit:,}")
        if required and (not text or text.isspace()):
            return Fault("invalid-tag-value", text, "must not be empty")
        return None

    return check


def integer(lowest: int, highest: int | None = None) -> Check:
    span = f"from {lowest} to {highest}" if highest else f"of {lowest} or more"

    @lru_cache(maxsize=4096)
    def check(text: str) -> Fault | None:
        if _INTEGER.fullmatch(text.strip(SPACE)):
            number = int(text)
            if lowest <= number <= (highest or number):
                return None
        return Fault("invalid-tag-value", text, f"must be a whole number {span}")

    return check


def decimal(highest: int | None = None) -> Check:
    span = f"from 0.0 to {highest}.0" if highest else "such as 1.99"

    @lru_cache(maxsize=256)
    def check(text: str) -> Fault | None:
        if _DECIMAL.fullmatch(text.strip(SPACE)) and (not highest or Decimal(text) <= highest):
            return None
        return Fault("invalid-tag-value", text, f"must be a number {span}")

    return check


def matching(pattern: str, expected: str) -> Check:
    matches = re.compile(pattern).fullmatch

    def check(text: str) -> Fault | None:
        return None if matches(text) else Fault("invalid-tag-value", text, f"must be {expected}")

    return check


def one_of(*words: str) -> Check:
    return matching("|".join(words), " or ".join(words))


def moment(
    text: str, years: Container[int] = dates.GREGORIAN_YEARS, *, needs_seconds: bool = True
) -> Fault | None:
    if _PLAIN_MOMENT.fullmatch(text):
        return None
    parts = _MOMENT.fullmatch(text.strip(SPACE))
    if not parts:
        return Fault("invalid-date", text, "is not a W3C date")
    day, time, seconds, zone = parts.groups()
    try:
        date.fromisoformat(day)
    except ValueError:
        return Fault("invalid-date", text, "is not a day of the calendar")
    if time and needs_seconds and not seconds:
        return Fault("invalid-date", text, "has a time with no seconds")
    if int(day[:4]) not in years:
        return Fault("implausible-date", text)
    if time and not zone:
        return Fault("date-zone", text, "has a time with no zone")
    if zone and not time:
        return Fault("date-zone", text, "has a zone with no time")
    return None


def _w3c_date(text: str, years: Container[int]) -> Fault | None:
    """The sitemap protocol allows the shorter W3C forms that the video schema refuses."""
    short = _YEAR_OR_MONTH.fullmatch(text.strip(SPACE))
    if not short:
        return moment(text, years, needs_seconds=False)
    return None if int(short[0][:4]) in years else Fault("implausible-date", text)


deadline = partial(moment, years=dates.DEADLINE_YEARS)
lastmod = lru_cache(maxsize=4096)(partial(_w3c_date, years=dates.LASTMOD_YEARS))
period_date = partial(_w3c_date, years=dates.DEADLINE_YEARS)


@lru_cache(maxsize=256)
def countries(text: str) -> Fault | None:
    import pycountry

    if text and not _COUNTRY_LIST.fullmatch(text):
        why = "must be two-letter country codes in upper case, separated by spaces"
        return Fault("invalid-tag-value", text, why)
    for code in text.split():
        # Kosovo's code is in common use but not in the standard.
        if code != "XK" and not pycountry.countries.get(alpha_2=code):
            return Fault("invalid-tag-value", text, f"has {code}, which is no ISO 3166 country")
    return None


@lru_cache(maxsize=256)
def currency(text: str) -> Fault | None:
    import pycountry

    if text.isupper() and pycountry.currencies.get(alpha_3=text):
        return None
    return Fault("invalid-tag-value", text, "must be an ISO 4217 code such as USD")


def instant(text: str) -> datetime | None:
    try:
        return dates.instant(text.strip())
    except ValueError:
        return None
