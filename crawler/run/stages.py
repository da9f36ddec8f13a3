"""The stages of a run: sitemaps, then pages with checks alongside, then checks, then frames."""

import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from crawler.net.build_folder import BuildFolder
from crawler.net.session import Session
from crawler.run.frontier import Frontier
from crawler.run.progress import Progress
from crawler.run.wanted_checks import WantedChecks
from crawler.schedule.detours import settle_deletions, undo_detours
from crawler.schedule.lastmod import LastmodCheck
from crawler.schedule.pruning import drop_fragments
from crawler.schedule.rotation import Rotation
from pipelines.model.crawl_items import CrawlItem
from pipelines.model.tasks import PAGES, SITEMAPS
from pipelines.store import Store
from pipelines.store.framing import move_framed_videos
from pipelines.store.recorder import Recorder

# The share of `--max-time` after which each stage must end, leaving time for the next.
_SITEMAPS_END = 0.5
_PAGES_END = 0.95
_CHECKS_END = 1


@dataclass
class Stages:
    """Each stage yields lists of items, and expects each to be saved before it goes on."""

    store: Store
    session: Session
    frontier: Frontier
    recorder: Recorder
    checks: WantedChecks
    progress: Progress
    # By the monotonic clock.
    began: float
    # The order of the pages matters only if a limit may leave some unvisited.
    _rotation: Rotation | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        if self.session.options.max_pages or self.session.options.max_time:
            self._rotation = Rotation(self.store)
            self.recorder.sitemap_observer = self._rotation.note_sitemap

    async def read_sitemaps(self) -> AsyncIterator[list[CrawlItem]]:
        """Read the sitemaps first, because they say which pages have changed."""
        self.progress.stage = "Reading sitemaps"
        async for items in self.frontier.work(self._deadline(_SITEMAPS_END), only=SITEMAPS):
            yield items
        if self.store.tasks.pending(SITEMAPS):
            self.frontier.paused.add(SITEMAPS)

    async def visit_pages(self) -> AsyncIterator[list[CrawlItem]]:
        store, session = self.store, self.session
        store.tasks.hurry_changed()
        lastmod = LastmodCheck(store, session.extraction_key, session.options.trust_lastmod)
        # A folder's files say for themselves whether they have changed.
        if not session.folder:
            lastmod.skip_unchanged()
            self.recorder.page_observers.append(lastmod.note_page)
        if rotation := self._rotation:
            self.recorder.page_observers.append(rotation.note_page)
            store.tasks.choose_pages = rotation.choose
        async for items in self._visit_queued_pages():
            yield items
        if lastmod.conclude():
            store.tasks.queue_known_pages()
            async for items in self._visit_queued_pages():
                yield items
        self.frontier.paused.add(PAGES)
        store.tasks.reclaim()
        if rotation:
            rotation.record_estimate()
            # Free its memory for the export.
            self._rotation = self.recorder.sitemap_observer = store.tasks.choose_pages = None
            self.recorder.page_observers.clear()
        settle_deletions(store)
        undo_detours(store)
        if session.folder:
            drop_fragments(store, BuildFolder(session.folder, session.scope.site))
        move_framed_videos(store, session.providers)

    async def check(self) -> AsyncIterator[list[CrawlItem]]:
        self.progress.stage = "Checking"
        async for items in self._settle(self.checks.queue_all()):
            yield items

    async def take_frames(self) -> AsyncIterator[list[CrawlItem]]:
        if frameless := self.checks.queue_frames():
            self.progress.stage = "Taking frames"
            async for items in self._settle(frameless):
                yield items

    def _visit_queued_pages(self) -> AsyncIterator[list[CrawlItem]]:
        self.progress.stage, self.progress.pending = "Crawling", self.store.tasks.pending(PAGES)
        return self.frontier.work(self._deadline(_PAGES_END))

    async def _settle(self, unsettled: list[str]) -> AsyncIterator[list[CrawlItem]]:
        """Run checks until these pages need no more. A dead thumbnail calls for the next one."""
        while True:
            async for items in self.frontier.work(deadline := self._deadline(_CHECKS_END)):
                yield items
            if not unsettled or (deadline and time.monotonic() > deadline):
                break
            pages = self.store.pages.at(unsettled)
            unsettled = [page.url for page in pages if self.checks.queue_for(page)]

    def _deadline(self, share: float) -> float | None:
        limit = self.session.options.max_time
        return self.began + limit * share if limit else None
