"""The item pipeline that turns values as written into valid ones."""

from collections.abc import Iterable

from pipelines.items import Observer, Pipeline, with_sightings
from pipelines.model.items import Batch, CrawlItem
from pipelines.values.fields import fields_of


class NormalisePipeline(Pipeline[Observer]):
    def process_item(self, item: Batch) -> Batch:
        normalise_sightings(item.results)
        return item


def normalise_sightings(results: Iterable[CrawlItem]) -> None:
    for result, page in with_sightings(results):
        for sighting in result.sightings:
            sighting.fields = fields_of(sighting.raw, page.url)
