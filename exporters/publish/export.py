"""Judge the stored pages, and publish their videos at a destination."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import filterfalse
from operator import attrgetter
from threading import Event

from exporters.formats import FORMATS
from exporters.publish.alarms import CrawlAlarms
from exporters.publish.entry_table import EntryTable
from exporters.publish.fates import StoredFates
from exporters.publish.frames import ListedFrames
from exporters.publish.guard import Guard, GuardError, Visits, declines
from exporters.publish.markup.export import MarkupExport
from exporters.publish.output import Output
from exporters.publish.plan import Plan, Publication
from exporters.publish.publisher import publish
from exporters.publish.report import Report
from pipelines.errors import RefusedError
from pipelines.model.fault import Fault
from pipelines.model.tasks import GONE
from pipelines.model.verdicts import JudgedPage
from pipelines.model.video import Entry
from pipelines.rules import Finding, Ignores, finding_of
from pipelines.rules.history import loss_alarm
from pipelines.rules.site import SiteRules
from pipelines.selection import Judge
from pipelines.selection.eligibility import UNKNOWN_FOR
from pipelines.store import Store


class Interrupted(Exception):
    """The user stopped the run before anything was replaced."""


class Export:
    """Publishes what the store and the settings give today. A refusal ends up in the report."""

    def __init__(
        self, store: Store, judge: Judge, plan: Plan, ignores: Ignores, output: Output
    ) -> None:
        self.report = Report(plan.site, store.runs.coverage())
        self._store = store
        self._judge = judge
        self._plan = plan
        self._ignores = ignores
        self._output = output
        self._markup = MarkupExport(plan.formats, plan.build)

    def entries(self) -> Iterator[Entry]:
        """Judge every page, and give those that list a video, sorted by URL."""
        steady = self._output.steady_urls(self._plan, self._store)
        for judged in self._judged_pages():
            self.report.note_page(judged)
            self._markup.note_page(judged)
            if entry := steady.entry_of(judged):
                yield entry

    def run(self, entries: Iterable[Entry] | None = None) -> Report:
        """Publish the listed videos, or `entries`: what the user's item pipelines made of them."""
        try:
            self._publish(self._markup.noted_in(self.entries() if entries is None else entries))
        except RefusedError as refusal:
            self._refused(refusal)
        else:
            self.report.written[:0] = self._markup.finish()
            self._note_findings(self._markup.findings)
            for fault in self._judge.unmatched_settings():
                self._note(fault)
        finally:
            self._markup.close()
        self._store.commit()
        return self.report

    def _judged_pages(self) -> Iterator[JudgedPage]:
        return self._judge.pages()

    def _publish(self, entries: Iterable[Entry]) -> None:
        store, output, frames = self._store, self._output, ListedFrames(self._store)
        plan = replace(self._plan, assets=frames)
        fates = StoredFates(store, self._judge)
        guard = Guard(
            plan, output.baseline(plan), fates, time.time(), output.history(), self._visits()
        )
        with closing(EntryTable()) as listed:
            done = publish(frames.noted_in(entries), plan, guard, listed)
            store.runs.note_published(done.videos)
            output.note_publication(plan, done, listed)
        self._published(done)

    def _published(self, done: Publication) -> None:
        self.report.note_publication(done)
        self._note_erosion(done.videos)

    def _visits(self) -> Visits:
        runs = self._store.runs
        if runs.is_published():
            # The guard has passed that crawl already, or the user has overruled it.
            return Visits()
        errors = runs.known_unknown(time.time() - UNKNOWN_FOR)
        return Visits(*runs.known_tried(), errors, is_sample=bool(self.report.pages.pending))

    def _refused(self, refusal: RefusedError) -> None:
        self.report.error = str(refusal)
        self._output.note_refusal(self._plan)

    def _note_erosion(self, videos: int) -> None:
        """Warn of harm that was too slow for the guard, which looks back only a week."""
        if decline := max(declines(self._output.history()), key=attrgetter("harmed"), default=None):
            counts = f"from {decline.before:,} to {videos:,}"
            self._note(Fault("slow-erosion", counts, f"in {decline.runs} runs"))

    def _note(self, fault: Fault) -> None:
        self._note_findings([finding_of(fault, self._plan.site)])

    def _note_findings(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            if not self._ignores.covers(finding):
                self._note_finding(finding)

    def _note_finding(self, finding: Finding) -> None:
        self.report.note_finding(finding)


class CrawlExport(Export):
    """The export that ends a crawl. It also reports the crawl's findings."""

    def __init__(
        self,
        store: Store,
        judge: Judge,
        plan: Plan,
        ignores: Ignores,
        output: Output,
        interrupted: Event,
    ) -> None:
        super().__init__(store, judge, plan, ignores, output)
        self._interrupted = interrupted
        self._alarms = CrawlAlarms(store, output.destination.id, judge.policy.excluded)

    def run(self, entries: Iterable[Entry] | None = None) -> Report:
        super().run(entries)
        self.report.new = self._alarms.conclude(self.report.published)
        self._store.runs.end()
        self._store.commit()
        return self.report

    def _note_finding(self, finding: Finding) -> None:
        super()._note_finding(finding)
        self._alarms.add(finding)

    def _published(self, done: Publication) -> None:
        super()._published(done)
        losses = (loss_alarm(each.loc, each.title, each.why) for each in done.vanished)
        self._alarms.losses += filterfalse(self._ignores.covers, losses)

    def _judged_pages(self) -> Iterator[JudgedPage]:
        with closing(SiteRules()) as rules:
            for judged in self._judge.pages():
                if self._interrupted.is_set():
                    raise Interrupted
                self._note_findings(rules.see(judged))
                yield judged
            self._note_findings(rules.conclude(self._store))
        self._note_findings(self._unread_sitemaps())

    def _refused(self, refusal: RefusedError) -> None:
        super()._refused(refusal)
        if isinstance(refusal, GuardError):
            # The next run should learn first whether these pages have recovered.
            site = self._plan.site
            self._store.tasks.hurry(loc for loc in refusal.harmed_locs if loc.startswith(site))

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
