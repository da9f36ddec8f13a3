"""The first item pipeline: turn the values that a page wrote into valid ones."""

from pipelines.model.crawl_items import PageItem
from pipelines.values.video_object import fields_of


class NormalisePipeline:
    def process_item(self, item: object) -> object:
        if isinstance(item, PageItem):
            normalise_page(item)
        return item


def normalise_page(item: PageItem) -> None:
    """Fill in each sighting's fields from its raw values."""
    if item.page:
        for sighting in item.sightings:
            sighting.fields = fields_of(sighting.raw, item.page.url)
