"""The second item pipeline: merge a page's sightings into its distinct videos."""

from typing import TYPE_CHECKING, Protocol, Self, cast

from pipelines.grouping.merge import merge
from pipelines.model.crawl_items import PageItem
from pipelines.urls.providers import Providers

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class SessionWithProviders(Protocol):
    providers: Providers


class SpiderWithSession(Protocol):
    session: SessionWithProviders


class DedupePipeline:
    def __init__(self, spider: SpiderWithSession) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        return cls(cast(SpiderWithSession, crawler.spider))

    def process_item(self, item: object) -> object:
        if isinstance(item, PageItem):
            dedupe_page(item, self._spider.session.providers)
        return item


def dedupe_page(item: PageItem, providers: Providers) -> None:
    """Set the page's videos from its sightings, which must be normalised."""
    if (page := item.page) and item.sightings:
        page.videos = merge(item.sightings, page.facts, page.url, providers)
