"""Saving a result, its new tasks and its own completion, all in one transaction."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager

from pipelines.model.checks import CheckRequest
from pipelines.model.fault import Fault
from pipelines.model.items import (
    CheckItem,
    CrawlItem,
    FrameItem,
    PageItem,
    SitemapItem,
    SkippedItem,
)
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import MAX_INDEX_DEPTH, MAX_REDIRECTS
from pipelines.store import Store

Wants = Callable[[Page], Iterable[CheckRequest]]
DepthOfLink = Callable[[PageItem, str], int]


class Recorder:
    def __init__(
        self, store: Store, extraction_key: str, wants: Wants, depth_of: DepthOfLink
    ) -> None:
        self._store = store
        self._extraction_key = extraction_key
        self._wants = wants
        self._depth_of = depth_of

    def transaction(self) -> AbstractContextManager[object]:
        """The items that are saved inside it are committed together, or not at all."""
        return self._store.db

    def save(self, item: CrawlItem) -> None:
        """Save the item, queue the tasks that follow from it, and complete its own task."""
        match item:
            case PageItem():
                self._save_page(item)
            case SitemapItem():
                self._save_sitemap(item)
            case CheckItem(task, check, good_for):
                self._store.checks.put(task.kind, task.url, check, good_for)
            case FrameItem(task, found, good_for, validators, jpeg):
                self._store.frames.put(task.url, found, jpeg, validators, good_for)
            case SkippedItem(task, Fault() as error) if task.has_videos or task.named:
                self._store.pages.note_error(task.id, error)
        self._store.tasks.complete(item.task, tried=not isinstance(item, SkippedItem))

    def queue_checks(self, page: Page) -> bool:
        """Tells whether any of the page's checks awaits an answer."""
        return sum(map(self._store.checks.want, self._wants(page))) > 0

    def _save_page(self, result: PageItem) -> None:
        store, task, page = self._store, result.task, result.page
        if task.has_videos:
            loaded = page if page and page.outcome is Outcome.OK else None
            store.runs.count_known_tried(emptied=bool(loaded and not loaded.videos))
        if page is None:
            store.pages.confirm(task.id, result.validators)
            return
        links = result.links
        if page.redirect and (start := self._start_of_loop(page, task.hops)):
            store.runs.report(start, Fault("redirect-loop", start))
            links = []
        hops = task.hops + 1 if page.redirect else 0
        ids, result.discovered = store.tasks.link(
            links, lambda url: self._depth_of(result, url), hops
        )
        if page.facts.truncated and task.has_videos and self._loses_video(page):
            page.last_error = page.facts.faults[-1]
        if page.last_error:
            store.pages.note_error(task.id, page.last_error, page.redirect, ids)
            return
        store.pages.save(task.id, page, ids, result.validators, self._extraction_key)
        for feed in page.facts.feeds:
            store.tasks.add_sitemap(feed, declared=False)
        if page.videos:
            self.queue_checks(page)

    def _loses_video(self, page: Page) -> bool:
        known = self._store.pages.get(page.url)
        keys = {key for video in page.videos for key in video.keys}
        before = (video for video in (known.videos if known else ()) if not video.ignored)
        return any(keys.isdisjoint(video.keys) for video in before)

    def _start_of_loop(self, page: Page, hops: int) -> str | None:
        """The same URL for every member of a loop, so that it is reported once."""
        chain = [page.url]
        step: Page | None = page
        while step and step.redirect and (step.outcome is Outcome.MOVED or step.last_error):
            if step.redirect in chain:
                return min(chain[chain.index(step.redirect) :])
            chain.append(step.redirect)
            step = self._store.pages.get(step.redirect)
        return page.url if hops >= MAX_REDIRECTS else None

    def _save_sitemap(self, result: SitemapItem) -> None:
        store, task = self._store, result.task
        if result.is_echo:
            store.tasks.link(url for url, _ in result.pages)
        else:
            store.tasks.seed(result.pages)
        for child in result.children if task.depth < MAX_INDEX_DEPTH else ():
            store.tasks.add_sitemap(child, declared=True, depth=task.depth + 1)
        store.sitemaps.save(task.id, result.file)
