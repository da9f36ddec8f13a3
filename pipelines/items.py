"""The Scrapy item pipelines that normalise, merge and store what was seen."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Generic, Protocol, Self, TypeVar, cast

from pipelines.merge import merge
from pipelines.normalise import normalise
from pipelines.observations import Page
from pipelines.providers import Providers
from pipelines.recorder import Recorder
from pipelines.results import Batch, PageResult, Result

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

Host = TypeVar("Host")


class Pipeline(Generic[Host]):
    """`Host` says what a pipeline needs of the spider."""

    def __init__(self, crawler: "Crawler") -> None:
        self.spider = cast(Host, crawler.spider)

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(crawler)


class Observer(Protocol):
    providers: Providers
    recorder: Recorder


class NormalisePipeline(Pipeline[Observer]):
    def process_item(self, item: Batch) -> Batch:
        normalise_sightings(item.results)
        return item


class MergePipeline(Pipeline[Observer]):
    def process_item(self, item: Batch) -> Batch:
        merge_sightings(item.results, self.spider.providers)
        return item


class StorePipeline(Pipeline[Observer]):
    def process_item(self, item: Batch) -> Batch:
        self.spider.recorder.save(item.results)
        return item


def normalise_sightings(results: Iterable[Result]) -> None:
    for result, page in _with_sightings(results):
        for sighting in result.sightings:
            normalise(sighting, page.url)


def merge_sightings(results: Iterable[Result], providers: Providers) -> None:
    for result, page in _with_sightings(results):
        page.videos = merge(result.sightings, page.facts, page.url, providers)


def _with_sightings(results: Iterable[Result]) -> Iterator[tuple[PageResult, Page]]:
    for result in results:
        if isinstance(result, PageResult) and result.page and result.sightings:
            yield result, result.page
