"""Judge a crawled site, compare it with its own sitemaps, and write the report."""

from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from exporters.audit.changes import Changes
from exporters.audit.ledger import FileOf, Ledger
from exporters.audit.listings import Listings, PageOf
from exporters.audit.reconcile import Reconciler
from exporters.audit.report import html_chunks
from exporters.audit.summary import AuditSummary, Group
from exporters.audit.tables import csv_chunks, json_chunks
from exporters.audit.videos import player_doubts
from exporters.publish.folders import LocalFolder
from exporters.publish.staging import File
from pipelines.model.fault import Fault
from pipelines.rules import Ignores, Severity, finding_of
from pipelines.rules.site import SiteRules
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.store.scratch import reporting_scratch_errors, scratch_database

__all__ = ["AuditSummary", "Group", "audit"]

TOP_FIXES = 5
_WRITERS = {"audit.html": html_chunks, "audit.json": json_chunks, "audit.csv": csv_chunks}


def audit(
    store: Store,
    judge: Judge,
    out: Path,
    site: str,
    ignores: Ignores,
    file_of: FileOf = lambda url: None,
    page_of: PageOf = lambda url: url,
) -> AuditSummary:
    """Write audit.html, audit.json and audit.csv to `out`, and remember the findings."""
    with (
        reporting_scratch_errors("finish the audit", "The crawl is saved."),
        closing(scratch_database()) as db,
    ):
        ledger = Ledger(db, ignores, file_of)
        listings = Listings(db, judge.policy.providers, page_of)
        ledger.add_findings(listings.read(store, site))
        _examine(store, judge, site, ledger, Reconciler(db, listings, store, judge))
        changes = Changes(store, ledger, listings, judge.policy.excluded)
        groups = ledger.groups()
        summary = AuditSummary(
            site=site,
            audited_at=datetime.now(UTC).isoformat(timespec="seconds"),
            files=[str(out / name) for name in _WRITERS],
            counts=ledger.counts(),
            ignored=ledger.ignored(),
            video_counts=ledger.statuses(),
            at_risk=ledger.at_risk(),
            unverified=ledger.unverified(),
            reconciliation=ledger.reconciliation(),
            video_sitemaps=listings.video_files,
            coverage=store.runs.coverage(),
            fixes=_top_fixes(groups),
            rules=groups,
            previous_audit=changes.previous_audit,
            fixed_count=ledger.count_fixed(),
            new_count=ledger.count_new(),
        )
        _write(out, summary, ledger)
        changes.remember(summary.audited_at)
    return summary


def _examine(store: Store, judge: Judge, site: str, ledger: Ledger, reconciler: Reconciler) -> None:
    with closing(SiteRules()) as rules:
        for judged in judge.pages():
            ledger.add_findings(rules.see(judged))
            ledger.add_findings(player_doubts(judged, store.checks))
            ledger.add_videos(judged.page.url, judged.verdicts, store.checks)
            ledger.add_matches(reconciler.see(judged))
        ledger.add_findings(rules.conclude(store))
    ledger.add_matches(reconciler.conclude())
    ledger.add_findings(finding_of(fault, site) for fault in judge.policy.overrides.unmatched())
    if unverified := ledger.unverified():
        videos = f"{unverified:,} of the indexable videos"
        ledger.add_findings([finding_of(Fault("checks-not-sent", videos), site)])
    ledger.settle()


def _top_fixes(ranked: list[Group]) -> list[Group]:
    """No warning pushes an error off the list."""
    faults = [group for group in ranked if group.severity is not Severity.NOTE]
    chosen = sorted(faults, key=lambda group: group.severity is not Severity.ERROR)[:TOP_FIXES]
    return [group for group in faults if group in chosen]


def _write(out: Path, summary: AuditSummary, ledger: Ledger) -> None:
    folder = LocalFolder(out)
    try:
        for name, chunks in _WRITERS.items():
            folder.prepare(File(name, partial(chunks, summary, ledger)))
        folder.commit()
    finally:
        folder.discard()
