"""The lists that the report's scripts read, as elements that a browser does not run."""

import base64
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar, get_args

import msgspec
from isal import igzip

from exporters.audit.audit_json import AuditSummary, ClickedPage, VideoChange
from exporters.audit.findings_store import RANKS, AuditResults, ChangeList, ReportRow, pattern_of
from exporters.audit.google_columns import NOT_INDEXED
from exporters.audit.report.terms import terms_in
from pipelines.rules import RULES, Finding
from pipelines.rules.catalogue import OBSTACLES, Rule
from pipelines.store.codec import decode, encode
from pipelines.urls import origin_of

T = TypeVar("T")

# Records are unzipped a batch at a time, when the reader opens a row.
_BATCH = 500
# A list's later batches are zipped. A small report has none, and so is shown with no wait.
_PLAIN_BATCHES = 4
# The names that the scripts give to the values of `_video_row`.
_VIDEO_FIELDS = (
    *("title", "page", "pattern", "status", "onWatchPage", "obstacle", "listing"),
    *("betterPage", "duration", "player", "keys", "ranks", "google"),
)


def data_elements(summary: AuditSummary, results: AuditResults) -> Iterator[str]:
    """A list is the elements that share its `data-list` name. Each holds some of its rows."""
    yield _element("settings", [_settings(summary, results)])
    for name in get_args(ChangeList):
        changes = (decode(text, VideoChange) for text in results.changes_json(name))
        yield from _list(name, ((each, pattern_of(each.loc)) for each in changes))
    pages = (decode(text, ClickedPage) for text in results.clicked_pages_json())
    yield from _list("clicked", ((each, pattern_of(each.loc)) for each in pages))
    fixed = (decode(text, Finding) for text in results.fixed_json())
    yield from _list("fixed", ((*_finding_row(x, results, "fixed"), x.rule) for x in fixed))
    for rule in summary.rules:
        rows = (
            _finding_row(each, results, "new" if each.new else "first_seen" * each.first_seen)
            for each in results.findings_of(rule.rule)
        )
        yield from _list(f"rule-{rule.rule}", rows)
    for place, batch in enumerate(_batches(results.report_rows())):
        yield _element("videos", [_video_row(row) for row in batch], place)
        records = _zipped(f"[{','.join(row.record for row in batch)}]")
        yield f'<script type="text/plain" data-records>{records}</script>\n'


def _settings(summary: AuditSummary, results: AuditResults) -> dict[str, object]:
    fixed = (decode(text, Finding).rule for text in results.fixed_json())
    named = {*(each.rule for each in summary.rules), *fixed}
    return {
        "origin": origin_of(summary.site),
        "day": summary.audited_at[:10],
        "batch": _BATCH,
        "videoFields": _VIDEO_FIELDS,
        "rules": {
            id_: _wording(rule)
            for id_, rule in RULES.items()
            if id_ in named or rule.blocks or rule.topic == "access"
        },
        "obstacles": {name: _wording(rule) for name, rule in OBSTACLES.items()},
        "notIndexed": NOT_INDEXED,
    }


def _wording(rule: Rule) -> dict[str, object]:
    names = ("id", "severity", "title", "fix", "unchecked")
    terms = terms_in(rule.title, rule.message, rule.fix)
    return {name: getattr(rule, name) for name in names} | {"terms": terms}


def _finding_row(finding: Finding, results: AuditResults, change: str) -> tuple[object, ...]:
    url, rank = finding.url, RANKS[finding.severity]
    place = finding.file, finding.line
    title = results.title_of(finding)
    return url, pattern_of(url), finding.video, title, finding.message, rank, *place, change


def _video_row(row: ReportRow) -> tuple[object, ...]:
    return (
        *(row.title, row.url, row.pattern, row.status, row.watch_page, row.obstacle, row.listing),
        *(row.better_page, row.duration, row.player),
        *map(msgspec.Raw, (row.keys, row.rules, row.google)),
    )


def _list(name: str, rows: Iterable[object]) -> Iterator[str]:
    return (_element(name, batch, place) for place, batch in enumerate(_batches(rows)))


def _element(name: str, rows: object, place: int = 0) -> str:
    if place >= _PLAIN_BATCHES:
        return f'<script type="text/plain" data-list="{name}">{_zipped(encode(rows))}</script>\n'
    # With no `<`, nothing in the text can end its element.
    text = encode(rows).replace("<", "\\u003c")
    return f'<script type="application/json" data-list="{name}">{text}</script>\n'


def _zipped(text: str) -> str:
    return base64.b64encode(igzip.compress(text.encode(), 2, mtime=0)).decode()


def _batches(rows: Iterable[T]) -> Iterator[list[T]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, _BATCH)):
        yield batch
