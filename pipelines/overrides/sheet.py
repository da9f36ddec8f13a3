"""Finding the table in a CSV file, however it was saved."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pipelines.errors import UsageError
from pipelines.overrides.columns import column_named, column_resembling

MAX_BYTES = 100 * 2**20

_SEPARATORS = ",;\t|"
_MAX_TITLE_ROWS = 50
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SELECTORS = {"page", "video", "content_loc", "player_loc"}
_REMARKS = {"note", "notes", "comment", "comments", "lastmod"}


class Row(NamedTuple):
    where: str
    # By column name; no cell is empty.
    cells: dict[str, str]


class Sheet(NamedTuple):
    rows: list[Row]
    ignored_headings: list[str]


def read_sheet(path: Path) -> Sheet:
    text = _text(path)
    separator = max(_SEPARATORS, key=lambda candidate: _header_size(text, candidate))
    lines = _lines(text, separator, path)
    header = next((cells for _, cells in lines if _known_columns(cells)), None)
    if header is None:
        raise UsageError(
            f"{path} has no header row. It needs a column named page or video, "
            "and another such as title, expires or exclude."
        )
    names = _column_names(header, path)
    rows = []
    for where, cells in lines:
        if any(cells[len(header) :]):
            raise UsageError(
                f"{where} has more cells than the header. "
                f"Put quotes around any value that contains {separator!r}."
            )
        if cells != header and not cells[0].startswith("#"):
            pairs = zip(names, cells, strict=False)
            rows.append(Row(where, {name: cell for name, cell in pairs if name and cell}))
    ignored = [cell for cell in header if cell and not column_named(cell)]
    return Sheet(rows, [heading for heading in ignored if heading.lower() not in _REMARKS])


def _text(path: Path) -> str:
    from chardet import EncodingEra, detect

    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read the overrides file {path}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise UsageError(
            f"{path} is over {MAX_BYTES >> 20} MB. Keep only the rows that you changed."
        )
    if data.startswith(_WORKBOOK):
        raise UsageError(f"{path} is a workbook, not a CSV file. Save it as 'CSV UTF-8'.")
    guess = detect(
        data, encoding_era=EncodingEra.MODERN_WEB, prefer_superset=True, max_bytes=MAX_BYTES
    )
    try:
        return data.decode(guess["encoding"] or "utf-8")
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not text in one encoding. Save it as 'CSV UTF-8'.") from error


def _header_size(text: str, separator: str) -> int:
    start = io.StringIO(text[: csv.field_size_limit()], newline=None)
    rows = csv.reader(start, delimiter=separator, skipinitialspace=True)
    return max(map(_known_columns, islice(rows, _MAX_TITLE_ROWS)), default=0)


def _known_columns(cells: list[str]) -> int:
    """How many columns a row names, if it could be the header."""
    names = set(filter(None, map(column_named, cells)))
    return len(names) if names & _SELECTORS and sum(map(bool, cells)) > 1 else 0


def _lines(text: str, separator: str, path: Path) -> Iterator[tuple[str, list[str]]]:
    source = io.StringIO(text, newline=None)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield f"{path} line {line}", stripped
            line = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path} line {line}: {error}. Check its quotation marks.") from error


def _column_names(header: list[str], path: Path) -> list[str | None]:
    names = [column_named(heading) for heading in header]
    for at, (heading, name) in enumerate(zip(header, names, strict=True)):
        if name and name in names[:at]:
            twin = header[names.index(name)]
            raise UsageError(
                f"{path}: columns {twin!r} and {heading!r} both mean {name}. Keep one."
            )
        meant = None if name or heading.lower() in _REMARKS else column_resembling(heading)
        if meant and meant not in names:
            raise UsageError(f"{path}: there is no column {heading!r}. Did you mean {meant}?")
    return names
