"""What a crawl or an export has to tell. It is also the `--json` document."""

from collections import Counter
from dataclasses import dataclass, field

from exporters.publish.plan import Change, Publication
from pipelines.model.reasons import Reason
from pipelines.model.verdicts import JudgedPage
from pipelines.rules import Finding, Severity
from pipelines.rules.history import Alarms
from pipelines.store.runs import Coverage

MOST_FINDINGS_PER_RULE = 1000


@dataclass
class Report:
    site: str
    pages: Coverage
    published: bool = False
    error: str | None = None
    listed_pages: int = 0
    listed_videos: int = 0
    # Videos on a page that are not listed there, by reason.
    held_back: Counter[Reason] = field(default_factory=Counter)
    added: int = 0
    changed: int = 0
    removed: int = 0
    # The first few hundred of each.
    changes: dict[str, list[Change]] = field(default_factory=dict)
    written: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    sitemap_url: str | None = None
    # By severity and by rule. They include what `findings` has no room for.
    counts: dict[Severity, int] = field(default_factory=lambda: dict.fromkeys(Severity, 0))
    totals: Counter[str] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)
    # The errors and warnings that the last crawl to this destination did not have.
    new: Alarms = field(default_factory=Alarms)

    def note_page(self, judged: JudgedPage) -> None:
        for verdict in judged.verdicts:
            if verdict.reason:
                self.held_back[verdict.reason] += 1

    def note_finding(self, finding: Finding) -> None:
        self.counts[finding.severity] += 1
        self.totals[finding.rule] += 1
        if self.totals[finding.rule] <= MOST_FINDINGS_PER_RULE:
            self.findings.append(finding)

    def note_publication(self, done: Publication) -> None:
        self.published = True
        self.listed_pages, self.listed_videos = done.pages, done.videos
        for name, changes in (
            ("added", done.added),
            ("changed", done.changed),
            ("removed", done.removed),
        ):
            setattr(self, name, changes.count)
            self.changes[name] = changes.samples
        self.written, self.unchanged, self.deleted = done.written, done.unchanged, done.deleted
        self.sitemap_url = done.sitemap_url
