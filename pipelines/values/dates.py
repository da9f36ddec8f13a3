"""Read dates in any common form, and write them as sitemaps need. The clock is never used."""

import re
from collections.abc import Container, Iterable
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.:年년] ?(\d\d?) ?[-/.:月월] ?(\d\d?)(?!\d)[日일.]?(.*)")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(T.*|\d{6}(?:Z|[+-].*)?|)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)(?!\d)\.?(.*)")
_EPOCH = re.compile(r"(?:/Date\()?(\d{9,10})(?:\d{3}|\.\d+)?(?:(?:[+-]\d{4})?\)/)?")
_ZONED_TIME = re.compile(
    r"[\sA-Z_,@-]*(\d\d?)[:.]?(\d\d)(?:[:.]?(\d\d)(?:[.,:]\d+)?)?\s*(?:([AP])M)?\s*"
    r"(?:(?:Z|GMT|UTC)?\s*([+-])(\d\d?):?(\d\d)?(?::00|Z)?|([A-Z]{1,4}))(?:\s*[\[(A-Z].*)?",
    re.I,
)
_TIME_IN_WORDS = re.compile(
    r"(?:\bat\s+|T)?(?<![\d+-])(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\s*[AP]M\b)?"
    r"(?:\s*(?:GMT|UTC)?[+-]\d\d?:?(?:\d\d)?|\s*(?-i:[A-Z]{1,4})\b)?)(?:\s*\(.*\))?",
    re.I,
)
# The names that mail headers define, and those of Europe and Japan that have one meaning.
_ZONES = {
    **dict.fromkeys(("Z", "UT", "UTC", "GMT"), "Z"),
    **{"EDT": "-04:00", "EST": "-05:00", "CDT": "-05:00", "CST": "-06:00", "MDT": "-06:00"},
    **{"MST": "-07:00", "PDT": "-07:00", "PST": "-08:00", "CET": "+01:00", "CEST": "+02:00"},
    **{"EET": "+02:00", "EEST": "+03:00", "MSK": "+03:00", "JST": "+09:00"},
}
# How the months begin in English, German, French, Spanish, Portuguese, Italian and Dutch.
_MONTHS = re.compile(
    r"\b(?:(jan|jän|ene|gen)|(feb|f[eé]v)|(mar(?!di|te)|mär|mrz|maa|mrt)|(apr|avr|abr)"
    r"|(ma[yig]|mei)|(jun|juin|giu)|(jul|juil|lug)|(aug|ao[uû]|ago)|(se[pt](?!ti))|(o[ckut]t)"
    r"|(nov)|(de[cz]|déc|dic))[^\W\d]*",
    re.I,
)
_MAX_LENGTH = 80
# Outside these lie the years of other calendars: 1403 in Iran, 2567 in Thailand, 5784 in Israel.
GREGORIAN_YEARS = range(1800, 2200)
# The Gregorian years, and those by which people mean "never".
DEADLINE_YEARS = frozenset({*GREGORIAN_YEARS, 2999, 3000, 9999})
# No page is older, and Search Console rejects a lastmod that is.
LASTMOD_YEARS = range(1970, GREGORIAN_YEARS.stop)
_ANY_YEAR = range(1, 10_000)
# What software writes for "no date": the Unix epoch, in whatever zone.
_UNSET = (date(1970, 1, 1), date(1969, 12, 31))


def w3c_date(
    value: object, day_first: bool | None = None, years: Container[int] = GREGORIAN_YEARS
) -> str | None:
    """Give `2025-03-01`, or `2025-03-01T09:30:00+01:00` when time and zone are both known.

    `01/02/2024` is read only if `day_first` says how.
    """
    if not isinstance(value, str | int | float):
        return None
    # Hugo's templates escape the plus sign of a zone.
    text = " ".join(str(value).split()).replace("&#43;", "+").replace("&#x2B;", "+")
    if len(text) > _MAX_LENGTH:
        return None
    if epoch := _EPOCH.fullmatch(text):
        moment = datetime.fromtimestamp(int(epoch[1]), UTC)
        return moment.isoformat() if moment.year in years else None
    try:
        day, rest = _day_and_rest(text, day_first)
    except ValueError:
        return None
    if day.year not in years or day in _UNSET:
        return None
    return day.isoformat() + _zoned_time(rest)


def lastmod(value: object) -> str | None:
    """`w3c_date` for the day on which a page was changed."""
    return w3c_date(value, years=LASTMOD_YEARS)


def foreign_year(value: object) -> str | None:
    """If it is only for its year that `w3c_date` refuses a value, say so."""
    found = w3c_date(value, True, _ANY_YEAR) or w3c_date(value, False, _ANY_YEAR)
    if found and int(found[:4]) not in GREGORIAN_YEARS:
        return f"has the year {found[:4]}, which is a placeholder or from another calendar"
    return None


def zone_offset(name: str) -> str | None:
    """Give `+01:00` for `CET` or `UTC+1`, and `Z` for `UTC`."""
    return _zoned_time(f"12:00 {name}").removeprefix("T12:00:00") or None


def instant(w3c: str) -> datetime:
    """Give the moment that a W3C date names; a bare day starts at midnight UTC."""
    moment = datetime.fromisoformat(w3c)
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def has_passed(w3c: str, now: datetime) -> bool:
    """Say whether a deadline is over. A bare day lasts to its end."""
    return now - instant(w3c) >= timedelta(days=0 if "T" in w3c else 1)


def _day_and_rest(text: str, day_first: bool | None) -> tuple[date, str]:
    if found := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        return date(int(found[1]), int(found[2]), int(found[3])), found[4]
    if found := _YEAR_LAST.fullmatch(text):
        day, month = int(found[1]), int(found[3])
        if day_first is None:
            if day != month and max(day, month) <= 12 and found[2] != ".":
                raise ValueError("either number could be the month")
            day_first = month <= 12
        if not day_first:
            day, month = month, day
        return date(_full_year(found[4]), month, day), found[5]
    time = _TIME_IN_WORDS.search(text)
    return _day_in_words(_TIME_IN_WORDS.sub(" ", text)), time[1] if time else ""


def _day_in_words(text: str) -> date:
    months = {found.lastindex for found in _MONTHS.finditer(text)}
    one, other = re.findall(r"\d+", text)
    day, year = (other, one) if len(one) == 4 else (one, other)
    if len(months) != 1 or len(day) > 2 or len(year) not in (2, 4):
        raise ValueError("not one day, one month and one year")
    return date(_full_year(year), months.pop() or 0, int(day))


def _full_year(digits: str) -> int:
    return int(digits) + (0 if len(digits) == 4 else 2000 if int(digits) < 70 else 1900)


def _zoned_time(text: str) -> str:
    """Give `T09:30:00+01:00`, or nothing if `text` is not a time with a zone."""
    found = _ZONED_TIME.fullmatch(text)
    if not found:
        return ""
    hour, minute, second = int(found[1]), int(found[2]), int(found[3] or 0)
    if found[4] and hour <= 12:
        hour = hour % 12 + (12 if found[4] in "Pp" else 0)
    if found[5]:
        offset = int(found[6]), int(found[7] or 0)
        fits = offset <= (14, 0) and offset[1] < 60
        zone = f"{found[5]}{offset[0]:02}:{offset[1]:02}" if fits else None
    else:
        zone = _ZONES.get(found[8].upper())
    if not zone or hour > 23 or minute > 59 or second > 59:
        return ""
    return f"T{hour:02}:{minute:02}:{second:02}{zone}"


def is_day_first(cells: Iterable[str]) -> bool | None:
    """Tell the order of day and month from the dates that can be read only one way."""
    readings = ((w3c_date(cell, True), w3c_date(cell, False)) for cell in set(cells))
    orders = {bool(by_day) for by_day, by_month in readings if bool(by_day) != bool(by_month)}
    return orders.pop() if len(orders) == 1 else None


def serial_date(cell: str) -> str | None:
    """Read the count of days as which a spreadsheet saves an unformatted date."""
    serial = re.fullmatch(r"([3-7]\d{4})(?:[.,]\d+)?", cell)
    return serial and (date(1899, 12, 30) + timedelta(int(serial[1]))).isoformat()


def with_time(date: str, zone: str | None, time: str | None = None) -> str:
    """Give a bare day a time and a zone, as Google asks. Noon is the same day nearly everywhere."""
    if "T" in date:
        return date
    moment = datetime.fromisoformat(f"{date}T{time or '12:00:00'}")
    return moment.replace(tzinfo=ZoneInfo(zone) if zone else UTC).isoformat()
