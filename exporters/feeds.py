"""Scrapy feed exporters, for any project's `FEED_EXPORTERS`."""

import logging
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from operator import attrgetter
from typing import IO, Any

import msgspec
from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from exporters.formats import FORMATS, Format
from exporters.formats.items import IncompleteItem, entry_of
from exporters.formats.limits import MAX_BYTES, MAX_URLS
from pipelines.model.video import Entry
from pipelines.store.scratch import scratch_database
from pipelines.urls import origin_of

logger = logging.getLogger(__name__)


class _VideoExporter(BaseItemExporter):
    """Items wait on disk until the end, so that each page is listed once, in order."""

    format: Format

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._database = scratch_database()
        self._database.execute("CREATE TABLE item (loc, media, entry, UNIQUE (loc, media))")

    def export_item(self, item: Any) -> None:
        fields = ItemAdapter(item).asdict()
        try:
            entry, rejected = entry_of(fields)
        except IncompleteItem as error:
            logger.warning("Skipped the video of %r: %s", fields.get("loc"), error)
            return
        for value in rejected:
            logger.warning(
                "%s: left out %s, as %r %s", entry.loc, value.field, value.value, value.why
            )
        [video] = entry.videos
        row = entry.loc, video.content_loc or video.player_loc, msgspec.msgpack.encode(entry)
        self._database.execute("INSERT OR IGNORE INTO item VALUES (?, ?, ?)", row)

    def finish_exporting(self) -> None:
        urls = 0
        with closing(self._database):
            [first_loc] = self._database.execute("SELECT min(loc) FROM item").fetchone()
            if not first_loc:
                logger.warning("No item was a complete video. Do not submit the empty feed.")
            size = self._write(self.format.head(f"{origin_of(first_loc)}/" if first_loc else ""))
            for entry in self._entries():
                size += self._write(self.format.render(entry))
                urls += self.format.urls_in(entry) if self.format.urls_in else 0
            size += self._write(self.format.tail)
        if urls > MAX_URLS or size > MAX_BYTES:
            logger.error(
                "The feed has %d URLs in %d bytes, and Google reads at most %d and %d."
                " Split it with FEED_EXPORT_BATCH_ITEM_COUNT.",
                *(urls, size, MAX_URLS, MAX_BYTES),
            )

    def _entries(self) -> Iterator[Entry]:
        rows = self._database.execute("SELECT entry FROM item ORDER BY loc, rowid")
        entries = (msgspec.msgpack.decode(entry, type=Entry) for (entry,) in rows)
        for _, (page, *others) in groupby(entries, attrgetter("loc")):
            for other in others:
                page.videos += other.videos
                page.lastmod = page.lastmod or other.lastmod
            yield page

    def _write(self, text: str) -> int:
        data = text.encode()
        self._file.write(data)
        return len(data)


class VideoSitemapExporter(_VideoExporter):
    format = FORMATS["sitemap"]


class MrssExporter(_VideoExporter):
    format = FORMATS["mrss"]
