"""The markup's part in an export: what `--format jsonld` leaves out, and what `--inject` writes."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from exporters.formats.jsonld import dated, objects_of
from exporters.publish.destination import Destination
from exporters.publish.folders import Folder, LocalFolder
from exporters.publish.page_scripts import NoPlace, with_scripts
from exporters.publish.plan import Build
from exporters.publish.staging import CODECS, DAMAGE, File
from pipelines.errors import RunError
from pipelines.history.results_table import Results
from pipelines.history.snapshot import Snapshot
from pipelines.model.fault import Fault
from pipelines.model.results import Listing, entries_of
from pipelines.model.sighting import MARKED_PAGE, STRUCTURED_DATA
from pipelines.rules import Finding, finding_of
from pipelines.store import Store


class MarkupExport:
    def __init__(
        self, destination: Destination, listings: Snapshot, results: Results, store: Store
    ) -> None:
        plan = destination.plan
        # A feed of one section leaves alone the markup of the sitemap's other pages.
        self._only_adds = plan.build is not None and destination.sitemap_beside is not None
        self._as_file = "jsonld" in plan.formats
        self._build = plan.build
        self._timezone = plan.timezone
        self._listings = listings
        self._results = results
        self._tasks = store.tasks
        # Both are complete once `pages` is exhausted.
        self.findings: list[Finding] = []
        self.written: list[str] = []

    def pages(self) -> Iterator[tuple[Folder, File]]:
        """Give the files of the build folder that are out of date, with their new content."""
        for listing in self._listings if self._as_file or self._build else ():
            is_dated = listing.video.publication_date or listing.published
            if not (is_dated or listing.is_described) and (
                self._as_file or not self._is_described(listing)
            ):
                self._report(Fault("markup-left-out", listing.video.title or ""), listing.loc)
        if not (build := self._build):
            return
        folder = LocalFolder(build.root)
        try:
            for path, content in self._rewritten(build):
                self.written.append(str(path))
                yield folder, File(str(path.relative_to(build.root)), [content].copy)
        except OSError as error:
            raise RunError(f"Cannot read {error.filename}: {error.strerror}.") from error

    def _rewritten(self, build: Build) -> Iterator[tuple[Path, bytes]]:
        locs: dict[Path, str] = {}
        for loc in filter(self._objects_for, self._listings.locs()):
            file = build.file_for(loc)
            if file and _is_inside(file, build):
                locs.setdefault(file.resolve(), loc)
            else:
                self._report(Fault("not-injected", "its file is not in the build folder"), loc)
        done: set[Path] = set()
        # Every page is looked at, since any may hold markup for a video that has gone.
        for url in build.page_urls():
            file = build.file_for(url)
            if file and _is_inside(file, build) and file.resolve() not in done:
                done.add(file.resolve())
                try:
                    yield from self._rewrite(file, url, locs.get(file.resolve()), build)
                except (NoPlace, UnicodeError):
                    self._report(Fault("not-injected", "its file is cut short"), url)

    def _rewrite(
        self, file: Path, url: str, loc: str | None, build: Build
    ) -> Iterator[tuple[Path, bytes]]:
        old = file.read_bytes()
        if MARKED_PAGE.search(old):
            return
        objects, bare = self._objects_for(loc) if loc else [], with_scripts(old, [])
        if not objects and (bare == old or self._only_adds):
            return
        # A page that this run has not read may have gained markup of its own.
        if b"VideoObject" in bare and self._tasks.is_pending(loc or url):
            return
        new = with_scripts(old, objects)
        for suffix, codec in CODECS.items():
            twin = file.with_name(file.name + suffix)
            if twin.is_file() and _is_inside(twin, build):
                with suppress(*DAMAGE, UnicodeError):
                    unpacked = codec.unpack(twin.read_bytes())
                    if unpacked != new and with_scripts(unpacked, []) == bare:
                        yield twin, codec.pack(new)
        if new != old:
            yield file, new

    def _objects_for(self, loc: str) -> list[str]:
        """Give the VideoObjects of the page's videos that it does not describe itself."""
        lacking = filterfalse(self._is_described, self._listings.at(loc))
        return [
            x
            for entry in entries_of(lacking, self._timezone)
            for x in objects_of(dated(entry), ascii_only=True)
        ]

    def _is_described(self, listing: Listing) -> bool:
        result = self._results.of(listing)
        sightings = result.sightings if result else []
        return bool(listing.shown_on) or any(x.syntax in STRUCTURED_DATA for x in sightings)

    def _report(self, fault: Fault, url: str) -> None:
        self.findings.append(finding_of(fault, url))


def _is_inside(file: Path, build: Build) -> bool:
    """Follow symbolic links. A file outside the build folder may be a source, so it is left."""
    return file.resolve().is_relative_to(build.root.resolve())
