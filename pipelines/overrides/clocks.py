"""Durations that a spreadsheet may have taken for a time of day."""

import re

from pipelines.errors import UsageError
from pipelines.overrides.sheet import Row

# A typed 4:05 is saved as 04:05:00, as 4:05:00 AM or, in a cell with no format, as 0.170138889.
_WHOLE_MINUTES = re.compile(r"(\d+):(\d\d):00(?:[.,]0+)?")
_TIME_OF_DAY = re.compile(r".*:\d\d\s*[AP]\.?M\.?|0[.,]\d+|[1-4][.,]\d{4,}", re.I)
# No typed minutes and seconds end up like this, so whoever wrote it spells out the hours.
_WITH_ZERO_HOURS = re.compile(r"00?:\d\d:(?!00)\d\d(?:[.,]\d+)?")


def refuse_times_of_day(rows: list[Row]) -> None:
    cells = [(row.where, row.cells["duration"]) for row in rows if "duration" in row.cells]
    has_hours = any(_WITH_ZERO_HOURS.fullmatch(cell) for _, cell in cells)
    for where, cell in cells:
        if _TIME_OF_DAY.fullmatch(cell):
            raise UsageError(
                f"{where}: duration {cell[:80]!r} is a spreadsheet's time of day. "
                "Write it in seconds, or as 4m5s."
            )
        if not has_hours and (clock := _WHOLE_MINUTES.fullmatch(cell)):
            first, second = (part.lstrip("0")[:9] or "0" for part in clock.groups())
            raise UsageError(
                f"{where}: duration {cell[:80]!r} could be {first}h{second}m or {first}m{second}s, "
                "since spreadsheets add :00 to a typed time. Write it as one of these."
            )
