"""How far a crawl has got."""

from dataclasses import dataclass

from pipelines.model.crawl_items import CrawlItem, PageItem
from pipelines.model.tasks import Kind


@dataclass
class Progress:
    stage: str = "Starting"
    visited: int = 0
    pending: int = 0
    video_pages: int = 0
    checks: int = 0

    def note(self, result: CrawlItem) -> None:
        """Count an item. It must have been saved, which tells which of its links were new."""
        self.pending -= result.task.kind is Kind.PAGE
        self.checks += result.task.kind > Kind.ROBOTS
        if isinstance(result, PageItem):
            self.visited += 1
            self.pending += len(result.discovered)
            self.video_pages += bool(result.page.videos if result.page else result.task.has_videos)
