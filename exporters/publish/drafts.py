"""Entries, rendered in one format and cut into files that respect the size limits."""

import logging
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Protocol
from zlib import crc32

from msgspec.structs import replace

from exporters.formats import Format
from exporters.publish.folders import Folder
from exporters.publish.plan import Plan
from exporters.publish.published import is_signed_file
from exporters.publish.staging import Content, File, PartNames, Spool
from exporters.xmlio.writing import render_index
from pipelines.model.video import Entry

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class FileSet:
    """One format's new files, the entry file last."""

    folder: Folder
    format: Format
    files: list[File]
    # Where the entry file is served.
    url: str
    # Files that vidmap wrote earlier and that these replace.
    obsolete: list[str]
    # The hosts of the pages that another tool put in a merged file.
    their_hosts: frozenset[str] = frozenset()


class Draft(Protocol):
    def add(self, entry: Entry) -> None: ...

    def finish(self) -> FileSet: ...


class Splitter:
    """Takes entries in order and gives the content of one file, or of as many as it takes."""

    def __init__(self, format: Format, plan: Plan, spool: Spool) -> None:
        self._format = format
        self._plan = plan
        self._spool = spool
        self._head = format.head(plan.site, plan.feed_title).encode()
        self._tail = format.tail.encode()
        self._room = plan.max_bytes - len(self._head) - len(self._tail)
        # For each entry: the bytes and the URLs before it, and a hash of its loc.
        self._offsets = array("Q", [spool.size])
        self._urls = array("I", [0])
        self._ranks = array("I")

    def add(self, entry: Entry) -> None:
        entry = self._format.holds(entry)
        if not entry.videos:
            return
        # Formats with a separator are never split, so only their first entry goes without.
        separator = self._format.separator if self._ranks else ""
        rendered = (separator + self._format.render(entry)).encode()
        urls = self._format.urls_in(entry) if self._format.urls_in else 0
        if not self._fits(urls, len(rendered)) and len(entry.videos) > 1:
            kept = entry.videos[: len(entry.videos) // 2]
            logger.warning("%s has too many videos for one file: trying %d", entry.loc, len(kept))
            self.add(replace(entry, videos=kept))
            return
        self._spool.append(rendered)
        self._offsets.append(self._spool.size)
        self._urls.append(self._urls[-1] + urls)
        self._ranks.append(crc32(entry.loc.encode()))

    def contents(self) -> list[Content]:
        if not self._ranks:
            # An empty sitemap is invalid, but empty markup must replace the stale one.
            return [] if self._format.urls_in else [self._content(0, 0)]
        return [self._content(start, end) for start, end in self._ranges(0, len(self._ranks))]

    def _ranges(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Cut at the entry with the highest hash until each piece fits.

        Unlike filling each file in turn, this keeps the cuts in place as entries come and go.
        """
        urls = self._urls[end] - self._urls[start]
        if end - start == 1 or self._fits(urls, self._offsets[end] - self._offsets[start]):
            yield start, end
            return
        cut = max(range(start + 1, end), key=self._ranks.__getitem__)
        yield from self._ranges(start, cut)
        yield from self._ranges(cut, end)

    def _fits(self, urls: int, size: int) -> bool:
        return not self._format.urls_in or (urls <= self._plan.max_urls and size <= self._room)

    def _content(self, start: int, end: int) -> Content:
        first, last = self._offsets[start], self._offsets[end]
        return lambda: chain([self._head], self._spool.read(first, last), [self._tail])


class FileDraft:
    """A format in the output folder: one file, or parts and their index."""

    def __init__(self, format: Format, plan: Plan, folder: Folder, spool: Spool) -> None:
        self._format = format
        self._plan = plan
        self._folder = folder
        self._splitter = Splitter(format, plan, spool)
        self._parts = PartNames(format.file_name.partition(".")[0], plan.gzip)

    def add(self, entry: Entry) -> None:
        self._splitter.add(entry)

    def finish(self) -> FileSet:
        name = self._format.entry_name(self._plan.gzip)
        zipped = name != self._format.file_name
        contents = self._splitter.contents()
        if len(contents) > 1:
            files = list(map(self._parts.file, contents))
            index = render_index(self._plan.output_url + part.name for part in files).encode()
            files.append(File(name, lambda: [index], zipped))
        else:
            files = [File(name, content, zipped) for content in contents]
        url = self._plan.output_url + name
        obsolete = self._obsolete({file.name for file in files}) if self._format.urls_in else []
        return FileSet(self._folder, self._format, files, url, obsolete)

    def _obsolete(self, keep: set[str]) -> list[str]:
        twin = self._format.entry_name(not self._plan.gzip)
        # An index must go before the parts that it lists.
        twins = [twin] if self._folder.exists(twin) and is_signed_file(self._folder, twin) else []
        return twins + self._folder.own_files(self._parts.pattern, keep)
