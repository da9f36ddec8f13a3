"""Turn rows of text into valid overrides."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from pipelines.errors import UsageError
from pipelines.overrides.ambiguity import (
    refuse_bare_fractions,
    refuse_times_of_day,
    refuse_yes_and_no,
)
from pipelines.overrides.columns import COLUMNS, DATE_COLUMNS
from pipelines.overrides.headings import Heading
from pipelines.overrides.sheet import Row
from pipelines.urls.rewrite import Rewriter
from pipelines.values.dates import is_day_first
from pipelines.values.restrictions import restriction

_CLEARED = "(none)"
_NEVER = re.compile(
    r"never(?: expires)?|none|no (?:expiry|expiration|end|limit)(?: date)?|(?:in )?perpetu\w+"
    r"|forever|unlimited|indefinite(?:ly)?|permanent|open[- ]ended|ongoing",
    re.I,
)
_BLANK = re.compile(r"[-\u2013\u2014]|n/a", re.I)
# The apostrophe with which vidmap's own CSV keeps text from being run as a formula.
_FORMULA_GUARD = re.compile(r"^'(?=\s*[=+@\uff1d\uff0b\uff0d\uff20-])")
_ALWAYS_SET = ("page", "video", "exclude", "include", "title", "description", "thumbnail_loc")
_COUNTRY_COLUMNS = {"allowed_countries", "denied_countries"}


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
        """Give the same row with the site's staging URLs replaced by its public ones."""

        def rewritten(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(rewritten, value))
            return rewriter.text(value) if isinstance(value, str) else value

        values = {name: rewritten(value) for name, value in self.values.items()}
        page, video = rewritten((self.page, self.video))
        return Override(self.where, page, video, values, self.listed)


def read_overrides(rows: list[Row], *, from_spreadsheet: bool) -> list[Override]:
    """Read column by column, since one cell can settle what the others of its column mean."""
    columns: dict[Heading, dict[str, str]] = defaultdict(dict)
    for row in rows:
        for heading, cell in row.cells.items():
            if not _BLANK.fullmatch(cell):
                columns[heading][row.where] = _FORMULA_GUARD.sub("", cell)
    values: dict[str, dict[str, Any]] = {row.where: {} for row in rows}
    for heading, cells in columns.items():
        if heading.name in _COUNTRY_COLUMNS:
            refuse_yes_and_no(heading, cells)
        elif heading.name == "duration" and from_spreadsheet:
            refuse_times_of_day(heading, cells)
        elif heading.name == "rating" and from_spreadsheet:
            refuse_bare_fractions(heading, cells)
        elif heading.name in DATE_COLUMNS and heading.day_first is None:
            heading = heading._replace(day_first=is_day_first(cells.values()))
        for where, cell in cells.items():
            values[where][heading.name] = _value(where, heading, cell)
    overrides = (_override(where, row) for where, row in values.items())
    return [row for row in overrides if row.values or row.listed is not None]


def _override(where: str, values: dict[str, Any]) -> Override:
    page, video = values.pop("page", None), values.pop("video", None)
    if values and not (page or video or values.get("content_loc") or values.get("player_loc")):
        raise UsageError(f"{where} names no page and no video. For all pages, write /*.")
    exclude, include = values.pop("exclude", None), values.pop("include", None)
    if exclude and include:
        raise UsageError(f"{where} both excludes and includes. Keep one.")
    _join_countries(where, values)
    if values.pop("no_watch_page", None):
        values["watch_page"] = False
    return Override(where, page, video, values, False if exclude else include)


def _value(where: str, heading: Heading, cell: str) -> Any:
    name, column = heading.name, COLUMNS[heading.name]
    if cell.lower() == _CLEARED or (name == "expiration_date" and _NEVER.fullmatch(cell)):
        if name in _ALWAYS_SET:
            raise UsageError(f"{where}: {name} cannot be removed. Leave the cell empty.")
        return None
    text = heading.spell_out(cell)
    try:
        value = column.read(text, heading.day_first) if name in DATE_COLUMNS else column.read(text)
        if value is None:
            raise ValueError(f"cannot be read. Write {column.expected}")
    except ValueError as error:
        raise UsageError(f"{where}: {name} {text[:80]!r} {error}.") from error
    return value


def _join_countries(where: str, values: dict[str, Any]) -> None:
    if not values.keys() & _COUNTRY_COLUMNS:
        return
    allowed, denied = values.pop("allowed_countries", None), values.pop("denied_countries", None)
    values["restriction"] = restriction(allowed or [], denied or [])
    # An empty list is what "worldwide" gives.
    if denied == [] or (allowed and not values["restriction"]):
        raise UsageError(f"{where} leaves the video no country. To drop it, use exclude.")
