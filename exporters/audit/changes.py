"""Work out which findings are new and which were fixed since the last audit."""

from functools import cached_property

from msgspec.structs import replace

from exporters.audit.audit_json import Funnel, ListingStatus, Totals
from exporters.audit.findings_store import AuditResults
from exporters.audit.own_sitemaps import SiteSitemaps
from exporters.audit.standings import TrackedVideo, VideoHistory
from pipelines.history.findings import FindingChange, FindingHistory, is_alarming
from pipelines.history.results_table import Results
from pipelines.model.measurements import Measurements
from pipelines.model.record import Record
from pipelines.model.tasks import PAGES
from pipelines.rules import RULES, Finding
from pipelines.store import Store
from pipelines.store.audits import Reported
from pipelines.store.codec import decode


class LastAudit(Record):
    at: str
    totals: Totals | None
    # It, or an audit before it, reached every known page.
    has_seen_all: bool
    # A rule that is not among them was never tested.
    rules: list[str] = []
    # An older release made it, which tested less under the same rules.
    is_older: bool = False


class AuditChanges:
    """Call `compare` once the results are complete, and `remember` once they are written."""

    def __init__(
        self,
        store: Store,
        reported: Reported,
        results: Results,
        tables: AuditResults,
        sitemaps: SiteSitemaps,
        has_baseline: bool,
    ) -> None:
        self._store = store
        self._site = results.judge.policy.site
        self._results = tables
        self._sitemaps = sitemaps
        self._reported = reported
        self._is_partial = store.tasks.pending(PAGES) > 0
        self._findings = FindingHistory(store, reported, tables.db, results.judge.policy.excluded)
        self._last = reported.last_audit(LastAudit) or LastAudit("", None, has_seen_all=False)
        self.videos = VideoHistory(reported, results, tables, has_baseline)
        self.previous_audit = self._last.at or None

    @property
    def previous_totals(self) -> Totals | None:
        """The funnel is counted from the earlier videos, so that the changes account for it."""
        totals = self._last.totals
        return totals and Totals(Funnel.of(self.videos.earlier_steps), totals.counts)

    def compare(self, measurements: Measurements) -> None:
        for finding in self._results.faults():
            self._findings.add(finding)
        if self.previous_audit:
            self.videos.compare(self._last.has_seen_all, self._is_partial)
        for change, finding in self._findings.changes(self._follow):
            if change is not FindingChange.RESOLVED:
                self._note_added(change, finding)
            elif not self._was_checked(finding, measurements):
                self._findings.keep_open(finding)
            elif self._is_fixed(finding):
                self._results.add_fixed(finding)

    def remember(self, audited_at: str, totals: Totals) -> None:
        self._findings.remember()
        self.videos.remember()
        self._reported.note_pages_read(self._store.pages.answered(), self._is_partial)
        has_seen_all = self._last.has_seen_all or not self._is_partial
        self._reported.note_audit(LastAudit(audited_at, totals, has_seen_all, list(RULES)))
        self._reported.commit()

    def _follow(self, finding: Finding) -> Finding:
        if finding.rule == "not-in-sitemap" and self._sitemaps.are_absent and not self._had_sitemap:
            return replace(finding, url=self._site, video=None)
        return self.videos.follow(finding)

    @cached_property
    def _had_sitemap(self) -> bool:
        videos = (decode(text, TrackedVideo) for text in self._reported.videos())
        return any(each.listing == ListingStatus.RIGHT for each in videos)

    @cached_property
    def _held_back(self) -> set[tuple[str, str]]:
        videos = (decode(text, TrackedVideo) for text in self._reported.videos())
        return {(each.loc, each.key) for each in videos if each.step == 1}

    def _note_added(self, change: FindingChange, finding: Finding) -> None:
        if not self.previous_audit:
            self._results.mark(finding, None, is_alarming(change, finding))
            return
        if self._is_first_reached(finding):
            # After a complete audit, such a page is new to the site, and so is its fault.
            is_new = self._last.has_seen_all
        elif self._last.is_older and (
            finding.rule == "invalid-value" or (finding.url, finding.video) in self._held_back
        ):
            is_new = False
        else:
            is_new = is_alarming(
                change if self._was_tested(finding) else FindingChange.UNCOVERED, finding
            )
        self._results.mark(finding, "new" if is_new else "first_seen", is_new)

    def _is_first_reached(self, finding: Finding) -> bool:
        """Tell whether it rests on a page that no earlier audit read."""
        if "site" in RULES[finding.rule].needs and not self._last.has_seen_all:
            return True
        if RULES[finding.rule].topic == "files" or self._reported.has_read(finding.url):
            return False
        return self._findings.page_at(finding.url) is not None

    def _was_tested(self, finding: Finding) -> bool:
        if finding.rule == "not-in-sitemap" and self._sitemaps.are_absent and not self._had_sitemap:
            return False
        return finding.rule in self._last.rules and not self.videos.was_untested(finding)

    def _was_checked(self, finding: Finding, measurements: Measurements) -> bool:
        """Apply the tests that only an audit needs, beyond those of `FindingHistory`."""
        topic, sitemaps = RULES[finding.rule].topic, self._sitemaps
        if topic in ("files", "reconciliation"):
            file = finding.file or finding.url
            is_cut_short = file in sitemaps.broken_off or (file, finding.rule) in sitemaps.capped
            if sitemaps.unanswered or is_cut_short:
                return False
        if "browser" in RULES[finding.rule].needs and finding.url not in measurements.players:
            return False
        if self._results.rests_on_unsent_check(finding):
            return False
        return topic == "files" or not self.videos.is_unknown(finding)

    def _is_fixed(self, finding: Finding) -> bool:
        """Tell whether a finding that has gone was mended, with nothing taken away."""
        rule = RULES[finding.rule]
        if self._results.ignores.covers(finding):
            return False
        if rule.id == "not-in-sitemap" and self._sitemaps.are_absent:
            return False
        if rule.fixed_by_removal:
            return True
        if rule.topic == "files":
            is_there = not self._sitemaps.files.isdisjoint((finding.url, finding.file))
            return is_there and not self.videos.has_left_sitemap(finding.url)
        return not self.videos.was_silenced(finding)
