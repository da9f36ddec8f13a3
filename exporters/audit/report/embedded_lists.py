"""The lists that the report's scripts read, as elements that a browser does not run."""

import base64
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

import msgspec
from isal import igzip

from exporters.audit.audit_json import AuditSummary, LostVideo
from exporters.audit.findings_store import RANKS, AuditResults, ReportRow, pattern_of
from pipelines.rules import RULES, Finding
from pipelines.rules.catalogue import OBSTACLES
from pipelines.store.codec import decode, encode
from pipelines.urls import origin_of

T = TypeVar("T")

# Records are unzipped a batch at a time, when the reader opens a row.
_BATCH = 500
# The names that the scripts give to the values of `_video_row`.
_VIDEO_FIELDS = (
    *("title", "page", "pattern", "status", "onWatchPage", "obstacle", "listing"),
    *("duration", "player", "keys", "ranks", "google"),
)


def data_elements(summary: AuditSummary, results: AuditResults) -> Iterator[str]:
    """A list is the elements that share its `data-list` name. Each holds some of its rows."""
    yield _element("settings", [_settings(summary, results)])
    lost = (decode(text, LostVideo) for text in results.lost_json())
    yield from _list("lost", ((v.loc, pattern_of(v.loc), v.video, v.title, v.why) for v in lost))
    fixed = (decode(text, Finding) for text in results.fixed_json())
    yield from _list("fixed", ((*_finding_row(each, ""), each.rule) for each in fixed))
    for rule in summary.rules:
        findings = results.findings_of(rule.rule)
        rows = (_finding_row(f, "new" if f.new else "first_seen" * f.first_seen) for f in findings)
        yield from _list(f"rule-{rule.rule}", rows)
    for batch in _batches(results.report_rows()):
        yield _element("videos", [_video_row(row) for row in batch])
        records = f"[{','.join(row.record for row in batch)}]".encode()
        packed = base64.b64encode(igzip.compress(records, 2, mtime=0)).decode()
        yield f'<script type="text/plain" data-records>{packed}</script>\n'


def _settings(summary: AuditSummary, results: AuditResults) -> dict[str, object]:
    fixed = (decode(text, Finding).rule for text in results.fixed_json())
    named = {*(each.rule for each in summary.rules), *fixed}
    return {
        "origin": origin_of(summary.site),
        "day": summary.audited_at[:10],
        "batch": _BATCH,
        "videoFields": _VIDEO_FIELDS,
        "rules": {id_: rule for id_, rule in RULES.items() if id_ in named},
        "obstacles": {name: [rule.title, rule.fix] for name, rule in OBSTACLES.items()},
    }


def _finding_row(finding: Finding, change: str) -> tuple[object, ...]:
    url, file = finding.url, finding.file
    rank = RANKS[finding.severity]
    return url, pattern_of(url), finding.video, finding.message, rank, file, finding.line, change


def _video_row(row: ReportRow) -> tuple[object, ...]:
    return (
        *(row.title, row.url, row.pattern, row.status, row.watch_page, row.obstacle, row.listing),
        *(row.duration, row.player),
        *map(msgspec.Raw, (row.keys, row.rules, row.google)),
    )


def _list(name: str, rows: Iterable[object]) -> Iterator[str]:
    return (_element(name, batch) for batch in _batches(rows))


def _element(name: str, rows: object) -> str:
    # With no `<`, nothing in the text can end its element.
    text = encode(rows).replace("<", "\\u003c")
    return f'<script type="application/json" data-list="{name}">{text}</script>\n'


def _batches(rows: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH)):
        yield batch
