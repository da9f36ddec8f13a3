"""The files that are published now, whoever wrote them."""

import io
import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from typing import IO
from urllib.parse import unquote

from exporters.formats import FORMATS, Format
from exporters.publish.folders import Folder
from exporters.publish.merge.document import OWN_PAGE, OWN_VIDEOS, Document
from exporters.read.sitemaps import Child, is_written_by_vidmap
from exporters.xmlio.reading import SitemapError, open_unzipped
from pipelines.model.video import Entry

logger = logging.getLogger(__name__)


@dataclass
class PublishedFiles:
    """An entry file and, if it is an index, the files that it lists."""

    folder: Folder
    format: Format
    name: str
    folder_url: str
    # What could not be read, by file.
    damage: dict[str, str] = field(default_factory=dict)

    def members(self) -> list[str]:
        """The files that hold entries."""
        members, queue, seen = [], [self.name], {self.name}
        for name in queue:
            urls = [child.loc for child in takewhile(_is_child, self._records(name))]
            if not urls:
                members.append(name)
            base = served_at(self.folder, urls, self.name, self.folder_url)
            for url in urls:
                child = name_under(base, url)
                if not child or not self.folder.exists(child):
                    self.damage[name] = f"it lists {url}, which is not in the folder"
                elif child not in seen:
                    seen.add(child)
                    queue.append(child)
        return members

    def entries(self) -> Iterator[Entry]:
        """Give the pages that have videos, as far as the files can be read."""
        for name in self.members():
            yield from self._entries_in(name)

    def warn_of_damage(self) -> None:
        for name, cause in self.damage.items():
            logger.warning("%s could not be read in full: %s", self.folder.address(name), cause)

    def _entries_in(self, name: str) -> Iterator[Entry]:
        return (each for each in self._records(name) if isinstance(each, Entry) and each.videos)

    def _records(self, name: str) -> Iterator[Entry | Child]:
        with self.folder.open(name) as stream:
            try:
                yield from self.format.read(stream)
            except SitemapError as error:
                self.damage[name] = str(error)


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
    own = {item.loc for item in Document(data).items if item.comment in (OWN_VIDEOS, OWN_PAGE)}
    return (entry for entry in _with_videos(data) if entry.loc in own) if own else iter(())


def _with_videos(data: bytes) -> Iterator[Entry]:
    records = FORMATS["sitemap"].read(io.BytesIO(data))
    return (record for record in records if isinstance(record, Entry) and record.videos)


def _is_child(record: Entry | Child) -> bool:
    return isinstance(record, Child)


def served_at(folder: Folder, urls: list[str], index_name: str, presumed: str) -> str:
    """The URL of the folder: the one that puts most of an index's children in it."""
    votes = Counter({presumed: 0})
    for url in urls:
        steps = url.split("/")
        for depth in range(3, len(steps)):
            base = "/".join(steps[:depth]) + "/"
            name = name_under(base, url)
            if name and name != index_name and folder.exists(name):
                votes[base] += 1
                break
    return votes.most_common(1)[0][0]


def name_under(base: str, url: str) -> str | None:
    """The file that `url` names in the folder served at `base`. It cannot lie outside."""
    if not url.startswith(base):
        return None
    name = unquote(url.removeprefix(base).partition("?")[0])
    steps = name.replace("\\", "/").split("/")
    return None if {"", ".", ".."} & set(steps) or ":" in name else name
