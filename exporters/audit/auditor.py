"""The steps of an audit, from the crawled pages to the three files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from click import format_filename

from exporters.audit.audit_files import csv_chunks, json_chunks
from exporters.audit.audit_json import (
    AuditSummary,
    LostVideo,
    MeasuredPages,
    SearchConsoleSummary,
    Totals,
)
from exporters.audit.changes import AuditChanges
from exporters.audit.findings_store import AuditResults, FileOf
from exporters.audit.google_columns import SearchConsoleColumns
from exporters.audit.own_sitemaps import PageOf, SiteSitemaps
from exporters.audit.reconcile import MISSING_FIELD_RULES, Reconciler, SitemapMatch
from exporters.audit.report import html_chunks
from exporters.audit.tallies import Tallies, top_fixes
from exporters.audit.video_rows import VideoRow, unchecked_players, video_row
from exporters.publish.folders import LocalFolder
from exporters.publish.staging import File
from pipelines.history.results_table import Results
from pipelines.model.fault import Fault
from pipelines.model.verdicts import INCOMPLETE, JudgedPage, Status, Verdict, key_of, status_of
from pipelines.rules import Ignores, finding_of
from pipelines.rules.catalogue import Findings
from pipelines.rules.markup_rules import Markup
from pipelines.rules.site_rules import SiteRules
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.store.audits import Reported
from pipelines.store.codec import decode
from pipelines.store.database import reporting_scratch_errors, scratch_database

FILES = ("audit.html", "audit.json", "audit.csv")
_NAMED_LOST = 5


class WrittenAudit(NamedTuple):
    summary: AuditSummary
    alarms: Findings
    first_lost: list[LostVideo]


@dataclass
class Auditor:
    """Audits the pages in a store."""

    store: Store
    judge: Judge
    site: str
    ignores: Ignores
    file_of: FileOf = lambda url: None
    page_of: PageOf = lambda url: url
    google: SearchConsoleColumns | None = None
    # The history to compare with and to add to. By default it lies in the store itself.
    reported: Reported | None = None

    def write(self, out: Path) -> WrittenAudit:
        """Write the three files to `out`, and remember the result for the next audit."""
        with (
            reporting_scratch_errors("finish the audit", "The crawl is saved."),
            closing(scratch_database()) as db,
        ):
            self._begin(db)
            self._examine()
            answer = self.google.add_to(self._results) if self.google else None
            self._results.link_findings()
            self._changes.compare(self.judge.measurements)
            summary = self._summary(out, answer)
            self._save(out, summary)
            self._changes.remember(summary.audited_at, Totals(summary.funnel, summary.counts))
            lost = [
                decode(text, LostVideo) for text in islice(self._results.lost_json(), _NAMED_LOST)
            ]
            return WrittenAudit(summary, Findings.of(self._results.alarms()), lost)

    def _begin(self, db: sqlite3.Connection) -> None:
        self._results = AuditResults(db, self.ignores, self.file_of)
        self._tallies = Tallies(db)
        self._sitemaps = SiteSitemaps(db, self.judge.policy.providers, self.page_of)
        self._verdicts = Results(self.store, self.judge)
        reported = self.reported or Reported(self.store, "audit")
        self._changes = AuditChanges(
            self.store, reported, self._verdicts, self._results, self._sitemaps
        )

    def _examine(self) -> None:
        store, judge, results = self.store, self.judge, self._results
        results.add_findings(self._sitemaps.read(store, self.site))
        reconciler = Reconciler(results.db, self._sitemaps, store, judge)
        with closing(SiteRules(self.judge.measurements)) as rules:
            for judged in self._verdicts.judge_pages():
                matches = reconciler.see(judged)
                results.add_findings(rules.see(judged))
                results.add_findings(unchecked_players(judged, store.checks))
                results.add_matches(matches)
                results.add_videos(list(self._video_rows(judged, matches)))
            results.add_findings(rules.conclude(store))
        results.add_matches(reconciler.conclude())
        faults = self._verdicts.unmatched_settings
        if unverified := self._tallies.unverified():
            faults.append(Fault("checks-not-sent", f"{unverified:,} of the indexable videos"))
        results.add_findings(finding_of(fault, self.site) for fault in faults)
        results.settle()

    def _video_rows(self, judged: JudgedPage, matches: list[SitemapMatch]) -> Iterator[VideoRow]:
        by_key = {match.key: match for match in sorted(matches, key=lambda each: each.completes)}
        markup = Markup(judged.page)
        for verdict in judged.verdicts:
            key = key_of(verdict)
            match = by_key.get(key)
            status = self._status(judged.page.url, verdict, match, markup)
            # A promo on every page needs one row, not thousands.
            if key and not (status is Status.LEFT_OUT and self._results.has_video(key)):
                listed = match.usable if match else None
                yield video_row(judged, verdict, status, listed, self.store.checks)

    def _status(
        self, url: str, verdict: Verdict, match: SitemapMatch | None, markup: Markup
    ) -> Status:
        if verdict.reason is None and _has_only_refused_thumbnail(verdict, match):
            return Status.HELD_BACK
        if (match and match.completes) or markup.gives_thumbnail(verdict):
            return Status.INDEXABLE
        is_in_doubt = self._sitemaps.unanswered and verdict.reason in INCOMPLETE
        if is_in_doubt and self._changes.videos.needed_sitemap(url, key_of(verdict)):
            self._results.void(url, key_of(verdict), MISSING_FIELD_RULES)
            return Status.UNCHECKED
        return status_of(verdict)

    def _summary(self, out: Path, answer: SearchConsoleSummary | None) -> AuditSummary:
        tallies, changes = self._tallies, self._changes
        funnel, rules = tallies.funnel(), tallies.rules()
        return AuditSummary(
            site=self.site,
            audited_at=datetime.now(UTC).isoformat(timespec="seconds"),
            files=[format_filename(out / name) for name in FILES],
            eligible=funnel.eligible,
            funnel=funnel,
            obstacles=tallies.obstacles(),
            previous_audit=changes.previous_audit,
            previous_totals=changes.previous_totals,
            lost_count=tallies.lost(),
            fixed_count=tallies.fixed(),
            new_count=tallies.flagged("new"),
            first_seen_count=tallies.flagged("first_seen"),
            counts=tallies.severities(),
            ignored=tallies.ignored(),
            video_counts=tallies.statuses(),
            at_risk=tallies.at_risk(),
            unverified=tallies.unverified(),
            reconciliation=tallies.listings(),
            video_sitemaps=self._sitemaps.video_files,
            coverage=self.store.runs.coverage(),
            fixes=top_fixes(rules),
            rules=rules,
            templates=[
                MeasuredPages(each.pattern, each.pages, each.players)
                for each in self.judge.measurements.templates
            ],
            search_console=answer,
        )

    def _save(self, out: Path, summary: AuditSummary) -> None:
        writers = (
            partial(html_chunks, summary, self._results, self.judge.measurements.templates),
            partial(json_chunks, summary, self._results),
            partial(csv_chunks, summary, self._results),
        )
        folder = LocalFolder(out)
        try:
            for name, chunks in zip(FILES, writers, strict=True):
                folder.prepare(File(name, chunks))
            folder.commit()
        finally:
            folder.discard()


def _has_only_refused_thumbnail(verdict: Verdict, match: SitemapMatch | None) -> bool:
    """A crawl lists a transparent or tiny thumbnail if it has no other, but Google refuses it."""
    rules = ("thumbnail-transparent", "thumbnail-too-small", "thumbnail-needs-referer")
    refused = {fault.value for fault in verdict.faults if fault.rule in rules}
    refused -= set(verdict.host_thumbnails)
    listed = match.usable.thumbnail_loc if match and match.usable else None
    return verdict.video.thumbnail_loc in refused and (listed is None or listed in refused)
