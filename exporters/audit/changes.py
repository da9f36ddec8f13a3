"""Work out what was lost, what was fixed and what is new since the last audit."""

from exporters.audit.listings import SiteSitemaps
from exporters.audit.lost import TrackedVideo, VideoHistory
from exporters.audit.results import AuditResults
from exporters.audit.summary import Totals
from pipelines.model.measurements import Measurements
from pipelines.model.record import Record
from pipelines.model.standing import Status, key_of, status_of
from pipelines.rules import RULES, Finding
from pipelines.rules.history import FindingChange, FindingHistory, is_alarming
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.store.audits import Audits
from pipelines.store.codec import encode

_AUDITED_AT, _LAST_AUDIT = "audited_at", "last-audit"
# A version 1 state does not record which rules its last audit tested.
_UNKNOWN_TO_VERSION_1 = {
    *("thumbnail-transparent", "thumbnail-denied", "thumbnail-noindex"),
    *("media-denied", "media-noindex", "upload-date-without-zone", "override-row-skipped"),
    *("wrapper-blocked", "watch-url-in-iframe", "past-fetch-limit"),
    *("player-hidden", "player-outside-viewport", "player-too-small", "player-too-tall"),
    *("implausible-date", "player-is-watch-page", "selector-unmatched", "listed-nowhere"),
}


class LastAudit(Record):
    totals: Totals | None
    # It, or an audit before it, reached every known page.
    has_seen_all: bool
    # A rule that is not among them was never tested. Empty if they were not recorded.
    rules: list[str] = []


class AuditChanges:
    """Call `compare` once the results are complete, and `remember` once they are written."""

    def __init__(
        self, store: Store, judge: Judge, results: AuditResults, sitemaps: SiteSitemaps
    ) -> None:
        self._store = store
        self._results = results
        self._sitemaps = sitemaps
        self._audits = Audits(store.db)
        self._findings = FindingHistory(store, "audit", results.db, judge.policy.excluded)
        self._last = store.recall(_LAST_AUDIT, LastAudit) or LastAudit(None, has_seen_all=False)
        self.videos = VideoHistory(store, judge, results)
        self.previous_audit = store.recall(_AUDITED_AT, str)
        self.previous_totals = self._last.totals

    def compare(self, measurements: Measurements) -> None:
        self.videos.compare(self._last.has_seen_all)
        for finding in self._results.faults():
            self._findings.add(finding)
        for change, finding in self._findings.changes(self.videos.follow):
            if change is not FindingChange.RESOLVED:
                self._note_added(change, finding)
            elif not self._was_checked(finding, measurements):
                self._findings.keep_open(finding)
            elif self._is_fixed(finding):
                self._results.add_fixed(finding)

    def remember(self, audited_at: str, totals: Totals) -> None:
        is_partial = self._store.runs.coverage().pending > 0
        self._findings.remember()
        self.videos.remember()
        self._audits.note_pages_read(is_partial)
        self._store.remember(_AUDITED_AT, audited_at)
        has_seen_all = self._last.has_seen_all or not is_partial
        self._store.remember(_LAST_AUDIT, LastAudit(totals, has_seen_all, list(RULES)))
        self._store.commit()

    def _note_added(self, change: FindingChange, finding: Finding) -> None:
        is_alarm = is_alarming(change, finding)
        if not self.previous_audit:
            self._results.mark(finding, None, is_alarm)
        elif self._is_first_reached(finding):
            # After a complete audit, such a page is new to the site, and so is its fault.
            self._results.mark(finding, "first_seen", self._last.has_seen_all)
        elif change is FindingChange.NEW and self._was_tested(finding):
            self._results.mark(finding, "new", is_alarm)
        else:
            self._results.mark(finding, "first_seen", is_alarm)

    def _is_first_reached(self, finding: Finding) -> bool:
        """Tell whether it rests on a page that no earlier audit read."""
        if "site" in RULES[finding.rule].needs and not self._last.has_seen_all:
            return True
        if RULES[finding.rule].topic == "files" or self._audits.has_read(finding.url):
            return False
        return self._findings.page_at(finding.url) is not None

    def _was_tested(self, finding: Finding) -> bool:
        if self.videos.was_untested(finding):
            return False
        if self._last.rules:
            return finding.rule in self._last.rules
        return finding.rule not in _UNKNOWN_TO_VERSION_1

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
        if self._results.ignores.covers(finding):
            return False
        return RULES[finding.rule].fixed_by_removal or not self.videos.is_worse_off(finding)


def recover_last_audit(store: Store, judge: Judge) -> None:
    """Work out what a version 1 state's last audit saw. Call it before the pages are read again."""
    if not store.recall(_AUDITED_AT, str) or store.recall(_LAST_AUDIT, LastAudit) is not None:
        return
    videos = (
        TrackedVideo(
            url=judged.page.url,
            video=key_of(verdict),
            status=status_of(verdict),
            title=verdict.video.title or "",
            thumbnail=verdict.video.thumbnail_loc,
            keys=verdict.seen.keys,
        )
        for judged in judge.pages()
        for verdict in judged.verdicts
        if verdict.seen.keys and status_of(verdict) is not Status.LEFT_OUT
    )
    is_partial = store.runs.coverage().pending > 0
    audits = Audits(store.db)
    audits.replace_videos([encode(video) for video in videos])
    audits.note_pages_read(is_partial)
    store.remember(_LAST_AUDIT, LastAudit(None, has_seen_all=not is_partial))
    store.commit()
