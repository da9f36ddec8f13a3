"""audit.html: one file that needs no other, and asks for none."""

import base64
import gzip
import hashlib
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path

import msgspec

from exporters.audit.ledger import Ledger, VideoRow
from exporters.audit.summary import AuditSummary
from pipelines.rules import RULES, Severity

MOST_PATTERNS = 12
MOST_EXAMPLES = 20
_BATCH = 500
_HERE = Path(__file__).parent


def html_chunks(summary: AuditSummary, ledger: Ledger) -> Iterator[bytes]:
    import jinja2

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    origin = "/".join(summary.site.split("/")[:3])
    environment.filters["number"] = "{:,}".format
    environment.filters["short"] = lambda url: (
        url.removeprefix(origin) if url.startswith(f"{origin}/") else url
    )
    script = _asset("report.js")
    groups = sorted(summary.rules, key=lambda group: list(Severity).index(group.severity))
    table_rules = {group.rule: RULES[group.rule] for group in groups if group.videos}
    chunks = environment.from_string(_asset("report.html")).generate(
        summary=summary,
        name=summary.site.partition("://")[2].rstrip("/") or summary.site,
        date=_day(summary.audited_at),
        previous_date=summary.previous_audit and _day(summary.previous_audit),
        rules=RULES,
        groups=groups,
        patterns={g.rule: ledger.patterns(g.rule, MOST_PATTERNS, MOST_EXAMPLES) for g in groups},
        fixed=ledger.first_fixed(MOST_EXAMPLES),
        new=ledger.first_new(MOST_EXAMPLES),
        table_rules=table_rules,
        settings=_inert_json({"origin": origin, "rules": table_rules}),
        batches=_batches(ledger.videos()),
        style=_asset("report.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return map(str.encode, chunks)


def _asset(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _day(moment: str) -> str:
    day = datetime.fromisoformat(moment)
    return f"{day.day} {day:%B %Y}"


def _inert_json(value: object) -> str:
    """With no `<`, nothing in it can end its script element."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


def _batches(videos: Iterator[VideoRow]) -> Iterator[tuple[str, str]]:
    """What the table searches and sorts, and apart from it what an opened row shows."""
    while batch := list(islice(videos, _BATCH)):
        rows = [
            (row.title, row.url, row.video, row.status, row.listing, row.duration, _rules_of(row))
            for row in batch
        ]
        details = msgspec.json.encode([(msgspec.Raw(row.json), row.findings) for row in batch])
        yield _inert_json(rows), base64.b64encode(gzip.compress(details, 3, mtime=0)).decode()


def _rules_of(row: VideoRow) -> list[str]:
    return [rule for rule, _ in row.findings]
