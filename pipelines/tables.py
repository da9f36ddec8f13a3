"""Read the tables in a CSV file or a workbook, however it was saved. A cell is what it shows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, NamedTuple

from lxml import etree

from pipelines.errors import UsageError
from pipelines.user_files import ZIP_DAMAGE, decoded, is_workbook, kind_of_content
from pipelines.workbooks import LINK_MARK, as_shown, link_of

# A header may have this many title rows above it.
FIRST_ROWS = 50

_SEPARATORS = ",;\t|"
# A URL, a path or a URL without its scheme, unless it is cut short.
_SHOWN_ADDRESS = re.compile(r"(?:https?://|/|(?:[\w-]+\.)+[a-z]{2,}/).*(?<!…)(?<!\.\.\.)", re.I)


class Link(str):
    """A workbook's cell that links to a URL. Its text is its label."""

    target: str


class Line(NamedTuple):
    """A row that is not empty. Its cells have no space around them."""

    where: str
    cells: list[str]
    # Its first cell was written with no quotation marks.
    bare: bool = False


class Table(NamedTuple):
    name: str
    lines: Iterator[Line]
    separator: str = ""


# Says how well the first rows of a file were split. The separator with the best score is used.
Score = Callable[[list[list[str]]], int]


def regularity(rows: list[list[str]]) -> int:
    """Count the rows that have the commonest number of cells, if that is two or more."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def tables_in(data: bytes, name: str, score: Score = regularity) -> list[Table]:
    """Give a CSV file's one table, or a workbook's visible sheets. Raises `UsageError`."""
    if kind := kind_of_content(data):
        raise UsageError(f"{name} seems to be {kind}, not a table. Give a CSV file or a workbook.")
    if is_workbook(data):
        return _sheets(data, name)
    return [text_table(decoded(data, name), name, score)]


def address_in(cell: str) -> str:
    """Give the URL that a cell means: the one that it shows, or else the one that it links to."""
    if isinstance(cell, Link):
        return cell if _SHOWN_ADDRESS.fullmatch(cell) else cell.target
    # A CSV file may hold the formula itself.
    return (cell.startswith("=") and link_of(cell)) or cell


def kind_of_table(rows: list[list[str]]) -> str | None:
    """Name the tables that people most often give in place of another."""
    if any(sum(map(_is_figure, row)) >= 3 and any("%" in c for c in row) for row in rows):
        return "a report of clicks or visits, such as Search Console's Performance report"
    if any("last crawled" in map(str.lower, row) for row in rows):
        if "item name" in map(str.lower, rows[0]):
            return "one of Search Console's rich result reports"
        is_video = any("video" in cell.lower() for cell in rows[0])
        return f"Search Console's {'Video' if is_video else 'Page'} indexing report"
    if rows and all(len(row) == 1 and _SHOWN_ADDRESS.fullmatch(row[0]) for row in rows):
        return "a list of URLs"
    return None


def _is_figure(cell: str) -> bool:
    return re.fullmatch(r"\d[\d.,\s]*%?", cell) is not None


def text_table(text: str, name: str, score: Score = regularity) -> Table:
    def first_rows(separator: str) -> list[list[str]]:
        start = io.StringIO(text[: csv.field_size_limit()], newline=None)
        rows = csv.reader(start, delimiter=separator, skipinitialspace=True)
        return list(islice(filter(any, rows), FIRST_ROWS))

    separator = max(_SEPARATORS, key=lambda candidate: score(first_rows(candidate)))
    return Table(name, _text_lines(text, separator, name), separator)


def _text_lines(text: str, separator: str, name: str) -> Iterator[Line]:
    written = list(io.StringIO(text, newline=None))
    reader = csv.reader(written, delimiter=separator, skipinitialspace=True, strict=True)
    at = 0
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield Line(f"{name} line {at + 1}", stripped, not written[at].startswith('"'))
            at = reader.line_num
    except csv.Error as error:
        raise UsageError(f"{name} line {at + 1}: {error}. Check its quotation marks.") from error


def _sheets(data: bytes, name: str) -> list[Table]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(as_shown(data, name)))
        # The library cannot tell an OpenDocument file's merged cells.
        merged = b"opendocument.spreadsheet" not in data[:100]
        sheets = [
            workbook.get_sheet_by_name(
                sheet.name, load_merged_cells=merged, load_hyperlinks=b"xl/workbook.xml" in data
            )
            for sheet in workbook.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
    except (CalamineError, etree.XMLSyntaxError, *ZIP_DAMAGE) as error:
        raise UsageError(
            f"{name} cannot be read as a workbook: {error}. Save it again, as .xlsx or 'CSV UTF-8'."
        ) from error
    return [Table(sheet.name, _sheet_lines(sheet, name, merged)) for sheet in sheets]


def _sheet_lines(sheet: Any, name: str, merged: bool) -> Iterator[Line]:
    from python_calamine import CalamineError

    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    with suppress(CalamineError):
        for link in sheet.hyperlinks:
            (top, left), (bottom, _) = link.range
            for row in rows[top : bottom + 1] if link.target else ():
                row[left : left + 1] = [
                    f"{_as_text(label)}{LINK_MARK}{link.target}" for label in row[left : left + 1]
                ]
    # A cell that is merged down a column shows its value to each of those rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if merged else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    for number, row in enumerate(rows, 1):
        if any(cells := list(map(_as_text, row))):
            yield Line(f"{name} sheet {sheet.name!r} row {number}", cells)


def _as_text(value: Any) -> str:
    """Write a workbook's value as a CSV file would hold it."""
    match value:
        case str() if LINK_MARK in value:
            label, target, *_ = value.split(LINK_MARK)
            link = Link(label.strip())
            link.target = target.strip()
            return link
        case str():
            return value.strip()
        case float():
            return f"{value:.15g}"
        case datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    # An error cell has its text, such as #N/A, as `value`.
    return str(getattr(value, "value", value))
