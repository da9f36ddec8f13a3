"""The Scrapy item for one listed video."""

from scrapy import Field, Item

from exporters.formats.rows import COLUMNS, video_record
from pipelines.model.video import FIELDS, Entry


class VideoItem(Item):
    """Its fields are `loc`, the video sitemap's tag names and `lastmod`, as in videos.jsonl."""

    fields = {name: Field() for name in (*COLUMNS, *FIELDS)}


def items_of(entry: Entry) -> list[VideoItem]:
    lastmod = {"lastmod": entry.lastmod} if entry.lastmod else {}
    return [VideoItem(loc=entry.loc, **video_record(video), **lastmod) for video in entry.videos]
