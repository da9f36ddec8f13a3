"""Find the table of overrides in a file, and give its rows by column."""

import re
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from pipelines.errors import UsageError
from pipelines.model.fault import Fault
from pipelines.overrides.columns import URL_COLUMNS
from pipelines.overrides.headings import Heading, UnclearHeading, column_resembling, read_heading
from pipelines.tables import FIRST_ROWS, Line, Table, address_in, kind_of_table, tables_in
from pipelines.user_files import UserFile, read_files

_SELECTORS = {"page", "video", "content_loc", "player_loc"}
_REMARKS = {"note", "notes", "comment", "comments", "lastmod"}
# What a spreadsheet shows for a failed formula, in any language, and for a column too narrow.
_ERROR_CELL = re.compile(
    r"#(?:[¡¿]?[^\Wa-z\d][^\Wa-z]+(?:[/.][^\Wa-z]+)?[!?]|[^\Wa-z]/[^\Wa-z]!?|n/a|NV|YOK|GETTING_DATA|##+)"
    r"|(?:Err|Fehler):\d{3}"
)


class Row(NamedTuple):
    where: str
    # No cell is empty.
    cells: dict[Heading, str]


class Sheet(NamedTuple):
    rows: list[Row]
    # The columns and rows that were passed over, and that the user should hear of.
    faults: list[Fault]


def read_sheets(path: Path) -> list[Sheet]:
    """Read a file of overrides, or each one in a zip or a folder."""
    if not (files := read_files(path)):
        raise UsageError(f"{path} holds no CSV file or workbook.")
    return [_read_sheet(*_table_in(file)) for file in files]


def _read_sheet(table: Table, header: Line) -> Sheet:
    headings = _headings(header)
    ignored = [text for text, heading in zip(header.cells, headings, strict=True) if not heading]
    faults = [
        Fault("override-column-ignored", text)
        for text in ignored
        if text and text.lower() not in _REMARKS
    ]
    rows = []
    for line in table.lines:
        pairs = zip(headings, line.cells, strict=False)
        cells = {
            heading: address_in(cell) if heading.name in URL_COLUMNS else cell
            for heading, cell in pairs
            if heading and cell
        }
        _refuse_error_cells(line.where, cells)
        if line.cells[0].startswith("#"):
            selects = any(heading.name in _SELECTORS for heading in cells)
            if not selects or (headings[0] and headings[0].name in _SELECTORS):
                continue
            # It could be a row that was switched off, or a value that starts with the sign.
            if line.bare and not line.cells[0][1:2].isdigit():
                faults.append(Fault("override-row-skipped", line.where))
                continue
        if table.separator and any(line.cells[len(headings) :]):
            raise UsageError(
                f"{line.where} has more cells than the header. "
                f"Put quotes around any value that contains {table.separator!r}."
            )
        if line.cells != header.cells:
            rows.append(Row(line.where, cells))
    return Sheet(rows, faults)


def _table_in(file: UserFile) -> tuple[Table, Line]:
    """Give the one table that has a header, with its lines read as far as that."""
    found, kind = [], None
    for table in tables_in(
        file.data, file.name, lambda rows: max(map(_known_columns, rows), default=0)
    ):
        first = list(islice(table.lines, FIRST_ROWS))
        at = next((at for at, line in enumerate(first) if _known_columns(line.cells)), None)
        kind = kind or kind_of_table([line.cells for line in first])
        if at is not None and not (kind and _names_in(first[at].cells) <= {"page", "video"}):
            found.append((table._replace(lines=chain(first[at + 1 :], table.lines)), first[at]))
    if not found:
        problem = f"seems to be {kind}, not overrides" if kind else "has no header row"
        raise UsageError(
            f"{file.name} {problem}. It needs a column named page or video, "
            "and another such as title, expires or exclude."
        )
    if len(found) > 1:
        sheets = " and ".join(repr(table.name) for table, _ in found)
        raise UsageError(f"{file.name} has overrides in the sheets {sheets}. Hide all but one.")
    return found[0]


def _known_columns(cells: list[str]) -> int:
    """Count the columns that a row names, if it could be the header."""
    names = _names_in(cells)
    return len(names) if names & _SELECTORS and sum(map(bool, cells)) > 1 else 0


def _names_in(cells: list[str]) -> set[str]:
    names = set()
    for cell in cells:
        try:
            if heading := read_heading(cell):
                names.add(heading.name)
        except UnclearHeading as unclear:
            names.add(unclear.name)
    return names


def _headings(header: Line) -> list[Heading | None]:
    headings: list[Heading | None] = []
    named: dict[str, str] = {}
    # Headings that seem meant for a column. They are only ignored if another column is that one.
    doubts: list[tuple[str, str]] = []
    for text in header.cells:
        heading = None
        try:
            heading = read_heading(text)
        except UnclearHeading as unclear:
            advice = f"Name it {_choice(unclear.name)}, or notes to have it skipped."
            doubts.append(
                (unclear.name, f"in {text!r}, {unclear.words!r} is not understood. {advice}")
            )
        else:
            if not heading and text.lower() not in _REMARKS and (meant := column_resembling(text)):
                doubts.append(
                    (meant, f"there is no column {text!r}. Did you mean {_choice(meant)}?")
                )
        if heading and heading.name in named:
            raise UsageError(
                f"{header.where}: columns {named[heading.name]!r} and {text!r} both mean "
                f"{heading.name}. Keep one."
            )
        if heading:
            named[heading.name] = text
        headings.append(heading)
    for name, message in doubts:
        if name not in named:
            raise UsageError(f"{header.where}: {message}")
    return headings


def _choice(name: str) -> str:
    """A wrong guess between these two would turn a restriction round, so offer both."""
    return "allowed_countries or denied_countries" if name.endswith("_countries") else name


def _refuse_error_cells(where: str, cells: dict[Heading, str]) -> None:
    for heading, cell in cells.items():
        if _ERROR_CELL.fullmatch(cell):
            raise UsageError(
                f"{where}: {heading.name} is {cell}, a spreadsheet's error. "
                "Mend the formula, or empty the cell."
            )
