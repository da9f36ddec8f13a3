"""Publish a site's results at a destination: compare, ask the guard, and swap the files in."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, filterfalse
from operator import attrgetter
from pathlib import Path
from threading import Event

from msgspec.structs import replace

from exporters.formats import FORMATS
from exporters.publish.destination import Destination
from exporters.publish.folders import Folder, LocalFolder
from exporters.publish.guard import (
    declines,
    refuse_empty,
    refuse_harm,
    refuse_other_host,
    refuse_outage,
)
from exporters.publish.harm import Comparison
from exporters.publish.injection import MarkupExport
from exporters.publish.publisher import NewFiles, drafted
from exporters.publish.report import Report
from exporters.publish.steady import SteadyUrls
from exporters.publish.thumbnails import remove_unlisted_frames
from exporters.publish.watch_pages.page_files import WatchPageFiles
from pipelines.errors import RefusedError
from pipelines.history.findings import FindingHistory, is_alarming, loss_alarm
from pipelines.history.results_table import Results
from pipelines.history.snapshot import Snapshot
from pipelines.model.fault import Fault
from pipelines.model.file_records import MERGED, RunRecord
from pipelines.model.results import Listing, entries_of
from pipelines.model.tasks import GONE
from pipelines.model.verdicts import JudgedPage
from pipelines.model.video import FIELDS, TABLE_FIELDS, Entry
from pipelines.rules import RULES, Finding, Ignores, Severity, finding_of
from pipelines.rules.site_rules import SiteRules, visit_findings
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.store.database import reporting_scratch_errors, scratch_database
from pipelines.urls.identity import keys_of


class Interrupted(Exception):
    """The user stopped the run before anything was replaced."""


class Export:
    """Publishes what the store and the settings give today. A refusal ends up in the report."""

    command = "export"

    def __init__(
        self, store: Store, judge: Judge, destination: Destination, ignores: Ignores
    ) -> None:
        self._plan = plan = destination.plan
        self.report = Report(plan.site, store.runs.coverage(), dry_run=plan.dry_run)
        self._store = store
        self._results = Results(store, judge)
        self._destination = destination
        self._ignores = ignores

    def entries(self) -> Iterator[Entry]:
        """Give the pages that list a video, sorted by URL."""
        return entries_of(self._listings())

    def run(self, entries: Iterable[Entry] | None = None) -> Report:
        """Publish the listed videos, or `entries`: what the user's item pipelines made of them."""
        run = self._destination.new_run(self.command)
        with reporting_scratch_errors("prepare the new files", "Nothing was replaced."):
            listings = self._listings() if entries is None else self._listings_in(entries)
            with closing(Snapshot.of(listings)) as snapshot:
                self._publish(snapshot, run)
        self._store.commit()
        return self.report

    def _judge_site(self) -> None:
        self._results.load()

    def _listings(self) -> Iterator[Listing]:
        self._judge_site()
        self.report.held_back = self._results.held_back()
        steady = SteadyUrls(self._destination.baseline.listings, self._store, time.time())
        return steady.listings(self._results.listed())

    def _listings_in(self, entries: Iterable[Entry]) -> Iterator[Listing]:
        """Add to each item what only the results know, such as its page's role."""
        for entry in entries:
            for video in entry.videos:
                item = Listing(
                    entry.loc, video, keys_of(video, self._results.judge.policy.providers)
                )
                result = self._results.of(item)
                if result:
                    kept = (name for name in FIELDS if name not in TABLE_FIELDS)
                    video = replace(video, **{x: getattr(result.video, x) for x in kept})
                listing = result.listing(video) if result else item
                listing.lastmod = entry.lastmod
                yield listing

    def _publish(self, listings: Snapshot, run: RunRecord) -> None:
        destination, plan, report = self._destination, self._plan, self.report
        self._comparison = comparison = Comparison(
            destination, listings, self._results, self._store
        )
        comparison.fill_in(run)
        report.note_changes(run)
        self._note_findings(
            finding_of(each, plan.site) for each in self._results.unmatched_settings
        )
        try:
            with drafted(entries_of(listings, plan.timezone), plan) as files:
                self._ask_guard(listings, files)
                markup = MarkupExport(destination, listings, self._results, self._store)
                pages = WatchPageFiles(destination, listings, self._results, self._store)
                if plan.dry_run:
                    deque(markup.pages(), maxlen=0)
                else:
                    files.swap_in(self._store.frames.jpeg, chain(markup.pages(), pages.files()))
                    pages.remove_obsolete()
                self._note_erosion(listings)
                run.published = report.published = not plan.dry_run
                self._store.runs.note_published(listings.size)
                silent = self._store.pages.silent()
                destination.note_publication(run, files.sets, listings, comparison.tally, silent)
        except RefusedError as refusal:
            run.error = report.error = str(refusal)
            destination.note_refusal(
                run, holds_exports=bool(listings.size or comparison.tally.before)
            )
            return
        if not plan.dry_run:
            remove_unlisted_frames(files.folder, files.frames, self._folders_of_merged_files())
        report.listed_pages, report.listed_videos = sum(1 for _ in listings.locs()), listings.size
        report.written = markup.written + pages.written + files.written
        report.unchanged, report.deleted = files.unchanged, pages.deleted + files.deleted
        report.watch_pages, report.watch_index = pages.count, pages.index_url
        report.sitemap_url = destination.record.url
        self._note_findings(markup.findings)

    def _ask_guard(self, listings: Snapshot, files: NewFiles) -> None:
        destination, runs = self._destination, self._store.runs
        if self.command == "crawl" and not self._plan.force:
            refuse_outage(destination, runs)
        if not listings.size:
            refuse_empty(destination, self._comparison)
        if not self._plan.force:
            refuse_other_host(destination, listings, files.sets[0].their_hosts)
            refuse_harm(destination, self._comparison, runs)

    def _folders_of_merged_files(self) -> Iterator[Folder]:
        out = set(self._destination.record.out)
        for record in self._destination.state.files.all():
            if record.format == MERGED and out.intersection(record.out):
                yield LocalFolder(Path(record.names[0]).parent)

    def _note_erosion(self, listings: Snapshot) -> None:
        """Warn of harm that was too slow for the guard, which looks back only a week."""
        tallies = [] if self._plan.force else [*self._destination.tallies(), self._comparison.tally]
        if decline := max(declines(tallies), key=attrgetter("harmed"), default=None):
            counts = f"from {decline.before:,} to {listings.videos:,}"
            fault = Fault("slow-erosion", counts, f"in {decline.runs} runs")
            self._note_findings([finding_of(fault, self._plan.site)])

    def _note_findings(self, findings: Iterable[Finding]) -> None:
        for finding in filterfalse(self._ignores.covers, findings):
            # Only an audit needs the notes on what else is wrong with a closed page.
            if finding.severity is Severity.NOTE and RULES[finding.rule].severity != Severity.NOTE:
                continue
            self._note_finding(finding)

    def _note_finding(self, finding: Finding) -> None:
        self.report.note_finding(finding)


class CrawlExport(Export):
    """The export that ends a crawl. It also reports the crawl's findings, and which are new."""

    command = "crawl"

    def __init__(
        self,
        store: Store,
        judge: Judge,
        destination: Destination,
        ignores: Ignores,
        interrupted: Event,
    ) -> None:
        super().__init__(store, judge, destination, ignores)
        self._interrupted = interrupted
        self._scratch = scratch_database()
        reported = destination.alarm_history()
        self._history = FindingHistory(store, reported, self._scratch, judge.policy.excluded)

    def run(self, entries: Iterable[Entry] | None = None) -> Report:
        with closing(self._scratch):
            if super().run(entries).has_passed:
                self._raise_alarms()
            else:
                # Visit the harmed pages first in the next run.
                harmed = sorted(self._comparison.harmed_locs)
                self._store.tasks.hurry(loc for loc in harmed if loc.startswith(self._plan.site))
        self._store.runs.end()
        self._store.commit()
        self._destination.state.main.commit()
        return self.report

    def _judge_site(self) -> None:
        self._note_findings(self._results.findings(self._findings_on))
        self._note_findings(visit_findings(self._store))
        self._note_findings(self._unread_sitemaps())

    def _findings_on(self, pages: Iterator[JudgedPage]) -> Iterator[Finding]:
        with closing(SiteRules()) as rules:
            for judged in pages:
                if self._interrupted.is_set():
                    raise Interrupted
                yield from rules.see(judged)
            yield from rules.conclude()

    def _note_finding(self, finding: Finding) -> None:
        super()._note_finding(finding)
        self._history.add(finding)

    def _raise_alarms(self) -> None:
        """Findings count as seen only once a run has published, so a refused run's stay new."""
        new = self.report.new
        new.add(found for change, found in self._history.changes() if is_alarming(change, found))
        named = {found.url for found in new.findings}
        vanished = chain.from_iterable(self._comparison.vanished.values())
        losses = (loss_alarm(x.loc, x.title, x.why) for x in vanished if x.loc not in named)
        new.add(filterfalse(self._ignores.covers, losses))
        self._history.remember()

    def _unread_sitemaps(self) -> Iterator[Finding]:
        # robots.txt may well name the very file that is about to be written.
        ours = {
            self._plan.output_url + each.entry_name(self._plan.gzip) for each in FORMATS.values()
        }
        for file in self._store.sitemaps.all():
            if file.fault and file.url not in ours and (file.declared or file.status == 200):
                proved = file.status in (200, *GONE)
                fault = Fault("sitemap-not-checked", file.url, file.fault.value)
                yield finding_of(file.fault if proved else fault, file.url)
