"""The Scrapy item pipelines that normalise, merge and store what was seen."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Generic, Protocol, Self, TypeVar, cast

from pipelines.model.items import CrawlItem, PageItem
from pipelines.model.page import Page
from pipelines.store.recorder import Recorder
from pipelines.urls.providers import Providers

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


def with_sightings(results: Iterable[CrawlItem]) -> Iterator[tuple[PageItem, Page]]:
    for result in results:
        if isinstance(result, PageItem) and result.page and result.sightings:
            yield result, result.page
