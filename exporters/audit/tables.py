"""audit.json and audit.csv."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain

import msgspec

from exporters.audit.ledger import Ledger
from exporters.audit.summary import AuditSummary
from exporters.formats.tables import csv_cell
from pipelines.rules import Finding

_COLUMNS = ("severity", "rule", "url", "message", "fix", "search_console", "video", "file", "line")


def json_chunks(summary: AuditSummary, ledger: Ledger) -> Iterator[bytes]:
    """The summary's fields, then the long lists with one member on each line."""
    yield msgspec.json.format(msgspec.json.encode(summary), indent=1).removesuffix(b"\n}")
    yield from _json_list("findings", (json for json, _ in ledger.findings()))
    yield from _json_list("fixed", ledger.fixed())
    yield from _json_list("videos", (row.json for row in ledger.videos()))
    yield b"\n}\n"


def _json_list(name: str, members: Iterable[str]) -> Iterator[bytes]:
    yield f',\n "{name}": ['.encode()
    for place, member in enumerate(members):
        yield f"{',' if place else ''}\n  {member}".encode()
    yield b"\n ]"


def csv_chunks(summary: AuditSummary, ledger: Ledger) -> Iterator[bytes]:
    # Without the byte-order mark, Excel does not read UTF-8.
    yield "\ufeff".encode()
    line = io.StringIO()
    writer = csv.writer(line)
    for row in chain([(*_COLUMNS, "new")], (_row(*found) for found in ledger.findings())):
        writer.writerow(map(csv_cell, row))
        yield line.getvalue().encode()
        line.seek(0)
        line.truncate()


def _row(json: str, new: bool) -> tuple[object, ...]:
    finding = msgspec.json.decode(json, type=Finding)
    return (*(getattr(finding, column) for column in _COLUMNS), "yes" if new else "")
