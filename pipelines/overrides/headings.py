"""What a column's heading means. Every word counts: a name, then perhaps a unit or a format."""

import re
from typing import NamedTuple

from pipelines.model.video import Form, fields_in
from pipelines.overrides.columns import COLUMNS, DATE_COLUMNS, URL_COLUMNS
from pipelines.values import numbers
from pipelines.values.dates import zone_offset
from pipelines.values.prices import currency_in

_WORD = re.compile(r"[^\W_]+")
_BRACKETS = re.compile(r"([^(\[]*)[(\[](.*)")
# No heading that names a column is longer.
_LONGEST = 120
# Words that only tell the person who fills in the sheet what to do, and the "s" of "Tag(s)".
_ADVICE = (
    r"optional|required|mandatory|new|override|custom|final|text|format|or|"
    r"(?:max(?:imum)?\.?|up to) ?\d+(?: char\w*)?|(?:comma|space|semicolon)[ -]separated|"
    r"iso[ -]?(?:3166(?:-1)?|8601)?|w3c|alpha-?[23]|(?:2|3|two)[ -]letter|codes?|names?|list|"
    r"y(?:es)? ?/ ?no?|true ?/ ?false|1 ?/ ?0|0 ?/ ?1|x|yyyy[-/.]mm?[-/.]dd?|"
    r"full|absolute|jpe?g|png|mp4|s"
)
_DATE_ORDERS = {
    r"(?:dd?|tt|jj)[-/. ]mm?[-/. ][yja]{2,4}|dmy|day first": True,
    r"mm?[-/. ]dd?[-/. ]y{2,4}|mdy|month first": False,
}
_PIXELS = {"px|pixels": ""}
# For each column, the units that its heading may state, and how a cell would spell them.
_UNITS = {
    "duration": {
        "h{1,2}:mm?:ss?": "h:m:s",
        "m{1,2}:ss?": "m:s",
        "h{1,2}:mm?": "h:m",
        "ms|millisec(?:ond)?s?": "ms",
        "s|sec(?:ond)?s?": "s",
        "m|min(?:ute)?s?": "min",
        "h|hrs?|hours?": "h",
    },
    "file_size": {
        "b|bytes": "",
        **{unit: unit for unit in ("kb", "mb", "gb", "kib", "mib", "gib")},
    },
    "view_count": {"k|thousands|000s": "k", "m|millions": "m", "total": ""},
    "rating": {
        "(?:[01] ?(?:-|\u2013|to) ?|out of |/ ?)5|stars": "",
        "(?:[01] ?(?:-|\u2013|to) ?|out of |/ ?)10": "/10",
        "(?:[01] ?(?:-|\u2013|to) ?|out of |/ ?)100|%|percent": "/100",
    },
    "price": {kind: kind for kind in ("rent", "purchase", "subscription", "package")},
    "platform": {"allow(?:ed)?|only": "allow", "deny|denied|block(?:ed)?|excluded": "deny"},
    **dict.fromkeys(fields_in(Form.PIXELS), _PIXELS),
    **{name: {"(?:date ?)?time|hh:mm(?::ss)?": ""} for name in DATE_COLUMNS},
}


class Heading(NamedTuple):
    text: str
    # The column that it names.
    name: str
    # The unit, currency or time zone of cells that state none.
    unit: str = ""
    day_first: bool | None = None

    def spell_out(self, cell: str) -> str:
        """Give the cell as it would be written under a heading with no unit."""
        if not self.unit:
            return cell
        if self.name in DATE_COLUMNS:
            has_time = re.search(r"\d:\d\d(?::\d\d)?(?: ?[ap]m)?$", cell, re.I)
            # Spreadsheets add 0:00 to a bare day.
            is_day = re.search(r"(?<![\d:])(?:0?0:00(?::00)?|12:00(?::00)? ?am)$", cell, re.I)
            return f"{cell} {self.unit}" if has_time and not is_day else cell
        if self.name == "price":
            return re.sub(r"(?=[;|\n]|,\s|$)", f" {self.unit}", cell)
        if self.name == "platform":
            return cell if re.match("allow|den|block", cell, re.I) else f"{self.unit} {cell}"
        if self.name == "duration" and ":" in cell:
            return _spelled_clock(cell, self.unit)
        if ":" in self.unit or not re.fullmatch(r"[\d.,\s']+", cell):
            return cell
        whole = numbers.count(cell) if self.unit in ("s", "ms") else None
        return f"{whole or cell} {self.unit}"


class UnclearHeading(ValueError):
    """A heading names a column, but its brackets hold words that are not understood."""

    def __init__(self, name: str, words: str) -> None:
        super().__init__(name, words)
        self.name = name
        self.words = words


def read_heading(text: str) -> Heading | None:
    """Give None for a heading that names no column. Raises `UnclearHeading`."""
    lower = " ".join(text.lower().split())
    if len(lower) > _LONGEST:
        return None
    brackets = _BRACKETS.match(lower)
    # "URL (thumbnail)" is "thumbnail URL".
    if name := _named(lower) or (brackets and _named(brackets[2] + brackets[1])):
        return Heading(text, name)
    unclear = None
    for word in reversed(list(_WORD.finditer(lower))):
        if name := _named(lower[: word.end()]):
            heading, rest = _qualified(Heading(text, name), lower[word.end() :])
            if not rest:
                return heading
            if brackets and word.end() >= len(brackets[1].rstrip()):
                unclear = unclear or UnclearHeading(name, rest)
    if unclear:
        raise unclear
    return None


def column_resembling(text: str) -> str | None:
    from difflib import get_close_matches

    close = get_close_matches(_letters(text.lower()), _NAMES, 1, 0.8)
    return _NAMES[close[0]] if close else None


def _qualified(heading: Heading, words: str) -> tuple[Heading, str]:
    """Apply the words that follow a column's name. Give back those that are not understood."""

    def take(pattern: str) -> bool:
        nonlocal words
        words, count = re.subn(rf"(?<![^\W_])(?:{pattern})(?![^\W_]|:\w)", " ", words)
        return count > 0

    units = [unit for pattern, unit in _UNITS.get(heading.name, {}).items() if take(pattern)]
    day_first = None
    if heading.name in DATE_COLUMNS:
        day_first = next((first for order, first in _DATE_ORDERS.items() if take(order)), None)
    take("in")
    # Outside brackets such a word makes another heading: "File name" is no file.
    if words.lstrip().startswith(("(", "[")):
        take(_ADVICE)
    rest = []
    for word in re.findall(r"[^\s()\[\],;*?._/:-][^\s()\[\],;*?_]*", words):
        if heading.name in DATE_COLUMNS and (zone := zone_offset(word)):
            units.append(zone)
        elif heading.name == "price" and (currency := currency_in(word)):
            units.append(currency)
        else:
            rest.append(word)
    return Heading(heading.text, heading.name, " ".join(units).strip(), day_first), " ".join(rest)


def _spelled_clock(cell: str, unit: str) -> str:
    parts = cell.split(":")
    # The third part is the :00 that a spreadsheet adds to a typed time.
    if unit in ("m:s", "h:m", "h") and (len(parts) == 2 or parts[2:] == ["00"]):
        return ("{}m{}s" if unit == "m:s" else "{}h{}m").format(*parts)
    return "{}h{}m{}s".format(*parts) if unit == "h:m:s" and len(parts) == 3 else cell


def _named(text: str) -> str | None:
    # A sign can be a unit, as in "Price €" and "Rating %".
    return None if re.search("[%$€£¥₹]", text) else _NAMES.get(_letters(text))


def _letters(text: str) -> str:
    return "".join(_WORD.findall(text))


def _spellings(name: str) -> list[str]:
    words = [name, *filter(None, COLUMNS[name].synonyms.split(", "))]
    endings = ("url", "link") if name in URL_COLUMNS else ("date",) if name in DATE_COLUMNS else ()
    return [_letters(word + ending) for word in words for ending in ("", *endings)]


# Later entries win, so "video URL" names the video, and not the page whose synonym is "URL".
_NAMES = {
    prefix + spelling: name
    for prefix in ("video", "")
    for name in COLUMNS
    for spelling in _spellings(name)
}
