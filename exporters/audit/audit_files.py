"""Write audit.json and audit.csv."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import get_args

import msgspec

from exporters.audit.audit_json import AuditFinding, AuditSummary
from exporters.audit.findings_store import AuditResults, ChangeList
from exporters.formats.rows import csv_cell, spelled
from pipelines.store.codec import decode

_COLUMNS = ("severity", "rule", "url", "message", "fix", "search_console", "video", "file", "line")
_FLAGS = ("new", "first_seen")
_GOOGLE_COLUMNS = (
    *("clicks", "impressions", "page_indexed", "page_coverage", "google_canonical"),
    *("page_last_crawled", "rich_result_issues", "in_indexing_report", "video_indexed"),
    *("indexing_reason", "video_last_crawled", "disagreement"),
)


def json_chunks(summary: AuditSummary, results: AuditResults) -> Iterator[bytes]:
    """The summary's fields, then the long lists with one member on each line."""
    yield msgspec.json.format(msgspec.json.encode(summary), indent=1).removesuffix(b"\n}")
    for name in get_args(ChangeList):
        yield from _json_list(name, results.changes_json(name))
    yield from _json_list("clicked_pages", results.clicked_pages_json())
    yield from _json_list("findings", results.findings_json())
    yield from _json_list("fixed", results.fixed_json())
    yield from _json_list("videos", results.videos_json())
    yield b"\n}\n"


def _json_list(name: str, members: Iterable[str]) -> Iterator[bytes]:
    yield f',\n "{name}": ['.encode()
    for place, member in enumerate(members):
        yield f"{',' if place else ''}\n  {member}".encode()
    yield b"\n ]"


def csv_chunks(summary: AuditSummary, results: AuditResults) -> Iterator[bytes]:
    """One row for each finding. Google's columns come last, and only if Google was asked."""
    with_google = summary.search_console is not None
    head = (*_COLUMNS, *_FLAGS, *(_GOOGLE_COLUMNS if with_google else ()))
    findings = (decode(text, AuditFinding) for text in results.findings_json())
    rows = (
        (
            *(getattr(finding, column) for column in _COLUMNS),
            *("yes" if getattr(finding, flag) else "" for flag in _FLAGS),
            *(_google_cells(results.google_of(finding)) if with_google else ()),
        )
        for finding in findings
    )
    # Without the byte-order mark, Excel does not read UTF-8.
    yield "\ufeff".encode()
    line = io.StringIO()
    writer = csv.writer(line)
    for row in chain([head], rows):
        writer.writerow(map(csv_cell, row))
        yield line.getvalue().encode()
        line.seek(0)
        line.truncate()


def _google_cells(answer: dict[str, object]) -> Iterator[object]:
    for value in map(answer.get, _GOOGLE_COLUMNS):
        yield spelled(tuple(value) if isinstance(value, list) else value)
