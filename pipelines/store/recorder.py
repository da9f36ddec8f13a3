"""Save an item, queue the tasks that follow from it and complete its own, in one transaction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import chain, islice

from pipelines.model.crawl_items import (
    CheckItem,
    CrawlItem,
    FrameItem,
    PageItem,
    SitemapItem,
    SkippedItem,
)
from pipelines.model.fault import Fault
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import MAX_INDEX_DEPTH, MAX_REDIRECTS, Kind, Task
from pipelines.store import Store

# Queues a page's checks, and tells whether any awaits an answer.
QueueChecks = Callable[[Page], bool]
DepthOfLink = Callable[[PageItem, str], int]
# Is given each page's item and the ids of its links, before the stored page is replaced.
PageObserver = Callable[[PageItem | SkippedItem, Sequence[int]], None]

_OBSERVED_SITEMAP_PAGES = 10_000
# This many links that a page shares with the start page are its menu.
_MENU_LINKS = 2


class Recorder:
    def __init__(
        self,
        store: Store,
        extraction_key: str,
        queue_checks: QueueChecks,
        depth_of: DepthOfLink,
        follow_links: bool = True,
        start_url: str | None = None,
    ) -> None:
        """Without `follow_links`, links are stored but only canonicals and redirects are queued."""
        self._store = store
        self._extraction_key = extraction_key
        self._queue_checks = queue_checks
        self._depth_of = depth_of
        self._follow_links = follow_links
        self._start_url = start_url
        self.page_observers: list[PageObserver] = []
        # Is given the ids of each sitemap's pages with video tags and True, then of its first
        # pages and False.
        self.sitemap_observer: Callable[[list[int], bool], None] | None = None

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
            case SkippedItem(task, error) if task.kind is Kind.PAGE:
                self._notify(item, ())
                if error:
                    self._store.runs.count_closed()
                if error and (task.has_videos or task.named):
                    self._store.pages.note_error(task.id, error)
        self._store.tasks.complete(item.task, tried=not isinstance(item, SkippedItem))

    def _save_page(self, item: PageItem) -> None:
        store, task, page = self._store, item.task, item.page
        emptied = False
        if task.has_videos:
            loaded = page if page and page.outcome is Outcome.OK else None
            # The videos of a page's own iframes are added once all pages are visited.
            emptied = bool(loaded and not (loaded.videos or loaded.facts.iframes))
            store.runs.count_known_tried(emptied)
        if page is None:
            self._notify(item, ())
            store.pages.confirm(task.id, item.validators)
            return
        ids = self._save_links(item, page)
        page.facts.awaits_links &= self._follow_links
        if page.facts.truncated and task.has_videos and self._loses_video(page):
            page.last_error = page.facts.faults[-1]
        elif emptied and not self._has_template(page, task.id, ids):
            page.last_error = Fault("page-unreachable", "a page without the site's template")
        self._notify(item, ids)
        if page.last_error:
            store.pages.note_error(task.id, page.last_error, page.redirect, ids)
            return
        store.pages.save(task.id, page, ids, item.validators, self._extraction_key)
        for feed in page.facts.feeds:
            store.tasks.add_sitemap(feed, declared=False)
        if page.videos:
            self._queue_checks(page)

    def _notify(self, item: PageItem | SkippedItem, links: Sequence[int]) -> None:
        for observer in self.page_observers:
            observer(item, links)

    def _save_links(self, item: PageItem, page: Page) -> list[int]:
        tasks = self._store.tasks
        if page.redirect and (start := self._start_of_loop(page.url, page.redirect, item.task)):
            self._store.runs.report(start, Fault("redirect-loop", start))
            return []
        hops = item.task.hops + 1 if page.redirect else 0
        if self._follow_links:
            ids, item.discovered = tasks.link(item.links, partial(self._depth_of, item), hops)
            return ids
        ids, _ = tasks.link(item.links, hops=hops, queue=False)
        target = page.redirect or page.facts.canonical
        item.discovered = [target] if target and tasks.queue_page(target) else []
        return ids

    def _has_template(self, page: Page, id_: int, links: list[int]) -> bool:
        """Tell a page that has lost its video from a firewall's or an error page in its place."""
        pages, tasks = self._store.pages, self._store.tasks
        known = pages.get(page.url)
        # A build folder has no start page, and nothing stands between vidmap and its files.
        if not (self._start_url and known):
            return True
        start = tasks.find(Kind.PAGE, self._start_url) or 0
        menu = set(pages.links_of(id_)).intersection(pages.links_of(start)) - {id_, start}
        if len(menu) >= _MENU_LINKS:
            return len(menu.intersection(links)) >= _MENU_LINKS
        # With no menu to go by, the template shows in what a page says about itself.
        before = (known if known.outcome else pages.get(self._start_url) or known).facts
        marks = ("language", "description", "canonical")
        has_marks = all(getattr(page.facts, name) for name in marks if getattr(before, name))
        return has_marks or page.facts.full_title == before.full_title is not None

    def _loses_video(self, page: Page) -> bool:
        known = self._store.pages.get(page.url)
        keys = {key for video in page.videos for key in video.keys}
        before = (video for video in (known.videos if known else ()) if not video.ignored)
        return any(keys.isdisjoint(video.keys) for video in before)

    def _start_of_loop(self, url: str, target: str, task: Task) -> str | None:
        """Return a URL of the redirect loop that a page is in, the same one for each member."""
        steps = [url, *self._store.pages.redirect_chain(target)]
        for place, step in enumerate(steps):
            if step in steps[:place]:
                return min(steps[steps.index(step) : place])
        return url if task.hops >= MAX_REDIRECTS else None

    def _save_sitemap(self, item: SitemapItem) -> None:
        store, task = self._store, item.task
        pages: Iterator[tuple[str, str | None]] = iter(item.pages)
        first = list(islice(pages, _OBSERVED_SITEMAP_PAGES))
        if item.is_echo:
            store.tasks.link([url for url, _ in chain(first, pages)])
        else:
            store.tasks.seed(chain(first, pages))
        if self.sitemap_observer:
            self.sitemap_observer(store.tasks.link(item.video_pages)[0], True)
            self.sitemap_observer(store.tasks.link([url for url, _ in first])[0], False)
        for child in item.children if task.depth < MAX_INDEX_DEPTH else ():
            store.tasks.add_sitemap(child, declared=True, depth=task.depth + 1)
        store.sitemaps.save(task.id, item.file)
        if item.doubt:
            store.runs.report(str(store.site), item.doubt)
