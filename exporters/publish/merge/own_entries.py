"""Read back the entries that vidmap has merged into another tool's sitemap."""

import io
from collections.abc import Iterator
from typing import IO

from exporters.formats import FORMATS
from exporters.publish.merge.document import OWN_PAGE, OWN_VIDEOS, EditableSitemap
from exporters.publish.published import PublishedFiles
from exporters.read.sitemaps import is_written_by_vidmap
from exporters.xmlio.reading import SitemapError, open_unzipped
from pipelines.model.video import Entry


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
