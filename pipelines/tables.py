"""Read the tables in a CSV file or a workbook, however it was saved. Every cell becomes text."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pipelines.errors import UsageError

MAX_BYTES = 100 * 2**20
# A header may have this many title rows above it.
FIRST_ROWS = 50

_MAX_UNZIPPED_BYTES = 5 * MAX_BYTES
_SEPARATORS = ",;\t|"
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ASCII_CELL = re.compile(rb"(?<![^,;\t\r\n])[ -+\--:<-~]*+(?:[,;\t\r\n]|\Z)")
# How much surer chardet must be of its first reading than of any other, found by trial on short
# titles in nineteen languages.
_CLEAR_LEAD = 0.01
_ENOUGH_SIGNS = 5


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


def read_tables(path: Path, score: Score = regularity) -> list[Table]:
    """Give a CSV file's one table, or a workbook's visible sheets. Raises `UsageError`."""
    try:
        with path.open("rb") as file:
            return tables_in(file.read(MAX_BYTES + 1), str(path), score)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def tables_in(data: bytes, name: str, score: Score = regularity) -> list[Table]:
    """`read_tables` for a file's content."""
    if len(data) > MAX_BYTES:
        raise UsageError(f"{name} is over {MAX_BYTES >> 20} MB. Keep only the rows that you need.")
    if is_workbook(data):
        return _sheets(data, name)
    return [text_table(_decoded(data, name), name, score)]


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_EXCEL))


def text_table(text: str, name: str, score: Score = regularity) -> Table:
    def first_rows(separator: str) -> list[list[str]]:
        start = io.StringIO(text[: csv.field_size_limit()], newline=None)
        rows = csv.reader(start, delimiter=separator, skipinitialspace=True)
        return list(islice(filter(any, rows), FIRST_ROWS))

    separator = max(_SEPARATORS, key=lambda candidate: score(first_rows(candidate)))
    return Table(name, _text_lines(text, separator, name), separator)


def _decoded(data: bytes, name: str) -> str:
    # Cells in ASCII say nothing about the encoding, and would drown the few that do.
    encoding = _encoding_of(_ASCII_CELL.sub(b"", data))
    with suppress(UnicodeDecodeError):
        if encoding:
            return data.decode(encoding)
    raise UsageError(
        f"{name} is not all UTF-8, and its encoding cannot be told. "
        "Save it as 'CSV UTF-8', or as a workbook."
    )


def _encoding_of(sample: bytes) -> str | None:
    """Give chardet's guess, unless there is reason to doubt it."""
    from chardet import EncodingEra, detect_all

    guesses = detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=EncodingEra.MODERN_WEB | EncodingEra.LEGACY_MAC | EncodingEra.LEGACY_ISO,
        no_match_encoding="utf-8",
        max_bytes=MAX_BYTES,
    )
    confidence = {guess["encoding"] or "utf-8": guess["confidence"] for guess in guesses}
    best, *others = confidence
    if best.lower().startswith("utf"):
        return best
    text = sample.decode(best, "replace")
    rival = next((other for other in others if sample.decode(other, "replace") != text), "")
    signs = [sign for sign in sample.decode(errors="replace") if not sign.isascii()]
    doubts = (
        confidence[best] - confidence.get(rival, 0) < _CLEAR_LEAD,
        # UTF-8 with a row from another file.
        signs.count("\ufffd") < len(signs) / 2,
        # A few accented letters fit most alphabets.
        0 < len(signs) < _ENOUGH_SIGNS and text != sample.decode("cp1252", "replace"),
    )
    return None if any(doubts) else best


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
        if data.startswith(_ZIP) and _unzipped_size(data) > _MAX_UNZIPPED_BYTES:
            raise UsageError(f"{name} unzips to over {_MAX_UNZIPPED_BYTES >> 20} MB.")
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        # The library cannot tell an OpenDocument file's merged cells.
        merged = b"opendocument.spreadsheet" not in data[:100]
        sheets = [
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=merged)
            for sheet in workbook.sheets_metadata
            if (sheet.typ, sheet.visible) == (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UsageError(
            f"{name} cannot be read as a workbook: {error}. Save it again, as .xlsx or 'CSV UTF-8'."
        ) from error
    return [Table(sheet.name, _sheet_lines(sheet, name, merged)) for sheet in sheets]


def _unzipped_size(data: bytes) -> int:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return sum(member.file_size for member in archive.infolist())


def _sheet_lines(sheet: Any, name: str, merged: bool) -> Iterator[Line]:
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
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
