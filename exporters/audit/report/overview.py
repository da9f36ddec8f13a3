"""Write index.html, the one page over the reports of several sites.

Each site's row is also kept in a file beside it, so that a run of some sites still shows the rest.
"""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from exporters.audit.audit_json import AuditSummary
from exporters.audit.report.overview_rows import LastAudit, SiteRow, TrendPoint
from exporters.audit.report.sender import Sender
from exporters.audit.report.templating import style_sheet, template_environment
from exporters.publish.folders import LocalFolder
from exporters.publish.staging import File
from pipelines.errors import UsageError

# No site's name starts with an underscore.
_ROWS = "_overview"
_MARK = b'<meta name="generator" content="vidmap overview">'


class Overview:
    def __init__(self, folder: Path, targets: dict[str, str], sender: Sender) -> None:
        """`targets` has every site that the page shows, by name."""
        self.page = folder / "index.html"
        self._folder = folder
        self._targets = targets
        self._sender = sender

    def check(self) -> None:
        """Fail now if the page cannot be written, or would replace someone else's."""
        if self.page.exists() and _MARK not in self.page.read_bytes():
            raise UsageError(
                f"{self.page} is not vidmap's overview, and would be replaced by it. Name another"
                " folder with -o."
            )
        (self._folder / _ROWS).mkdir(parents=True, exist_ok=True)

    def note_audit(self, name: str, summary: AuditSummary, trend: list[TrendPoint]) -> None:
        self._save_row(name, SiteRow(self._targets[name], LastAudit.of(summary, trend)))

    def note_failure(self, name: str, error: str) -> None:
        now = datetime.now(UTC).isoformat(timespec="seconds")
        self._save_row(name, SiteRow(self._targets[name], self._row(name).audit, error, now))

    def write(self) -> None:
        now = datetime.now(UTC)
        rows = [(name, self._row(name)) for name in self._targets]
        rows.sort(key=lambda each: each[1].urgency(now))
        template = template_environment().get_template("overview.html")
        html = template.render(
            rows=[(name, row, row.need(now).name) for name, row in rows],
            with_report={name for name, _ in rows if (self._folder / name / "audit.html").exists()},
            now=now.isoformat(),
            sender=self._sender,
            style=style_sheet("overview"),
        )
        _save(self.page, html.encode())

    def _row(self, name: str) -> SiteRow:
        """A row that is missing, damaged or of another target counts as none."""
        with suppress(OSError, msgspec.DecodeError):
            row = msgspec.json.decode(self._path_of(name).read_bytes(), type=SiteRow)
            if row.target == self._targets[name]:
                return row
        return SiteRow(self._targets[name])

    def _save_row(self, name: str, row: SiteRow) -> None:
        _save(self._path_of(name), msgspec.json.encode(row))

    def _path_of(self, name: str) -> Path:
        return self._folder / _ROWS / f"{name}.json"


def _save(path: Path, content: bytes) -> None:
    folder = LocalFolder(path.parent)
    try:
        folder.prepare(File(path.name, lambda: [content]))
        folder.commit()
    finally:
        folder.discard()
