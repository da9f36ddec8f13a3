"""The spider for `vidmap export` in a project with pipelines or feeds of its own."""

from crawler.spiders.base import BaseSpider
from exporters.publish.export import Export


class SavedVideosSpider(BaseSpider):
    """Makes no request. It yields the videos of the state file, as the crawl did."""

    def __init__(self, export: Export) -> None:
        super().__init__("saved")
        self._export = export

    async def run(self) -> Export:
        return self._export
