"""The item pipeline that merges the sightings of each video on a page."""

from collections.abc import Iterable

from pipelines.grouping.merge import merge
from pipelines.items import Observer, Pipeline, with_sightings
from pipelines.model.items import Batch, CrawlItem
from pipelines.urls.providers import Providers


class DedupePipeline(Pipeline[Observer]):
    def process_item(self, item: Batch) -> Batch:
        merge_sightings(item.results, self.spider.providers)
        return item


def merge_sightings(results: Iterable[CrawlItem], providers: Providers) -> None:
    for result, page in with_sightings(results):
        page.videos = merge(result.sightings, page.facts, page.url, providers)
