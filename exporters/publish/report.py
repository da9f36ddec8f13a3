"""What a crawl or an export has to tell. It is also the `--json` document."""

from collections import Counter
from dataclasses import dataclass, field

from pipelines.model.fault import Reason
from pipelines.model.file_records import EntryChange, RunRecord
from pipelines.rules import Finding, Severity
from pipelines.rules.catalogue import MOST_KEPT_PER_RULE, Findings
from pipelines.store.runs import Coverage


@dataclass
class Report:
    site: str
    pages: Coverage
    published: bool = False
    # Nothing was written. The rest says what a real run would have done.
    dry_run: bool = False
    error: str | None = None
    listed_pages: int = 0
    listed_videos: int = 0
    # Videos on a page that are not listed there, by reason.
    held_back: Counter[Reason] = field(default_factory=Counter)
    added: int = 0
    changed: int = 0
    removed: int = 0
    # The first few hundred of each.
    changes: dict[str, list[EntryChange]] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    sitemap_url: str | None = None
    # How many of the listed videos are on pages that vidmap writes, and the URL of their index.
    watch_pages: int = 0
    watch_index: str | None = None
    # By severity and by rule. They include what `findings` has no room for.
    counts: dict[Severity, int] = field(default_factory=lambda: dict.fromkeys(Severity, 0))
    totals: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)
    # The errors and warnings that the last crawl to this destination did not have.
    new: Findings = field(default_factory=Findings)

    def note_finding(self, finding: Finding) -> None:
        self.counts[finding.severity] += 1
        self.totals[finding.rule] += 1
        if self.totals[finding.rule] <= MOST_KEPT_PER_RULE:
            self.findings.append(finding)

    def note_changes(self, run: RunRecord) -> None:
        self.added, self.changed, self.removed = run.added, run.changed, run.removed
        self.changes = run.changes

    @property
    def has_passed(self) -> bool:
        """Whether the run got past the guard."""
        return bool(self.written or self.unchanged) and not self.error
