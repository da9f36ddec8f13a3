"""The item pipeline that saves items in the state file."""

from pipelines.items import Observer, Pipeline
from pipelines.model.items import Batch


class StorePipeline(Pipeline[Observer]):
    def process_item(self, item: Batch) -> Batch:
        self.spider.recorder.save(item.results)
        return item
