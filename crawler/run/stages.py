"""The order of a run: sitemaps, then pages with checks alongside, then the rest of the checks."""

import time
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass

from crawler.net.session import Session
from crawler.run.frontier import Frontier
from crawler.run.progress import Progress
from crawler.run.wanted_checks import WantedChecks
from pipelines.model.items import CrawlItem
from pipelines.model.page import Page
from pipelines.model.tasks import PAGES, SITEMAPS
from pipelines.store import Store
from pipelines.store.recorder import Recorder
from pipelines.values.durations import DAY

# With --trust-lastmod, a page is still visited this often.
TRUSTED_FOR = 30 * DAY


@dataclass
class Stages:
    store: Store
    session: Session
    frontier: Frontier
    recorder: Recorder
    checks: WantedChecks
    progress: Progress
    # By the monotonic clock.
    began: float

    async def read_sitemaps(self) -> AsyncIterator[list[CrawlItem]]:
        """They say which pages changed, so they are read before any page is chosen."""
        self.progress.stage = "Reading sitemaps"
        async for batch in self.frontier.work(self._deadline(0.5), only=SITEMAPS):
            yield batch
        if self.store.tasks.pending(SITEMAPS):
            self.frontier.paused.add(SITEMAPS)

    async def visit_pages(self) -> AsyncIterator[list[CrawlItem]]:
        store = self.store
        store.tasks.hurry_changed()
        if self.session.options.trust_lastmod:
            since = store.runs.first_since(time.time() - TRUSTED_FOR)
            store.tasks.skip_unchanged(self.session.extraction_key, since)
        self.progress.stage, self.progress.pending = "Crawling", store.tasks.pending(PAGES)
        async for batch in self.frontier.work(self._deadline(0.95)):
            yield batch
        self.frontier.paused.add(PAGES)

    async def check(self) -> AsyncIterator[list[CrawlItem]]:
        self.progress.stage = "Checking"
        self.store.tasks.reclaim()
        self.checks.queue_listed(self.store)
        pages = () if self.checks.are_off else self.store.pages.with_videos()
        async for batch in self._settle(self._queue_checks(pages)):
            yield batch

    async def take_frames(self) -> AsyncIterator[list[CrawlItem]]:
        if frameless := self.checks.frameless:
            self.progress.stage = "Taking frames"
            self.checks.queue_frames(self.store)
            async for batch in self._settle(frameless):
                yield batch

    async def _settle(self, unsettled: list[str]) -> AsyncIterator[list[CrawlItem]]:
        """An answer can call for another check, as when a dead thumbnail gives way to the next."""
        while True:
            async for batch in self.frontier.work(deadline := self._deadline(1)):
                yield batch
            if not unsettled or (deadline and time.monotonic() > deadline):
                break
            unsettled = self._queue_checks(self.store.pages.at(unsettled))

    def _queue_checks(self, pages: Iterable[Page]) -> list[str]:
        """Gives the pages that await answers."""
        return [page.url for page in pages if self.recorder.queue_checks(page)]

    def _deadline(self, share: float) -> float | None:
        """When a stage must end that may use this share of `--max-time`."""
        limit = self.session.options.max_time
        return self.began + limit * share if limit else None
