"""The spiders of `vidmap inspect`, and of an export in a project with pipelines of its own."""

from crawler.run.inspection import Inspection
from crawler.spiders.base import BaseSpider
from crawler.visitor import Visitor
from exporters.publish.export import Export


class PageSpider(BaseSpider):
    def __init__(self, inspection: Inspection) -> None:
        super().__init__("page")
        self._inspection = inspection
        self.session, self.recorder = inspection.session, inspection.recorder

    async def run(self) -> None:
        visitor = Visitor(self.new_client(), self.session)
        self.resources.push_async_callback(visitor.close)
        await self._inspection.visit_page(visitor)
        async for items in self._inspection.check(visitor):
            await self.send_to_pipelines(items)


class SavedVideosSpider(BaseSpider):
    """Makes no request. It yields the videos of the state file, as the crawl did."""

    def __init__(self, export: Export) -> None:
        super().__init__("saved")
        self._export = export

    async def run(self) -> Export:
        return self._export
