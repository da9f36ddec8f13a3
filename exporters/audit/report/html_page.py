"""Fill the report's template, and put its style and scripts inside it."""

import base64
import hashlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlencode

from exporters.audit.audit_json import AuditSummary, PatternObstacle
from exporters.audit.findings_store import RANKS, AuditResults
from exporters.audit.report.embedded_lists import data_elements
from exporters.audit.report.sender import Sender
from exporters.audit.report.terms import terms_in
from exporters.audit.sentences import day, headline, player_faults, player_verdict
from pipelines.model.measurements import MeasuredTemplate
from pipelines.rules import RULES
from pipelines.urls import origin_of, without_scheme
from pipelines.urls.display import readable

_HERE = Path(__file__).parent
_STYLES = ("theme", "summary", "lists", "narrow", "print")
# They form one script, and each may use those before it.
_SCRIPTS = (
    *("text", "dom", "search", "view", "export", "list"),
    *("findings", "details", "videos", "changes", "google", "main"),
)


def html_chunks(
    summary: AuditSummary, results: AuditResults, templates: list[MeasuredTemplate], sender: Sender
) -> Iterator[bytes]:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    origin = origin_of(summary.site)
    environment.filters |= {
        "number": "{:,}".format,
        "day": day,
        "readable": readable,
        "path": lambda url: url.removeprefix(origin) if url.startswith(f"{origin}/") else url,
        "base64": _base64,
    }
    environment.globals |= {
        "rules": RULES,
        "videos_link": _videos_link,
        "terms_in": terms_in,
        "player_faults": player_faults,
        "player_verdict": player_verdict,
    }
    script = '"use strict";\n' + "\n".join(_read(f"scripts/{name}.js") for name in _SCRIPTS)
    chunks = environment.get_template("report.html").generate(
        summary=summary,
        name=without_scheme(readable(summary.site)).rstrip("/"),
        by_severity=sorted(summary.rules, key=lambda rule: RANKS[rule.severity]),
        obstacles=_by_obstacle(summary.obstacles),
        templates=templates,
        headline=headline(summary),
        sender=sender,
        data=data_elements(summary, results),
        style="".join(_read(f"styles/{name}.css") for name in _STYLES),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )
    return map(str.encode, chunks)


def _by_obstacle(rows: list[PatternObstacle]) -> list[list[PatternObstacle]]:
    """Group the URL patterns that need the same change, largest group first."""
    groups: dict[str, list[PatternObstacle]] = {}
    for row in rows:
        groups.setdefault(row.obstacle, []).append(row)
    return sorted(groups.values(), key=lambda group: -sum(row.videos for row in group))


def _videos_link(**filters: str) -> str:
    return "#videos?" + urlencode({f"videos.{name}": value for name, value in filters.items()})


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
