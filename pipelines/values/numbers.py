"""Read numbers with any country's separators, and the words for yes and no."""

import re
import unicodedata
from decimal import Decimal

_GROUPING = re.compile(r"(?<=\d)[\s'\u2019_](?=\d{3})")
_NUMBER = re.compile(r"(-?(?:\d[\d.,]{0,24}(?<=\d)|[.,]\d{1,20}))")
_SCIENTIFIC = re.compile(r"\d(?:[.,]\d+)?e[+-]?\d\d?")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:(?:,\d{2,3})*,\d{3}|(?:\.\d{3})+)")
_SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "b": 10**9}
_BYTES = {"": 1, "b": 1, "bytes": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmg", 1)
    for suffix, base in (("b", 1000), ("ib", 1024))
}
# Spreadsheets write their booleans in the user's language.
_YES = re.compile(
    r"true|yes|y|1|ja|wahr|waar|oui|vrai|s[ií]|sim|verdade(?:i?ro)|vero"
    r"|sant|sann|sand|tosi|prawda|pravda|igaz|doğru|adevărat|истина|істина|αληθ[εέ]ς|да|tak|ano"
)
_NO = re.compile(
    r"false|no|n|0|nein|nee|falsch|onwaar|non|faux|n[aã]o|falso"
    r"|falskt?|usann|epätosi|fałsz|nepravda|hamis|yanl.ş|fals|ложь|хибність|ψευδ[εέ]ς|нет|nie|ne"
)
_MAX_COUNT = 2**63 - 1


def decimal(value: object, grouped: bool = False) -> Decimal | None:
    """Read `4,5`, `1.234,50` or `$9.99`. A lone `1,234` is over a thousand only if `grouped`."""
    parts = _split(value)
    return _to_decimal(parts[1], grouped) if parts else None


def count(value: object) -> int | None:
    """Read a whole number: `1,234`, `1.234`, `1 234 views` or `1.2K`."""
    if not (parts := _split(value)):
        return None
    scale = _SCALES.get(parts[2].partition(" ")[0], 1)
    number = _to_decimal(parts[1], grouped=scale == 1 and isinstance(value, str))
    if number is None or not 0 <= number * scale <= _MAX_COUNT or number * scale % 1:
        return None
    return int(number * scale)


def pixels(value: object) -> int | None:
    parts = _split(value)
    number = decimal(value) if parts and parts[2] in ("", "px", "pixels") else None
    return int(number) if number and 1 <= number < 100_000 else None


def byte_size(value: object) -> int | None:
    parts = _split(value)
    if not parts or parts[2] not in _BYTES:
        return None
    size = int((_to_decimal(parts[1], grouped=_BYTES[parts[2]] == 1) or 0) * _BYTES[parts[2]])
    # A small bare number is more likely megabytes than bytes.
    return size if 1000 <= size <= _MAX_COUNT else None


def rating(value: object, best: object = None) -> float | None:
    """Give a rating from 0 to 5, from `4,5`, `9/10`, `90%`, or a value and the best possible."""
    if isinstance(value, str):
        value, *stated = re.split(r"/|out of", value.replace("%", "/100"), maxsplit=1)
        best = stated[0] if stated else best
    number, scale = decimal(value), Decimal(5) if best is None else decimal(best)
    if number is None or not scale or not 0 <= number <= scale:
        return None
    return abs(float(round(5 * number / scale, 2)))


def flag(value: object) -> bool | None:
    """Read yes or no: `true`, `"False"`, `yes`, `0` or `https://schema.org/True`."""
    if not isinstance(value, str | int):
        return None
    word = re.sub(r"^(?:https?://schema\.org/|schema:)", "", str(value).strip().lower())
    return True if _YES.fullmatch(word) else False if _NO.fullmatch(word) else None


def _split(value: object) -> list[str] | None:
    """Split a value that has one number into the text before it, the number, and the rest."""
    if not isinstance(value, str | int | float):
        return None
    text = unicodedata.normalize("NFKC", str(value)[:100]).lower()
    if _SCIENTIFIC.fullmatch(text):
        text = f"{Decimal(text.replace(',', '.')).normalize():f}"
    parts = _NUMBER.split(_GROUPING.sub("", text))
    return [part.strip() for part in parts] if len(parts) == 3 else None


def _to_decimal(digits: str, grouped: bool) -> Decimal | None:
    marks = re.findall("[.,]", digits)
    if _THOUSANDS.fullmatch(digits) and (grouped or len(marks) > 1):
        return Decimal(re.sub("[.,]", "", digits))
    if len(marks) > 1:
        whole, _, fraction = digits.rpartition(marks[-1])
        if marks[-1] in whole or not _THOUSANDS.fullmatch(whole):
            return None
        return Decimal(f"{re.sub('[.,]', '', whole)}.{fraction}")
    return Decimal(digits.replace(",", "."))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
