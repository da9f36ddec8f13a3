"""JSON Lines and CSV: one row for each video, named by the sitemap's tags."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import IO, Any

import msgspec

from exporters.xmlio.xml_reading import SitemapError
from pipelines.model.video import (
    TABLE_FIELDS,
    Chapter,
    Entry,
    Form,
    Price,
    Restriction,
    Video,
    fields_in,
)
from pipelines.values.chapters import clock

Row = dict[str, Any]

COLUMNS = ("loc", *TABLE_FIELDS, "lastmod")
_FORMULA_SIGNS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def video_record(video: Video) -> Row:
    """Give a video as JSON data, without the fields that it lacks."""
    record: Row = msgspec.json.decode(msgspec.json.encode(video))
    if video.price:
        # The encoder leaves a default type out.
        record["price"] = [msgspec.structs.asdict(price) for price in video.price]
    return record


def csv_cell(value: object) -> str:
    """Guard text so that a spreadsheet shows it and never runs it as a formula."""
    text = "" if value is None else str(value)
    return f"'{text}" if _would_run(text) else text


def _would_run(text: str) -> bool:
    return text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_SIGNS)


def render_jsonl(entry: Entry) -> str:
    lastmod = {"lastmod": entry.lastmod} if entry.lastmod else {}
    rows = ({"loc": entry.loc, **video_record(video), **lastmod} for video in entry.videos)
    lines = "".join(f"{msgspec.json.encode(row).decode()}\n" for row in rows)
    # Some readers take these for line ends.
    for separator in "\x85\u2028\u2029":
        lines = lines.replace(separator, f"\\u{ord(separator):04x}")
    return lines


def csv_head(site: str, title: str | None = None) -> str:
    # Without the byte-order mark, Excel does not read UTF-8.
    return "\ufeff" + _csv_lines([COLUMNS])


def render_csv(entry: Entry) -> str:
    return _csv_lines(
        map(spelled, (entry.loc, *(getattr(video, name) for name in TABLE_FIELDS), entry.lastmod))
        for video in entry.videos
    )


def _csv_lines(rows: Iterable[Iterable[object]]) -> str:
    lines = io.StringIO()
    csv.writer(lines).writerows(map(csv_cell, row) for row in rows)
    return lines.getvalue()


def spelled(value: object) -> object:
    """Write a field as people do, and as the overrides read it."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(str(spelled(member)) for member in value)
    if isinstance(value, Restriction):
        return " ".join([value.relationship, *value.values])
    if isinstance(value, Chapter):
        return f"{clock(value.start)} {value.title}"
    if isinstance(value, Price):
        return f"{value.amount} {value.currency} {value.type}"
    return value


def read_jsonl(stream: IO[bytes]) -> Iterator[Entry]:
    return _entries(msgspec.json.decode(line, type=Row) for line in stream if line.strip())


def read_csv(stream: IO[bytes]) -> Iterator[Entry]:
    """Read back a file that `render_csv` wrote."""
    with io.TextIOWrapper(stream, "utf-8-sig", newline="") as lines:
        yield from _entries(map(_parsed, csv.DictReader(lines)))


def _parsed(row: dict[str, str]) -> Row:
    return {
        column: _CELL_PARSERS.get(column, str)(_unguarded(cell))
        for column, cell in row.items()
        if cell and column in COLUMNS
    }


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _would_run(cell[1:]) else cell


def _parse_restriction(cell: str) -> Row:
    relationship, *values = cell.split()
    return {"relationship": relationship, "values": values}


def _parse_prices(cell: str) -> list[Row]:
    prices = map(str.split, cell.split(", "))
    return [dict(zip(Price.__struct_fields__, price, strict=True)) for price in prices]


_CELL_PARSERS: dict[str, Callable[[str], object]] = {
    **dict.fromkeys(fields_in(Form.TAGS), lambda cell: cell.split(", ")),
    **dict.fromkeys(fields_in(Form.PRICES), _parse_prices),
    **dict.fromkeys(fields_in(Form.COUNTRIES, Form.PLATFORMS), _parse_restriction),
    **dict.fromkeys(fields_in(Form.FLAG), "yes".__eq__),
}


def _entries(rows: Iterable[Row]) -> Iterator[Entry]:
    try:
        for loc, group in groupby(rows, itemgetter("loc")):
            of_page = list(group)
            videos = [msgspec.convert(row, Video, strict=False) for row in of_page]
            yield Entry(str(loc), videos, of_page[0].get("lastmod"))
    except (KeyError, ValueError, csv.Error) as error:
        raise SitemapError("a row is not as vidmap writes it") from error
