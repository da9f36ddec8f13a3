"""From the store to the published files, and the item pipeline that closes a crawl with it."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from exporters.formats import FORMATS
from exporters.publish.alarms import CrawlAlarms
from exporters.publish.frames import ListedFrames
from exporters.publish.guard import MIN_LOST, GuardError
from exporters.publish.plan import MAX_LOST_SHARE, Plan, Publication
from exporters.publish.publisher import publish
from exporters.publish.report import Report
from pipelines.errors import RefusedError
from pipelines.model.fault import Fault
from pipelines.model.tasks import GONE
from pipelines.model.video import Entry
from pipelines.rules import Finding, Ignores, finding_of
from pipelines.rules.site import SiteRules
from pipelines.selection import Judge
from pipelines.selection.eligibility import UNKNOWN_FOR
from pipelines.store import Store
from pipelines.urls.identity import keys_of

MAX_UNKNOWN_SHARE = 0.25
MAX_EMPTIED_SHARE = 0.75


class Interrupted(Exception):
    """The user stopped the run before anything was replaced."""


class Export:
    """A function of the store, the settings and the date. A refusal ends up in the report."""

    def __init__(self, store: Store, judge: Judge, plan: Plan, ignores: Ignores) -> None:
        self.report = Report(plan.site, store.runs.coverage())
        self._store = store
        self._judge = judge
        self._plan = plan
        self._ignores = ignores

    def run(self, entries: Iterable[Entry] | None = None) -> Report:
        """Publish the listed videos, or `entries`: what the user's item pipelines made of them."""
        try:
            self._publish(entries)
        except RefusedError as refusal:
            self._refused(refusal)
        unmatched = self._judge.unmatched_settings() if self.report.published else []
        for fault in unmatched:
            self._note(fault)
        return self.report

    def _publish(self, entries: Iterable[Entry] | None) -> Publication:
        identify = partial(keys_of, providers=self._judge.policy.providers)
        frames = ListedFrames(self._store)
        explain = self._judge.explain if entries is None else self._explain_after_pipelines
        listed = frames.noted_in(self.entries() if entries is None else entries)
        done = publish(listed, replace(self._plan, assets=frames), identify, explain)
        self.report.note_publication(done)
        return done

    def _refused(self, refusal: RefusedError) -> None:
        self.report.error = str(refusal)

    def _explain_after_pipelines(self, page_url: str, keys: list[str]) -> tuple[bool, str]:
        """A video that is listed but did not arrive was dropped by the user's own code."""
        page = self._store.pages.get(page_url)
        for verdict in self._judge.selected(page).verdicts if page and page.videos else ():
            if not verdict.reason and not set(verdict.seen.keys).isdisjoint(keys):
                return True, "dropped by an item pipeline"
        return self._judge.explain(page_url, keys)

    def entries(self) -> Iterator[Entry]:
        """Judge every page, and give those that list a video, sorted by URL."""
        for judged in self._judge.pages():
            self.report.note_page(judged)
            if entry := judged.entry():
                yield entry

    def _note(self, fault: Fault) -> None:
        self.report.note_findings([finding_of(fault, self._plan.site)], self._ignores)


class CrawlExport(Export):
    """Also weighs the run that has just been made, and ends it."""

    def __init__(
        self, store: Store, judge: Judge, plan: Plan, ignores: Ignores, interrupted: Event
    ) -> None:
        super().__init__(store, judge, plan, ignores)
        self._interrupted = interrupted
        place = plan.merge_into or plan.out
        destination = str(place) if "://" in str(place) else Path(place).resolve().as_uri()
        self._alarms = CrawlAlarms(store, destination, judge.policy.excluded)
        self.report.on_finding = self._alarms.add

    def run(self, entries: Iterable[Entry] | None = None) -> Report:
        super().run(entries)
        self.report.new = self._alarms.conclude(self.report.published)
        self._store.runs.end()
        self._store.commit()
        return self.report

    def _publish(self, entries: Iterable[Entry] | None) -> Publication:
        if not self._plan.force:
            self._refuse_outage()
        tried, emptied = self._store.runs.known_tried()
        if self.report.pages.pending and emptied > tried * MAX_EMPTIED_SHARE:
            # The pages that this run did not reach will have fared no better.
            self._plan = replace(self._plan, max_lost_share=0)
        done = super()._publish(entries)
        self._store.runs.note_publication(done.videos, done.lost, self._plan.force)
        if erosion := _erosion(self._store.runs.publications()):
            self._note(erosion)
        return done

    def _refused(self, refusal: RefusedError) -> None:
        super()._refused(refusal)
        if isinstance(refusal, GuardError):
            self._store.tasks.hurry(
                loc for loc in refusal.lost_locs if loc.startswith(self._plan.site)
            )

    def entries(self) -> Iterator[Entry]:
        with closing(SiteRules()) as rules:
            for judged in self._judge.pages():
                if self._interrupted.is_set():
                    raise Interrupted
                self.report.note_page(judged)
                self.report.note_findings(rules.see(judged), self._ignores)
                if entry := judged.entry():
                    yield entry
            self.report.note_findings(rules.conclude(self._store), self._ignores)
        self.report.note_findings(self._unread_sitemaps(), self._ignores)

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

    def _refuse_outage(self) -> None:
        runs = self._store.runs
        errors = runs.known_unknown(time.time() - UNKNOWN_FOR)
        tried, _ = runs.known_tried()
        if len(errors) > tried * MAX_UNKNOWN_SHARE:
            causes = Counter(
                last_error.value or last_error.rule.replace("-", " ") for last_error in errors
            )
            raise RefusedError(
                f"Outage: {len(errors):,} of the {tried:,} video pages tried gave no "
                f"usable answer (mostly {causes.most_common(1)[0][0]}).\n"
                "Nothing was replaced. Run again when the site answers."
            )


def _erosion(history: list[tuple[int, int]]) -> Fault | None:
    """Losses that passed the guard run by run, but would not have passed it at once."""
    before = [published + lost for published, lost in history]
    peak = max(before)
    since_peak = history[before.index(peak) :]
    lost = min(peak - history[-1][0], sum(lost for _, lost in since_peak))
    if lost < MIN_LOST or lost <= peak * MAX_LOST_SHARE or history[-1][1] == lost:
        return None
    return Fault(
        "slow-erosion", f"from {peak:,} to {history[-1][0]:,}", f"in {len(since_peak)} runs"
    )
