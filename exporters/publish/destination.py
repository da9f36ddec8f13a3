"""The files that one run writes: what they show now, and their records in the state."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from click import format_filename
from msgspec.structs import replace

from exporters.publish.baseline import Baseline, fields_held_by, is_in_place, read_baseline
from exporters.publish.drafts import FileSet
from exporters.publish.plan import Plan
from exporters.publish.remote import local_path, without_password
from exporters.publish.staging import hash_of
from exporters.publish.thumbnails import recover_frames
from pipelines.history.diff import changed_fields, diff
from pipelines.history.snapshot import Snapshot
from pipelines.history.watch_page_rows import is_page_name
from pipelines.model.file_records import MERGED, FileRecord, RunRecord, Setup, Tally
from pipelines.model.results import Listing, entries_of
from pipelines.store import Store
from pipelines.store.audits import Reported
from pipelines.store.runs import HISTORY
from pipelines.store.stand_ins import StandIns
from pipelines.store.state import SiteState
from pipelines.urls.providers import Providers
from pipelines.values.durations import DAY

_MOST_OVERRULED = 20


def place_names(place: str, state_path: Path) -> list[str]:
    """Name a place so that it is known again through a link, or when it moves with the state."""
    if not (path := local_path(place)):
        return [without_password(place)]
    real = path.resolve()
    names = [os.path.abspath(path), str(real)]  # noqa: PTH100
    if real.drive == (beside := state_path.resolve().parent).drive:
        names.append(os.path.relpath(real, beside))
    return names


def records_of(state: SiteState, plan: Plan) -> list[FileRecord]:
    """Give the record of each file that the plan writes, which may be a new one."""
    records, out = [], place_names(plan.out, state.path)
    for format in plan.files:
        names = place_names(str(plan.merge_into), state.path) if format == MERGED else out
        records.append(replace(state.files.find(format, names), names=names, out=out))
    return records


class Destination:
    def __init__(
        self,
        state: SiteState,
        plan: Plan,
        records: list[FileRecord],
        setup: Setup,
        providers: Providers,
        lender: FileRecord | None = None,
    ) -> None:
        """`lender` is the file whose listings are the baseline if this destination has none."""
        self.state = state
        self.plan = plan
        self.records = records
        # The guard judges the first file. Those beside it never affect it.
        self.record = records[0]
        self.setup = setup
        self._providers = providers
        self._lender = lender
        self.is_concluded = False

    @cached_property
    def baseline(self) -> Baseline:
        """The file at the destination or, if that is not there whole, the record."""
        record = self.record
        if record.snapshot and is_in_place(record, self.plan):
            return self._recorded(record, is_doubtful=False)
        found = read_baseline(record.format, self.plan, self._providers)
        if not found.is_doubtful:
            return self._held_against_record(found)
        if record.snapshot:
            return max(self._recorded(record), found, key=lambda each: each.listings.size)
        if found.listings.size:
            return found
        # A format that is added must not take the guard off the files that are already there.
        for other in self.records[1:]:
            if (beside := read_baseline(other.format, self.plan, self._providers)).listings.size:
                return beside
        lenders = (each for each in (*self.records[1:], self._lender) if each and each.snapshot)
        return next(map(self._recorded, lenders), found)

    @cached_property
    def sitemap_beside(self) -> FileRecord | None:
        """A sitemap in the same folder that this run does not write. The pages there are its."""
        return next((x for x in self._neighbours() if x.format in (MERGED, "sitemap")), None)

    @cached_property
    def accepted(self) -> Snapshot | None:
        """What `--force` has published from the same pages since this file was last written."""
        for each in self.state.files.all() if self.record.published_at else ():
            is_sibling = each.setup and each.setup.store == self.setup.store
            if is_sibling and each.forced_at > self.record.published_at:
                return Snapshot(self.state.files.listings(each.snapshot))
        return None

    def note_live(self, live: Baseline) -> None:
        """Use the live sitemap as the baseline, since the record may never have been deployed."""
        if live.listings.size and not live.unanswered:
            self.baseline = self._held_against_record(live)
        elif not (self.baseline.listings.size or self.record.setup):
            self.baseline = live

    def lend_entries(
        self, store: Store, is_excluded: Callable[[str], bool], asks_hosts: bool
    ) -> None:
        """Before a crawl, let the published entries stand in for pages with no known video."""
        stand_ins, earlier = StandIns(store), self.record.setup
        stand_ins.withdraw(self.record.id)
        if self.baseline.is_borrowed or (earlier and not earlier.access <= self.setup.access):
            return
        # A watch page is written anew from the page that shows its video.
        prefix = (
            f"{self.plan.output_url}{self.plan.watch_pages}/" if self.plan.watch_pages else None
        )
        moved = (
            replace(each, loc=each.shown_on[0]) if each.shown_on else each
            for each in self.baseline.listings
            if each.shown_on
            or not (prefix and each.loc.startswith(prefix) and is_page_name(each.loc))
        )
        own: Iterable[Listing] = (
            x for x in moved if x.loc.startswith(self.plan.site) and not is_excluded(x.loc)
        )
        own = sorted(own, key=lambda each: each.loc) if prefix else own
        entries = recover_frames(entries_of(own), self.plan, store)
        stand_ins.adopt(entries, self._providers, asks_hosts)

    def follows_on(self, store: Store) -> bool:
        """Tell whether the store's last run published this file, so it needs no stand-ins."""
        is_lender = StandIns(store).lender == self.record.id
        return is_lender and not self.record.refused and store.runs.is_published()

    def alarm_history(self) -> Reported:
        """Give the findings already reported. A new folder copies those of its store's crawl."""
        main, files = self.state.main, self.state.files.crawled()
        reported = Reported(main, self.record.id)
        twins = (x for x in files if x.setup and x.crawl and x.crawl.store == self.setup.store)
        if not self.record.setup and (twin := next(twins, None)):
            reported.replace_findings(list(Reported(main, twin.id).findings()))
        return reported

    def note_crawl(self) -> None:
        record = self.record
        record.unfinished |= not record.crawl or record.crawl.store != self.setup.store
        record.crawl, record.crawled_at = self.setup, time.time()
        self._save(self.record)

    def note_refusal(self, run: RunRecord, holds_exports: bool = True) -> None:
        record = self.record
        if run.command == "crawl" and record.crawl is self.setup:
            record.refused, record.unfinished = holds_exports, False
            if self.baseline.listings.size and not (record.snapshot or self.baseline.is_borrowed):
                # Save the baseline now, in case a rebuild deletes the file.
                record.snapshot = self._keep(self.baseline.listings)
            self._save(record)
        self._conclude(run)

    def note_publication(
        self,
        run: RunRecord,
        file_sets: list[FileSet],
        listings: Snapshot,
        tally: Tally,
        silent: list[str],
    ) -> None:
        """`silent` are the video pages that have given no definite answer."""
        snapshot, plan, now = self._keep(listings), self.plan, time.time()
        for record, files in zip(self.records, file_sets, strict=True):
            record.setup = for_format(self.setup, record.format)
            record.refused, record.snapshot = False, snapshot
            record.site, record.output_url = plan.site, plan.output_url
            record.url = files.url if files.format.urls_in else None
            record.hashes = {file.name: hash_of(file.content()) for file in files.files}
            record.published_at = now
            record.tallies = [*self.tallies(), tally] if record is self.record else []
            if plan.force:
                record.tallies, record.forced_at = [], now
                replaced = self.baseline.listings.digest_of_videos()
                record.overruled = [*record.overruled[-_MOST_OVERRULED:], replaced]
            record.given_up = silent if plan.force else sorted({*record.given_up} & {*silent})
            if run.command == "crawl":
                record.unfinished = False
            self._save(record)
        if run.command == "crawl" and self._lender:
            self.state.files.forget(self._lender)
        self.state.tidy()
        self._conclude(run)

    def tallies(self) -> list[Tally]:
        # Ignore those that are too old, or that a wrong clock dated in the future.
        now = time.time()
        return [each for each in self.record.tallies if now - HISTORY < each.at < now + DAY]

    def new_run(self, command: str) -> RunRecord:
        at = datetime.fromtimestamp(time.time(), UTC).isoformat(timespec="seconds")
        return RunRecord(at, command, format_filename(self.record.names[0]), published=False)

    def close(self) -> None:
        if "baseline" in vars(self):
            self.baseline.listings.close()
        if accepted := vars(self).get("accepted"):
            accepted.close()

    def _neighbours(self) -> Iterator[FileRecord]:
        own = {record.id for record in self.records}
        for each in self.state.files.all():
            if each.id not in own and each.setup and set(each.out).intersection(self.record.out):
                yield each

    def _held_against_record(self, found: Baseline) -> Baseline:
        """Prefer the record, which knows each page's role, unless the file contradicts it."""
        record = self.record
        if record.snapshot:
            recorded = self._recorded(record, is_doubtful=False)
            # What --force replaced may still be there, until the next deploy.
            if (record.overruled and found.listings.digest_of_videos() in record.overruled) or all(
                old and new and not changed_fields(old, new, found.fields)
                for old, new in diff(recorded.listings, found.listings)
            ):
                recorded.is_foreign = found.is_foreign and not record.setup
                return recorded
        record.tallies = []
        return found

    def _recorded(self, record: FileRecord, is_doubtful: bool = True) -> Baseline:
        listings = Snapshot(self.state.files.listings(record.snapshot))
        fields, is_borrowed = fields_held_by(self.record.format), record is not self.record
        return Baseline(listings, fields, is_borrowed=is_borrowed, is_doubtful=is_doubtful)

    def _keep(self, listings: Snapshot) -> str:
        self.state.files.save_listings(listings.digest, listings.rows())
        return listings.digest

    def _save(self, record: FileRecord) -> None:
        record.used_at = time.time()
        self.state.files.save(record)

    def _conclude(self, run: RunRecord) -> None:
        self.state.files.note_run(run)
        self.state.main.commit()
        self.is_concluded = True


def for_format(setup: Setup, format: str) -> Setup:
    """Leave out the settings that do not shape a file of this format."""
    idle = {"feed_title"} if format != "mrss" else set()
    idle |= set() if format in (MERGED, "sitemap", "mrss") else {"gzip"}
    return without_settings(setup, idle)


def without_settings(setup: Setup, names: set[str]) -> Setup:
    settings = {name: value for name, value in setup.settings.items() if name not in names}
    return replace(setup, settings=settings)
