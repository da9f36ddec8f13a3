"""Scrapy feed exporters, for any project's `FEED_EXPORTERS`."""

import logging
from contextlib import closing
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from exporters.formats import FORMATS, MAX_BYTES, MAX_URLS, Format
from exporters.formats.video_items import IncompleteItem
from exporters.spool import EntrySpool, checked_entry
from pipelines.urls import origin_of

logger = logging.getLogger(__name__)


class _VideoExporter(BaseItemExporter):
    """Items wait on disk until the end, so that each page is listed once, in order."""

    format: Format

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        # A feed's `item_export_kwargs` may give it.
        self._title = options.pop("title", None)
        super().__init__(dont_fail=True, **options)
        self._file = file
        self._spool = EntrySpool()

    def export_item(self, item: Any) -> None:
        fields = ItemAdapter(item).asdict()
        try:
            self._spool.add(checked_entry(fields))
        except IncompleteItem as error:
            logger.warning("Skipped the video of %r: %s", fields.get("loc"), error)

    def finish_exporting(self) -> None:
        urls = 0
        with closing(self._spool):
            first_loc = self._spool.first_loc()
            if not first_loc:
                logger.warning("No item was a complete video. Do not submit the empty feed.")
            site = f"{origin_of(first_loc)}/" if first_loc else ""
            size = self._write(self.format.head(site, self._title))
            for entry in self._spool.entries():
                size += self._write(self.format.render(entry))
                urls += self.format.urls_in(entry) if self.format.urls_in else 0
            size += self._write(self.format.tail)
        if urls > MAX_URLS or size > MAX_BYTES:
            logger.error(
                "The feed has %d URLs in %d bytes, and Google reads at most %d and %d."
                " Split it with FEED_EXPORT_BATCH_ITEM_COUNT.",
                *(urls, size, MAX_URLS, MAX_BYTES),
            )

    def _write(self, text: str) -> int:
        data = text.encode()
        self._file.write(data)
        return len(data)


class VideoSitemapExporter(_VideoExporter):
    format = FORMATS["sitemap"]


class MrssExporter(_VideoExporter):
    format = FORMATS["mrss"]
