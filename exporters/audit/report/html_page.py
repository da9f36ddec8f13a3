"""Fill the report's template, and put its style and scripts inside it."""

import base64
import hashlib
from collections.abc import Iterator
from urllib.parse import urlencode

from exporters.audit.audit_json import AuditSummary, PatternObstacle
from exporters.audit.findings_store import RANKS, AuditResults
from exporters.audit.report.embedded_lists import data_elements
from exporters.audit.report.sender import Sender
from exporters.audit.report.templating import read_part, style_sheet, template_environment
from exporters.audit.report.terms import terms_in
from exporters.audit.sentences import headline, player_faults, player_verdict
from pipelines.model.measurements import MeasuredTemplate
from pipelines.rules import RULES
from pipelines.urls import origin_of, without_scheme
from pipelines.urls.display import readable

# They form one script, and each may use those before it.
_SCRIPTS = (
    *("text", "dom", "search", "view", "export", "list"),
    *("findings", "details", "videos", "changes", "google", "main"),
)


def html_chunks(
    summary: AuditSummary, results: AuditResults, templates: list[MeasuredTemplate], sender: Sender
) -> Iterator[bytes]:
    environment = template_environment()
    origin = origin_of(summary.site)
    environment.filters |= {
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
    script = '"use strict";\n' + "\n".join(read_part(f"scripts/{name}.js") for name in _SCRIPTS)
    chunks = environment.get_template("report.html").generate(
        summary=summary,
        name=without_scheme(readable(summary.site)).rstrip("/"),
        by_severity=sorted(summary.rules, key=lambda rule: RANKS[rule.severity]),
        obstacles=_by_obstacle(summary.obstacles),
        templates=templates,
        headline=headline(summary),
        sender=sender,
        data=data_elements(summary, results),
        style=style_sheet(),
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


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
