"""The files that are published now, whoever wrote them."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from urllib.parse import unquote

from exporters.formats import Format
from exporters.publish.folders import Folder
from exporters.read.any_sitemap import Child
from exporters.xmlio.writing import PROLOGUE
from exporters.xmlio.xml_reading import SitemapError, open_unzipped
from pipelines.model.video import Entry
from pipelines.urls import absolute, bare_host, without_query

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
        """List the files that hold entries."""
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
            logger.warning("%s could not be read in full: %s", self.folder.path_of(name), cause)

    def _entries_in(self, name: str) -> Iterator[Entry]:
        return (each for each in self._records(name) if isinstance(each, Entry) and each.videos)

    def _records(self, name: str) -> Iterator[Entry | Child]:
        with self.folder.open(name) as stream:
            try:
                yield from self.format.read(stream)
            except SitemapError as error:
                self.damage[name] = str(error)


def host_of_loc(loc: str) -> str:
    """Give the host and port of a URL as anyone wrote it, without `www.`."""
    url = absolute(loc)
    return bare_host(url) if url else ""


def is_signed_file(folder: Folder, name: str) -> bool:
    """Tell whether vidmap wrote a sitemap or a feed."""
    with folder.open(name) as stream:
        try:
            return open_unzipped(stream).read(len(PROLOGUE)) == PROLOGUE.encode()
        except SitemapError:
            return False


def _is_child(record: Entry | Child) -> bool:
    return isinstance(record, Child)


def served_at(folder: Folder, urls: list[str], index_name: str, presumed: str) -> str:
    """Work out where a folder is served: at the URL that puts most of an index's files in it."""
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
    """Give the file that `url` names in the folder served at `base`, and never one outside it."""
    if not url.startswith(base):
        return None
    name = unquote(without_query(url.removeprefix(base)))
    steps = name.replace("\\", "/").split("/")
    return None if {"", ".", ".."} & set(steps) or ":" in name else name
