"""The item pipeline that publishes when a crawl closes."""

from typing import Protocol

from exporters.publish.export import Export
from pipelines.items import Pipeline


class Exporting(Protocol):
    @property
    def export(self) -> Export | None:
        """None unless a crawl came to its end and is to be published."""

    def fail(self, error: Exception) -> None: ...


class ExportPipeline(Pipeline[Exporting]):
    def close_spider(self) -> None:
        try:
            if export := self.spider.export:
                export.run()
        except Exception as error:
            self.spider.fail(error)
