"""Draft another tool's sitemap files, and their compressed copies, with vidmap's videos in them."""

import logging
import sqlite3
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import quote

import msgspec

from exporters.formats import FORMATS
from exporters.publish.drafts import FileSet, Splitter
from exporters.publish.folders import Folder
from exporters.publish.merge.editable import OWN_PAGE, Edit, EditableSitemap
from exporters.publish.merge.merge_target import Members, MergeTarget
from exporters.publish.merge.urlset import UrlsetEditor
from exporters.publish.plan import Plan
from exporters.publish.published import host_of_loc
from exporters.publish.staging import CODECS, DAMAGE, Codec, File, PartNames, Spool
from exporters.xmlio.writing import index_item
from exporters.xmlio.xml_reading import SitemapError
from pipelines.errors import RefusedError
from pipelines.model.video import Entry
from pipelines.urls import absolute

logger = logging.getLogger(__name__)

# The merged file may itself be the gzipped one.
_CODECS = {"": Codec(bytes, bytes), **CODECS}


class _Waiting:
    """The entries that have no place yet, by loc."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.execute("CREATE TABLE waiting (loc TEXT PRIMARY KEY, entry BLOB)")

    def add(self, entry: Entry) -> None:
        row = entry.loc, msgspec.msgpack.encode(entry)
        self._database.execute("INSERT OR REPLACE INTO waiting VALUES (?, ?)", row)

    def take(self, loc: str) -> Entry | None:
        entry = next(self._select("WHERE loc = ?", loc), None)
        if entry:
            self._database.execute("DELETE FROM waiting WHERE loc = ?", [loc])
        return entry

    def __iter__(self) -> Iterator[Entry]:
        return self._select("ORDER BY loc")

    def _select(self, clause: str, *values: str) -> Iterator[Entry]:
        rows = self._database.execute(f"SELECT entry FROM waiting {clause}", values)
        return (msgspec.msgpack.decode(entry, type=Entry) for (entry,) in rows)


class MergeDraft:
    def __init__(self, target: MergeTarget, plan: Plan, spool: Spool, database: sqlite3.Connection):
        self._target = target
        self._plan = plan
        self._spool = spool
        self._waiting = _Waiting(database)
        self._their_hosts: set[str] = set()

    def add(self, entry: Entry) -> None:
        self._waiting.add(entry)

    def finish(self) -> FileSet:
        target = self._target
        root = target.parse(target.name)
        if root.is_index:
            members = target.members(root)
            folder_url, files = members.folder_url, self._merge_index(root, members)
        else:
            folder_url, files = target.presumed_url, [self._merge_urlset(target.name, root)]
        names = {file.name for file in files}
        obsolete = target.folder.own_files(target.parts.pattern, names)
        files = [each for file in files for each in (*self._twins_of(file, names), file)]
        url = folder_url + quote(target.name)
        hosts = frozenset(self._their_hosts - {""})
        return FileSet(target.folder, FORMATS["sitemap"], files, url, obsolete, hosts)

    def _merge_index(self, index: EditableSitemap, members: Members) -> list[File]:
        target = self._target
        files = [self._merge_child(name) for name in members.files.values() if name]
        for url in (url for url, name in members.files.items() if not name):
            logger.warning("%s is not beside its index on disk, so it is left as it is", url)
        splitter = Splitter(FORMATS["sitemap"], self._plan, self._spool)
        for entry in self._waiting:
            splitter.add(entry)
        parts = list(map(target.parts.file, splitter.contents()))
        urls = [*members.files, *(members.folder_url + quote(part.name) for part in parts)]
        unlisted = dict.fromkeys(urls, True)
        edits = [Edit(*item.span) for item in index.items if not unlisted.pop(item.loc, False)]
        items = "".join(f"\n{index_item(url, index.prefix)}" for url in unlisted)
        edits.append(Edit(index.end, index.end, index.encode(items)))
        return [*files, *parts, self._file(target.name, index.edited(edits))]

    def _merge_child(self, name: str) -> File:
        if self._target.is_feed(name):
            return self._file(name, [self._target.read(name)])
        return self._merge_urlset(name, self._target.parse(name))

    def _merge_urlset(self, name: str, document: EditableSitemap) -> File:
        """Edit one urlset. Entries that an index's child has no room for go to vidmap's parts."""
        alone = name == self._target.name
        editor = UrlsetEditor(document, self._plan)
        self._their_hosts.update(host_of_loc(item.loc) for item in document.items)
        placed = [(item, self._waiting.take(absolute(item.loc) or "")) for item in document.items]
        for item, entry in placed:
            editor.clear(item, entry)
        for item, entry in placed:
            if entry and not editor.fill(item, entry):
                if alone:
                    raise self._no_room(name)
                self._waiting.add(entry)
        if alone and not editor.append(self._waiting):
            raise self._no_room(name)
        return self._file(name, editor.result())

    def _twins_of(self, file: File, names: set[str]) -> Iterable[File]:
        target = self._target
        if file.named_by_hash or target.is_feed(file.name):
            return ()
        return twins_of(file, target.folder, target.parts, names)

    def _file(self, name: str, chunks: Iterable[bytes]) -> File:
        start = self._spool.size
        for chunk in chunks:
            self._spool.append(chunk)
        content = partial(self._spool.read, start, self._spool.size)
        return File(name, content, self._target.is_gzipped(name))

    def _no_room(self, name: str) -> RefusedError:
        return RefusedError(
            f"With the videos, {self._target.folder.path_of(name)} would pass the limit of"
            f" {self._plan.max_urls:,} URLs or {self._plan.max_bytes:,} bytes. It is untouched."
            " Merge into a sitemap index, or leave out --merge-into."
        )


def twins_of(file: File, folder: Folder, parts: PartNames, taken: set[str]) -> Iterator[File]:
    """Give each copy beside `file`, other than the `taken` names, with the file's new content."""
    for suffix, codec in _CODECS.items():
        name = file.name.removesuffix(".gz") + suffix
        if name in taken or not folder.exists(name):
            continue
        content = b"".join(file.content())
        with folder.open(name) as stream:
            stored = stream.read()
        try:
            is_twin = _their_urls(codec.unpack(stored), parts) == _their_urls(content, parts)
        except (SitemapError, *DAMAGE):
            is_twin = False
        if not is_twin:
            logger.warning(
                "%s is not a copy of %s, so it is left without the videos.",
                folder.path_of(name),
                file.name,
            )
        elif suffix == ".gz":
            yield File(name, file.content, gzip=True)
        else:
            yield File(name, [codec.pack(content)].copy)


def _their_urls(data: bytes, parts: PartNames) -> list[str]:
    """List the pages or files that the other tool put in a sitemap."""
    return [
        item.loc
        for item in EditableSitemap(data).items
        if item.comment != OWN_PAGE and not parts.pattern.fullmatch(PurePosixPath(item.loc).name)
    ]
