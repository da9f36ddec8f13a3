"""Read durations: ISO 8601 and its common misspellings, `4:05`, and words."""

import re

DAY = 86_400

_NUMBER = r"\d+(?:[.,]\d+)?"
_CLOCK = re.compile(rf"P?T?(?:(?:(\d+):)?(\d+):)?({_NUMBER})S?(?: ?MIN\w*)?")
_PART = re.compile(rf"({_NUMBER})\s*([^\W\d]+|['\"]|$)")
_FILLER = re.compile(r"\bAND\b|[\s,.:HM]")
_UNITS = (
    (re.compile(r"MS|MILLI\w*"), 0.001),
    (re.compile(r"S|SE[CKG]\w*|秒|\""), 1),
    (re.compile(r"M|MN|MIN\w*|分|'"), 60),
    (re.compile(r"H|HRS?|HOURS?|HEURES?|HORAS?|ST(?:D|UNDEN?)|時間"), 3600),
    (re.compile(r"D|DAYS?"), DAY),
)
# The P and T of ISO 8601, with any years, months and weeks that are zero.
_ISO_START = re.compile(r"^(?:P(?:0+Y)?(?:0+M(?=\d+D|T))?(?:0+W)?(?:(\d+D)?T)?|T)")
_MAX_LENGTH = 60


def seconds(value: object) -> int | None:
    """Give whole seconds. The caller checks that they are within the sitemap's limit."""
    if not isinstance(value, str | int | float):
        return None
    text = str(value).strip().upper()
    if len(text) > _MAX_LENGTH:
        return None
    clock = _CLOCK.fullmatch(text)
    if clock and (clock[2] or "MIN" not in text):
        total: float | None = int(clock[1] or 0) * 3600 + int(clock[2] or 0) * 60 + _float(clock[3])
    else:
        total = _sum_of_parts(_ISO_START.sub(lambda start: start[1] or "", text))
    return None if total is None else int(total + 0.5)


def _sum_of_parts(text: str) -> float | None:
    # A unit that lost its number, as in `PT1HM7S` or `PT3MS`, counts for nothing.
    text = re.sub(r"(?<=\dH)M?S?(?=\d|$)|(?<=\dM)S$" if " " not in text else "^$", "", text)
    parts = _PART.findall(text)
    if not parts or _FILLER.sub("", _PART.sub("", text)):
        return None
    total, unit = 0.0, 0.0
    for number, name in parts:
        # In `1h30` the last number takes the next unit down.
        sizes = (size for pattern, size in _UNITS if pattern.fullmatch(name))
        unit = next(sizes, 0) if name else unit // 60
        if not unit:
            return None
        total += _float(number) * unit
    return total


def _float(number: str) -> float:
    return float(number.replace(",", "."))
