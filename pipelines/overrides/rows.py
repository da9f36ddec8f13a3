"""From rows of text to valid overrides."""

import re
from dataclasses import dataclass
from typing import Any

from pipelines.errors import UsageError
from pipelines.overrides.columns import COLUMNS, read_date
from pipelines.overrides.sheet import Row
from pipelines.urls.rewrite import Rewriter
from pipelines.values.dates import w3c_date
from pipelines.values.restrictions import restriction

_CLEARED = "(none)"
_BLANK = re.compile(r"[-\u2013\u2014]|n/a", re.I)
# The apostrophe with which vidmap's own CSV keeps text from being run as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@\uff1d\uff0b\uff0d\uff20-])")
_ALWAYS_SET = ("page", "video", "exclude", "include", "title", "description", "thumbnail_loc")
_DATES = [name for name, column in COLUMNS.items() if column.read is read_date]


@dataclass(frozen=True, slots=True)
class Override:
    where: str
    page: str | None
    video: str | None
    # By `Video` field; None removes the page's value. URLs are as they were typed.
    values: dict[str, Any]
    # False excludes the video and True forces it in.
    listed: bool | None

    def moved(self, rewriter: Rewriter) -> "Override":
        def rewritten(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(rewritten, value))
            return rewriter.text(value) if isinstance(value, str) else value

        values = {name: rewritten(value) for name, value in self.values.items()}
        page, video = rewritten((self.page, self.video))
        return Override(self.where, page, video, values, self.listed)


def read_overrides(rows: list[Row]) -> list[Override]:
    orders = {name: _day_first([row.cells.get(name, "") for row in rows]) for name in _DATES}
    overrides = (_override(row, orders) for row in rows)
    return [row for row in overrides if row.values or row.listed is not None]


def _day_first(cells: list[str]) -> bool | None:
    """What the dates that can be read only one way say about the rest of their column."""
    readings = ((w3c_date(cell, True), w3c_date(cell, False)) for cell in set(cells))
    orders = {bool(by_day) for by_day, by_month in readings if bool(by_day) != bool(by_month)}
    return orders.pop() if len(orders) == 1 else None


def _override(row: Row, day_first: dict[str, bool | None]) -> Override:
    values = {
        name: _value(row.where, name, _FORMULA_GUARD.sub("", cell), day_first.get(name))
        for name, cell in row.cells.items()
        if not _BLANK.fullmatch(cell)
    }
    page, video = values.pop("page", None), values.pop("video", None)
    if values and not (page or video or values.get("content_loc") or values.get("player_loc")):
        raise UsageError(f"{row.where} names no page and no video. For all pages, write /*.")
    exclude, include = values.pop("exclude", None), values.pop("include", None)
    if exclude and include:
        raise UsageError(f"{row.where} both excludes and includes. Keep one.")
    _join_countries(row.where, values)
    return Override(row.where, page, video, values, False if exclude else include)


def _value(where: str, name: str, cell: str, day_first: bool | None) -> Any:
    if cell.lower() == _CLEARED:
        if name in _ALWAYS_SET:
            raise UsageError(f"{where}: {name} cannot be removed. Leave the cell empty.")
        return None
    column = COLUMNS[name]
    try:
        value = column.read(cell) if day_first is None else column.read(cell, day_first)
        if value is None:
            raise ValueError(f"cannot be read. Write {column.expected}")
    except ValueError as error:
        raise UsageError(f"{where}: {name} {cell[:80]!r} {error}.") from error
    return value


def _join_countries(where: str, values: dict[str, Any]) -> None:
    if not values.keys() & {"allowed_countries", "denied_countries"}:
        return
    allowed, denied = values.pop("allowed_countries", None), values.pop("denied_countries", None)
    values["restriction"] = restriction(allowed or [], denied or [])
    # An empty list is what "worldwide" gives.
    if denied == [] or (allowed and not values["restriction"]):
        raise UsageError(f"{where} leaves the video no country. To drop it, use exclude.")
