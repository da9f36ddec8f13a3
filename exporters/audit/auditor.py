"""The steps of an audit, from the crawled pages to the files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from click import format_filename

from exporters.audit.audit_files import csv_chunks, json_chunks
from exporters.audit.audit_json import (
    AuditSummary,
    ListingStatus,
    MeasuredPages,
    SearchConsoleSummary,
    Totals,
    VideoChange,
)
from exporters.audit.audit_markdown import markdown_chunks
from exporters.audit.changes import AuditChanges
from exporters.audit.findings_store import AuditResults, FileOf
from exporters.audit.google_columns import SearchConsoleColumns
from exporters.audit.own_sitemaps import PageOf, SiteSitemaps
from exporters.audit.reconcile import MISSING_FIELD_RULES, Reconciler, SitemapMatch
from exporters.audit.report import html_chunks
from exporters.audit.report.sender import Sender
from exporters.audit.sentences import caveats, comparison, player_verdict
from exporters.audit.tallies import Tallies, top_fixes
from exporters.audit.video_rows import PageRows, VideoRow, unchecked_players
from exporters.publish.folders import LocalFolder
from exporters.publish.staging import File
from pipelines.history.results_table import Results
from pipelines.model.fault import Fault
from pipelines.model.page import Page
from pipelines.model.tasks import PAGES
from pipelines.model.verdicts import INCOMPLETE, JudgedPage, Status, key_of
from pipelines.rules import Ignores, finding_of
from pipelines.rules.catalogue import Findings
from pipelines.rules.site_rules import SiteRules, visit_findings
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.store.audits import Reported
from pipelines.store.codec import decode
from pipelines.store.database import reporting_scratch_errors, scratch_database
from pipelines.urls import host_of

FILES = ("audit.html", "audit.json", "audit.csv", "audit.md")
_NAMED_LOST = 5


class WrittenAudit(NamedTuple):
    summary: AuditSummary
    alarms: Findings
    first_lost: list[VideoChange]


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
    has_baseline: bool = False
    sender: Sender = field(default_factory=Sender)

    def write(self, out: Path) -> WrittenAudit:
        """Write the files to `out`, and remember the result for the next audit."""
        with (
            reporting_scratch_errors("finish the audit", "The crawl is saved."),
            closing(scratch_database()) as db,
        ):
            self._begin(db)
            self._examine()
            answer = self.google.add_to(self._results) if self.google else None
            self._changes.compare(self.judge.measurements)
            self._results.link_findings()
            summary = self._summary(out, answer)
            self._save(out, summary)
            self._changes.remember(summary.audited_at, Totals(summary.funnel, summary.counts))
            lost = islice(self._results.changes_json("lost"), _NAMED_LOST)
            first_lost = [decode(text, VideoChange) for text in lost]
            return WrittenAudit(summary, Findings.of(self._results.alarms()), first_lost)

    def _begin(self, db: sqlite3.Connection) -> None:
        self._results = AuditResults(db, self.ignores, self.file_of)
        self._tallies = Tallies(db)
        self._sitemaps = SiteSitemaps(db, self.judge.policy.providers, self.page_of)
        self._verdicts = Results(self.store, self.judge)
        self._reported = reported = self.reported or Reported(self.store, "audit")
        self._language_hosts: set[str] = set()
        self._changes = AuditChanges(
            self.store, reported, self._verdicts, self._results, self._sitemaps, self.has_baseline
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
                self._note_languages(judged.page)
            results.add_findings(rules.conclude())
        results.add_findings(visit_findings(store))
        results.add_matches(reconciler.conclude())
        results.settle()
        results.add_findings(finding_of(fault, self.site) for fault in self._site_faults())

    def _note_languages(self, page: Page) -> None:
        others = (url for url in page.facts.translations if not url.startswith(self.site))
        self._language_hosts.update(host_of(url) for url in others if not self.page_of(url))

    def _site_faults(self) -> Iterator[Fault]:
        yield from self._verdicts.unmatched_settings
        if not self.store.tasks.pending(PAGES):
            urls = chain([self.site], self._results.finding_urls(), self.store.tasks.page_urls())
            yield from self.ignores.unmatched(chain(self._sitemaps.files, urls))
        if unverified := self._tallies.unverified():
            yield Fault("checks-not-sent", f"{unverified:,} of the listed videos")
        if self._sitemaps.are_absent and self._tallies.listings()[ListingStatus.UNLISTED]:
            yield Fault("not-in-sitemap", "any of its videos")
        self._note_languages(self.store.pages.get(self.site) or Page(self.site))
        self._language_hosts.discard(host_of(self.site))
        yield from (Fault("language-left-out", host) for host in sorted(self._language_hosts))

    def _video_rows(self, judged: JudgedPage, matches: list[SitemapMatch]) -> Iterator[VideoRow]:
        by_key = {match.key: match for match in sorted(matches, key=lambda each: each.completes)}
        rows, url = PageRows(judged, self.store.checks, self.judge.policy.timezone), judged.page.url
        for verdict in judged.verdicts:
            key = key_of(verdict)
            match = by_key.get(key)
            status = rows.status(verdict, match)
            is_in_doubt = self._sitemaps.unanswered and status is Status.HELD_BACK
            if (
                is_in_doubt
                and verdict.reason in INCOMPLETE
                and self._changes.videos.needed_sitemap(url, key)
            ):
                self._results.void(url, key, MISSING_FIELD_RULES)
                status = Status.UNCHECKED
            # A promo on every page needs one row, not thousands.
            if key and not (status is Status.LEFT_OUT and self._results.has_video(key)):
                yield rows.row(verdict, status, match)

    def _summary(self, out: Path, answer: SearchConsoleSummary | None) -> AuditSummary:
        tallies, changes = self._tallies, self._changes
        funnel, rules = tallies.funnel(), tallies.rules()
        now, hosts = datetime.now(UTC).isoformat(timespec="seconds"), sorted(self._language_hosts)
        coverage, has_others = self.store.runs.coverage(), self._reported.has_other_audits()
        return AuditSummary(
            site=self.site,
            audited_at=now,
            files=[format_filename(out / name) for name in FILES],
            eligible=funnel.eligible,
            funnel=funnel,
            obstacles=tallies.obstacles(),
            previous_audit=changes.previous_audit,
            previous_totals=changes.previous_totals,
            comparison=comparison(now, changes.previous_audit, self.has_baseline, has_others),
            added_count=tallies.changes("added"),
            lost_count=tallies.changes("lost"),
            other_change_count=tallies.changes("other_changes"),
            fixed_count=tallies.fixed(),
            new_count=tallies.flagged("new"),
            first_seen_count=tallies.flagged("first_seen"),
            counts=tallies.severities(),
            ignored=tallies.ignored(),
            video_counts=tallies.statuses(),
            at_risk=tallies.at_risk(),
            unverified=tallies.unverified(),
            caveats=list(caveats(coverage, tallies, hosts)),
            language_hosts=hosts,
            reconciliation=tallies.listings(),
            video_sitemaps=self._sitemaps.video_files,
            coverage=coverage,
            fixes=top_fixes(rules),
            rules=rules,
            templates=[
                MeasuredPages(each.pattern, each.pages, each.players, player_verdict(each))
                for each in self.judge.measurements.templates
            ],
            search_console=answer,
        )

    def _save(self, out: Path, summary: AuditSummary) -> None:
        templates = self.judge.measurements.templates
        writers = (
            partial(html_chunks, summary, self._results, templates, self.sender),
            partial(json_chunks, summary, self._results),
            partial(csv_chunks, summary, self._results),
            partial(markdown_chunks, summary, self._results),
        )
        folder = LocalFolder(out)
        try:
            for name, chunks in zip(FILES, writers, strict=True):
                folder.prepare(File(name, chunks))
            folder.commit()
        finally:
            folder.discard()
