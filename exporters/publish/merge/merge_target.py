"""The file that --merge-into names, its children on disk, and the entries that vidmap put there."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import quote

from exporters.formats import FORMATS
from exporters.publish.folders import Folder, LocalFolder
from exporters.publish.merge.editable import OWN_PAGE, OWN_VIDEOS, EditableSitemap
from exporters.publish.plan import Plan
from exporters.publish.published import PublishedFiles, name_under, served_at
from exporters.publish.staging import PartNames
from exporters.read.any_sitemap import is_written_by_vidmap
from exporters.xmlio.xml_reading import GZIP_MAGIC, SitemapError, open_unzipped
from pipelines.errors import RunError
from pipelines.model.video import Entry

_FEED_OR_LIST = re.compile(rb"<(?:rss|feed)[\s>]|\A[^<]*?https?://")


@dataclass
class Members:
    """What an index lists, directly or through nested indexes."""

    folder_url: str
    # By URL, the name on disk of each file that is not an index. None if it is not on disk.
    files: dict[str, str | None]


class MergeTarget:
    def __init__(self, path: Path, plan: Plan, output: Folder) -> None:
        self.name = path.name
        self.folder: Folder = LocalFolder(path.parent)
        # Where the folder is served, unless an index's children show otherwise.
        self.presumed_url = plan.output_url
        if isinstance(output, LocalFolder):
            here, out = path.parent.resolve(), output.path.resolve()
            if here == out:
                self.folder = output
            # The current folder is only the default output, not known to be a web root.
            elif here.is_relative_to(out) and out != Path.cwd():
                self.presumed_url += f"{quote(here.relative_to(out).as_posix())}/"
        self.parts = PartNames(f"{self.name.partition('.')[0]}-videos", plan.gzip)

    def check(self) -> None:
        root = self.parse(self.name)
        if root.is_index:
            for name in self.members(root).files.values():
                if name and not self.is_feed(name):
                    self.parse(name)

    def parse(self, name: str) -> EditableSitemap:
        if not self.folder.exists(name):
            raise RunError(
                f"Cannot merge into {self.folder.path_of(name)}: there is no such file."
                " Generate it first, or leave out --merge-into."
            )
        try:
            return EditableSitemap(self.read(name))
        except SitemapError as error:
            raise self._refusal(name, error) from error

    def read(self, name: str, size: int = -1) -> bytes:
        with self.folder.open(name) as stream:
            try:
                return open_unzipped(stream).read(size)
            except SitemapError as error:
                raise self._refusal(name, error) from error

    def is_gzipped(self, name: str) -> bool:
        with self.folder.open(name) as stream:
            return stream.read(2) == GZIP_MAGIC

    def is_feed(self, name: str) -> bool:
        """Tell whether an index's child is a feed or a text file, which can hold no video tags."""
        return bool(_FEED_OR_LIST.search(self.read(name, 1024)))

    def members(self, index: EditableSitemap) -> Members:
        """Find an index's files, apart from vidmap's own parts, which are made afresh."""
        urls = [item.loc for item in index.items]
        folder_url = served_at(self.folder, urls, self.name, self.presumed_url)
        return Members(folder_url, dict(self._leaves(urls, folder_url, {self.name})))

    def _leaves(
        self, urls: list[str], folder_url: str, seen: set[str]
    ) -> Iterator[tuple[str, str | None]]:
        for url in urls:
            name = name_under(folder_url, url)
            if name in seen or self.parts.pattern.fullmatch(url.rpartition("/")[2]):
                continue
            if not name or not self.folder.exists(name):
                yield url, None
                continue
            seen.add(name)
            if b"sitemapindex" in self.read(name, 2**16) and (nested := self.parse(name)).is_index:
                yield from self._leaves([item.loc for item in nested.items], folder_url, seen)
            else:
                yield url, name

    def _refusal(self, name: str, error: SitemapError) -> RunError:
        return RunError(
            f"Cannot merge into {self.folder.path_of(name)}: {error}."
            " It is untouched. Repair it or generate it again."
        )


class MergedFiles(PublishedFiles):
    """Another tool's sitemap, of which only the videos that vidmap added count."""

    def _entries_in(self, name: str) -> Iterator[Entry]:
        try:
            with self.folder.open(name) as stream:
                return merged_entries(stream)
        except SitemapError:
            # A feed or a text file that the index lists.
            return iter(())


def merged_entries(stream: IO[bytes]) -> Iterator[Entry]:
    """Give the entries that vidmap put in one file of another tool's sitemap."""
    data = open_unzipped(stream).read()
    if is_written_by_vidmap(data):
        return _with_videos(data)
    own = {
        item.loc for item in EditableSitemap(data).items if item.comment in (OWN_VIDEOS, OWN_PAGE)
    }
    return (entry for entry in _with_videos(data) if entry.loc in own) if own else iter(())


def _with_videos(data: bytes) -> Iterator[Entry]:
    records = FORMATS["sitemap"].read(io.BytesIO(data))
    return (record for record in records if isinstance(record, Entry) and record.videos)
