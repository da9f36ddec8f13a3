"""Video items on their way to a file: checked, and held on disk until the last has come."""

import logging
from collections.abc import Iterator, Mapping
from itertools import groupby
from operator import attrgetter

import msgspec

from exporters.formats.video_items import entry_of
from pipelines.model.video import Entry
from pipelines.store.database import scratch_database

logger = logging.getLogger(__name__)


def checked_entry(item: Mapping[str, object]) -> Entry:
    """The item as a valid entry of one video. Each value that had to be left out is logged."""
    entry, rejected = entry_of(item)
    for fault in rejected:
        logger.warning("%s: left out %r, as %s", entry.loc, fault.value, fault.detail)
    return entry


class EntrySpool:
    """Takes entries of one video each, in any order, and gives each page once, sorted."""

    def __init__(self) -> None:
        self._database = scratch_database()
        self._database.execute("CREATE TABLE item (loc, media, entry, UNIQUE (loc, media))")

    def add(self, entry: Entry) -> None:
        [video] = entry.videos
        row = entry.loc, video.content_loc or video.player_loc, msgspec.msgpack.encode(entry)
        self._database.execute("INSERT OR IGNORE INTO item VALUES (?, ?, ?)", row)

    def first_loc(self) -> str | None:
        loc: str | None = self._database.execute("SELECT min(loc) FROM item").fetchone()[0]
        return loc

    def entries(self) -> Iterator[Entry]:
        rows = self._database.execute("SELECT entry FROM item ORDER BY loc, rowid")
        entries = (msgspec.msgpack.decode(entry, type=Entry) for (entry,) in rows)
        for _, (page, *others) in groupby(entries, attrgetter("loc")):
            for other in others:
                page.videos += other.videos
                page.lastmod = page.lastmod or other.lastmod
            yield page

    def close(self) -> None:
        self._database.close()
