"""Cells that could mean two things. The rest of their column may settle which; else the run stops.

Each function takes a column's cells, by the place of their row.
"""

import re

from pipelines.errors import UsageError
from pipelines.overrides.headings import Heading
from pipelines.values.numbers import flag
from pipelines.values.restrictions import countries

# A typed 4:05 is saved as 04:05:00, as 4:05:00 AM or, in a cell with no format, as 0.170138889.
_WHOLE_MINUTES = re.compile(r"(\d+):(\d\d):00(?:[.,]0+)?")
_TIME_OF_DAY = re.compile(r".*\d\d?s?\s*[AP]\.?M\.?s?|0[.,]\d+|[1-4][.,]\d{4,}", re.I)
# No typed minutes and seconds end up like this, so whoever wrote it spells out the hours.
_WITH_ZERO_HOURS = re.compile(r"00?:\d\d:(?!00)\d\d(?:[.,]\d+)?")
_FRACTION = re.compile(r"0?[.,]\d+|[01]")
_NOT_APPLICABLE = re.compile(r"n\.? ?a\.?", re.I)
_ABOUT_COUNTRIES = re.compile("countr|region|territor|market", re.I)


def refuse_times_of_day(heading: Heading, cells: dict[str, str]) -> None:
    """Stop at a duration that a spreadsheet may have taken for a time of day."""
    has_hours = any(map(_WITH_ZERO_HOURS.fullmatch, cells.values()))
    for where, cell in cells.items():
        spelled = heading.spell_out(cell)
        if _TIME_OF_DAY.fullmatch(spelled):
            raise UsageError(
                f"{where}: duration {cell[:80]!r} is a spreadsheet's time of day. "
                "Write it in seconds, or as 4m5s."
            )
        if not has_hours and (clock := _WHOLE_MINUTES.fullmatch(spelled)):
            first, second = (part.lstrip("0")[:9] or "0" for part in clock.groups())
            raise UsageError(
                f"{where}: duration {cell[:80]!r} could be {first}h{second}m or {first}m{second}s, "
                "since spreadsheets add :00 to a typed time. Write it as one of these."
            )


def refuse_yes_and_no(heading: Heading, cells: dict[str, str]) -> None:
    """Stop at a word such as No, Sí or NA, which is also a country's code."""
    words = {
        cell for cell in cells.values() if flag(cell) is not None or _NOT_APPLICABLE.fullmatch(cell)
    }
    holds_countries = _ABOUT_COUNTRIES.search(heading.text) or words != set(cells.values())
    for where, cell in cells.items():
        if cell not in words or (cell.isupper() and cell != "NA" and holds_countries):
            continue
        code = "".join(countries([cell]).known)
        raise UsageError(
            f"{where}: {heading.text!r} is a column of countries, but has {cell!r}. "
            + (f"If you mean the country {code}, write its name. " if code else "")
            + "For no restriction, empty the cell. To drop the video, use a column named exclude."
        )


def refuse_bare_fractions(heading: Heading, cells: dict[str, str]) -> None:
    """Stop at ratings that are all fractions of one, as percentages are saved without a format."""
    if not heading.unit and cells and all(map(_FRACTION.fullmatch, cells.values())):
        for where, cell in cells.items():
            if len(cell) > 1:
                raise UsageError(
                    f"{where}: rating {cell!r} could be stars or a share. "
                    "Write it as 4.5/5 or 90%, or name the column rating (out of 5)."
                )
