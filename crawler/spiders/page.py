"""The spider for `vidmap inspect`: one page and its checks."""

from crawler.run.inspection import Inspection
from crawler.spiders.base import BaseSpider
from crawler.visitor import Visitor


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
