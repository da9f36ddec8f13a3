"""audit.md: a summary that is short enough for a pull request's comment or a job's page."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from exporters.audit.audit_json import AuditFinding, AuditSummary, VideoChange
from exporters.audit.findings_store import AuditResults
from exporters.audit.sentences import extent, headline
from pipelines.rules import RULES
from pipelines.store.codec import decode
from pipelines.urls import without_scheme
from pipelines.urls.display import readable
from pipelines.values.numbers import counted
from pipelines.values.plain_text import cut

_MOST_ROWS = 10
_LONGEST_TEXT = 300
_STEPS = {
    "found": "Found",
    "listed": "Listed",
    "watch_page": "On a watch page",
    "eligible": "Eligible",
}


def markdown_chunks(summary: AuditSummary, results: AuditResults) -> Iterator[bytes]:
    return (f"{line}\n".encode() for line in _lines(summary, results))


def _lines(summary: AuditSummary, results: AuditResults) -> Iterator[str]:
    yield f"## Video audit of {_code(without_scheme(summary.site).rstrip('/'))}\n"
    yield f"**{headline(summary)}.**\n"
    before = summary.previous_totals.funnel if summary.previous_totals else summary.funnel
    steps = ((getattr(summary.funnel, name), getattr(before, name)) for name in _STEPS)
    yield f"| {' | '.join(_STEPS.values())} |\n{'|---:' * len(_STEPS)}|"
    cells = (f"{now:,}" + f" (was {then:,})" * (now != then) for now, then in steps)
    yield f"| {' | '.join(cells)} |\n"
    yield summary.comparison
    if summary.previous_audit:
        yield (
            f"{counted(summary.added_count, 'video')} added and {summary.lost_count:,} lost; "
            f"{counted(summary.new_count, 'finding')} new and {summary.fixed_count:,} fixed."
        )
    lost = (decode(text, VideoChange) for text in results.changes_json("lost"))
    rows = (
        f"{_code(x.title or x.video)} on {_place(x.loc, x.why)} {_plain(x.fix or '')}" for x in lost
    )
    yield from _section("Lost", rows, summary.lost_count)
    findings = (decode(text, AuditFinding) for text in results.findings_json())
    rows = (_finding_row(each) for each in findings if each.new)
    yield from _section("New", rows, summary.new_count)
    rows = (
        f"**{_plain(x.title)}** ({_plain(extent(x))}). {_plain(RULES[x.rule].fix)}"
        for x in summary.fixes
    )
    yield from _section("Fix first", rows, len(summary.fixes))
    yield from _section("Not checked", map(_plain, summary.caveats), len(summary.caveats))


def _section(title: str, rows: Iterable[str], total: int) -> Iterator[str]:
    if total:
        yield f"\n### {title}\n"
        yield from (f"- {row}" for row in islice(rows, min(total, _MOST_ROWS)))
    if total > _MOST_ROWS:
        yield f"- … and {total - _MOST_ROWS:,} more in audit.html"


def _finding_row(finding: AuditFinding) -> str:
    place = _place(finding.file or finding.url, finding.message)
    return f"**{finding.severity.capitalize()}** on {place} {_plain(RULES[finding.rule].fix)}"


def _place(url: str, message: str) -> str:
    return f"{_code(readable(url))}: {_code(message)}"


def _code(text: str) -> str:
    """Quote a site's text. Only a code span keeps a forge from acting on @names and :emoji:."""
    text = cut(" ".join(text.split()), _LONGEST_TEXT)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|#&]", r"\\\g<0>", text)
