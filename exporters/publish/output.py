"""Read what a destination shows, and update its record after a run."""

import os
import time
from collections.abc import Iterable
from contextlib import closing

from exporters.publish.baseline import Baseline, load_baseline
from exporters.publish.entry_table import EntryTable
from exporters.publish.frames import recover_frames
from exporters.publish.plan import Plan, Publication
from exporters.publish.remote import local_path, without_password
from exporters.publish.steady import SteadyUrls
from pipelines.model.destination import Destination, PublicationCounts, PublishedAt, Setup
from pipelines.model.video import Entry
from pipelines.store import Store
from pipelines.store.runs import HISTORY
from pipelines.store.stand_ins import StandIns
from pipelines.store.state import SiteState
from pipelines.urls.providers import Providers
from pipelines.values.durations import DAY


class Output:
    """A destination, as one crawl or export sees it."""

    def __init__(self, state: SiteState, destination: Destination, setup: Setup) -> None:
        self.destination = destination
        self.setup = setup
        self._state = state
        self._destinations = state.destinations
        self._baseline: Baseline | None = None
        # The destination whose record is the baseline where there are no files.
        self._recorded = destination
        source = self._destinations.get(destination.source)
        if source and source.refused and not self._destinations.has_entries(destination.id):
            # Otherwise an export to a new folder would publish what the crawl refused to.
            self._recorded = source

    def baseline(self, plan: Plan) -> Baseline:
        """Give what the destination showed when this run first asked."""
        if self._baseline is None:
            rows = self._destinations.entry_rows(self._recorded.id)
            self._baseline = load_baseline(plan, rows, self.destination.files)
        return self._baseline

    def steady_urls(self, plan: Plan, store: Store) -> SteadyUrls:
        return SteadyUrls(self.baseline(plan), store, time.time())

    def history(self) -> list[PublicationCounts]:
        # Publications that lie in the future were made under a wrong clock.
        now = time.time()
        return [each for each in self._recorded.history if now - HISTORY < each.at < now + DAY]

    def needs_live_sitemap(self, plan: Plan) -> bool:
        """Tell whether neither files nor an earlier publication say what is published."""
        baseline = self.baseline(plan)
        return not baseline.videos or (baseline.is_record and not self.destination.files)

    def note_live_sitemap(self, live: EntryTable) -> None:
        """Make the live sitemap the record, so that an export is held to it too."""
        with closing(live):
            if live.videos:
                self.close()
                self._destinations.replace_entries(self.destination.id, live.rows())
                self._state.main.commit()

    def lend_entries(
        self, plan: Plan, store: Store, providers: Providers, asks_hosts: bool
    ) -> None:
        """Before a crawl, let the published entries stand in for pages with no known video."""
        stand_ins = StandIns(store)
        stand_ins.withdraw(self.destination)
        stand_ins.adopt(recover_frames(self._lendable(plan), plan, store), providers, asks_hosts)

    def restore_entries(self, plan: Plan, store: Store, providers: Providers) -> None:
        """Before an export, put this destination's stand-ins in the place of another's."""
        stand_ins = StandIns(store)
        stand_ins.withdraw(self.destination)
        entries = (each for each in self._lendable(plan) if stand_ins.is_unanswered(each.loc))
        stand_ins.adopt(entries, providers, asks_hosts=False)

    def note_attempt(self) -> None:
        self.destination.attempted = self.setup
        self._destinations.save(self.destination)

    def note_refusal(self, plan: Plan) -> None:
        destination, baseline = self.destination, self.baseline(plan)
        if not destination.attempted:
            return
        destination.refused = True
        self._destinations.save(destination)
        if not baseline.is_record and not self._destinations.has_entries(destination.id):
            # The files may be gone by the next run.
            self._destinations.replace_entries(destination.id, baseline.rows())
        self._state.main.commit()

    def note_publication(self, plan: Plan, done: Publication, entries: EntryTable) -> None:
        destination = self.destination
        destination.attempted = destination.published = self.setup
        destination.refused = False
        history, tally = self.history(), done.tally
        if plan.force:
            # The user has accepted the harm so far.
            history = [PublicationCounts(each.at, 0) for each in history[-1:]]
            tally = PublicationCounts(tally.at, 0)
        destination.history = [*history, tally]
        destination.place, destination.files = _place_of(plan, done), done.hashes
        self._destinations.save(destination)
        self._destinations.replace_entries(destination.id, entries.rows())
        self._state.tidy()
        self._state.main.commit()

    def _lendable(self, plan: Plan) -> Iterable[Entry]:
        shown = self.destination.published and self.destination.published.view
        if shown and self.setup.view and shown.sees_beyond(self.setup.view):
            return ()
        return (entry for entry in self.baseline(plan) if entry.loc.startswith(plan.site))

    def close(self) -> None:
        if self._baseline:
            self._baseline.close()
        self._baseline = None


def _place_of(plan: Plan, done: Publication) -> PublishedAt:
    path = local_path(plan.out)
    return PublishedAt(
        os.path.abspath(path) if path else without_password(plan.out),  # noqa: PTH100
        plan.site,
        plan.output_url,
        list(plan.formats),
        done.sitemap_url,
        plan.gzip,
        str(plan.merge_into.absolute()) if plan.merge_into else None,
    )
