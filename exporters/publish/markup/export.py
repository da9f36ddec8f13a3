"""The markup's part in an export: `--format jsonld` and `--inject`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from exporters.formats.jsonld import dated, objects_of
from exporters.publish.markup.build import Build
from exporters.publish.markup.html import NoPlace
from exporters.publish.markup.pages import rewrite_page
from pipelines.errors import RunError
from pipelines.model.fault import Fault
from pipelines.model.sighting import STRUCTURED_DATA
from pipelines.model.verdicts import JudgedPage
from pipelines.model.video import Entry, Video
from pipelines.rules import Finding, finding_of
from pipelines.store.scratch import scratch_database
from pipelines.urls.signatures import stable_url


class MarkupExport:
    """Call `note_page` for each page, pass the entries through `noted_in`, then call `finish`.

    Nothing is written before `finish`, which must wait until the guard has passed the entries.
    """

    def __init__(self, formats: Sequence[str], build: Build | None) -> None:
        self._as_file = "jsonld" in formats
        self._build = build
        self._is_wanted = self._as_file or bool(build)
        self.findings: list[Finding] = []
        self._db = scratch_database()
        self._db.execute("CREATE TABLE page (loc PRIMARY KEY, published, described)")
        self._db.execute("CREATE TABLE file (path PRIMARY KEY, loc, objects)")

    def note_page(self, judged: JudgedPage) -> None:
        """Keep what an entry does not tell: the page's date, and which videos it describes."""
        if not self._is_wanted:
            return
        described = [
            _url_of(verdict.video)
            for verdict in judged.verdicts
            if any(each.syntax in STRUCTURED_DATA for each in verdict.seen.sightings)
        ]
        row = judged.page.url, judged.page.facts.published, json.dumps(described)
        self._db.execute("INSERT OR REPLACE INTO page VALUES (?, ?, ?)", row)

    def noted_in(self, entries: Iterable[Entry]) -> Iterable[Entry]:
        return map(self._noted, entries) if self._is_wanted else entries

    def _noted(self, entry: Entry) -> Entry:
        query = "SELECT published, described FROM page WHERE loc = ?"
        row = self._db.execute(query, (entry.loc,)).fetchone() or (None, "[]")
        entry.published, described = row[0], set(json.loads(row[1]))
        bare = [video for video in entry.videos if _url_of(video) not in described]
        for video in entry.videos if self._as_file else bare:
            if not (video.publication_date or entry.published):
                self._report(Fault("markup-left-out", video.title or ""), entry.loc)
        if self._build:
            self._note_file(self._build, dated(msgspec.structs.replace(entry, videos=bare)))
        return entry

    def finish(self) -> list[str]:
        """Bring the build folder's pages up to date, and give the files that changed."""
        try:
            return [str(path) for path in self._inject(self._build)] if self._build else []
        except OSError as error:
            raise RunError(f"Cannot read {error.filename}: {error.strerror}.") from error

    def close(self) -> None:
        self._db.close()

    def _note_file(self, build: Build, entry: Entry) -> None:
        if not entry.videos:
            return
        file = build.file_for(entry.loc)
        if file and (path := _own_path(build, file)):
            row = bytes(path), entry.loc, json.dumps(objects_of(entry, ascii_only=True))
            self._db.execute("INSERT OR IGNORE INTO file VALUES (?, ?, ?)", row)
        else:
            self._report(Fault("not-injected", "its file is not in the build folder"), entry.loc)

    def _inject(self, build: Build) -> Iterator[Path]:
        # Every page is looked at, since any may hold markup for a video that has gone.
        for file in filter(None, map(build.file_for, build.page_urls())):
            if not (path := _own_path(build, file)):
                continue
            query = "SELECT loc, objects FROM file WHERE path = ?"
            loc, objects = self._db.execute(query, (bytes(path),)).fetchone() or ("", "[]")
            try:
                yield from rewrite_page(file, json.loads(objects))
            except (NoPlace, UnicodeError):
                self._report(Fault("not-injected", "its file is cut short"), loc or str(file))

    def _report(self, fault: Fault, url: str) -> None:
        self.findings.append(finding_of(fault, url))


def _url_of(video: Video) -> str:
    """Identify a video without its signature, since the published one may be older."""
    return stable_url(video.content_loc or video.player_loc or "")


def _own_path(build: Build, file: Path) -> Path | None:
    """Follow symbolic links. A file outside the build folder may be a source, so it is left."""
    path = file.resolve()
    return path if path.is_relative_to(build.root.resolve()) else None
