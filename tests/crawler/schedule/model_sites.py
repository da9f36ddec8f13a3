"""Sites as graphs, and limited runs over them through the real store but with no HTTP."""

from collections import deque
from dataclasses import dataclass, field

from crawler.schedule.rotation import Rotation
from pipelines.model.crawl_items import PageItem, SitemapItem
from pipelines.model.page import Outcome, Page
from pipelines.model.sighting import PageVideo
from pipelines.model.tasks import PAGES, SITEMAPS, Kind, SitemapFile
from pipelines.store import Store
from pipelines.store.recorder import Recorder

SITE = "https://knots.example"
IN_FLIGHT = 16


@dataclass
class ModelSite:
    videos: set = field(default_factory=set)
    links: dict = field(default_factory=dict)
    sitemaps: list = field(default_factory=list)
    redirects: dict = field(default_factory=dict)
    # Videos that every page shows.
    template: tuple = ()
    # Pages that have video tags in their sitemap.
    tagged: set = field(default_factory=set)

    def paths(self):
        lists = (*self.sitemaps, *self.links.values(), self.links, self.redirects.values())
        return {path for paths in lists for path in paths}

    def item(self, task):
        path = task.url.removeprefix(SITE)
        if target := self.redirects.get(path):
            page = Page(task.url, Outcome.MOVED, 301, SITE + target)
            return PageItem(task, page, links=[SITE + target])
        keys = [*self.template, *([path] if path in self.videos else [])]
        page = Page(task.url, Outcome.OK, 200, videos=[PageVideo([key], []) for key in keys])
        links = [SITE + each for each in dict.fromkeys(self.links.get(path, ()))]
        return PageItem(task, page, links=links)


def limited_run(site, pages, store=None, arrivals=None):
    """Give the paths visited, in order, and the estimate of the videos left.

    With `arrivals`, a `Random`, responses overtake each other.
    """
    store = store or Store.open(None)
    tasks = store.tasks
    store.runs.begin("job")
    tasks.queue_known_pages()
    store.sitemaps.clear()
    recorder = Recorder(store, "key", lambda page: False, lambda item, url: 0)
    rotation = Rotation(store)
    recorder.sitemap_observer = rotation.note_sitemap
    tasks.id_of(Kind.PAGE, f"{SITE}/")
    recorder.save(site.item(tasks.get(Kind.PAGE, f"{SITE}/", "key")))
    for number, paths in enumerate(site.sitemaps):
        tasks.add_sitemap(f"{SITE}/{number}.xml", declared=True)
        (task,) = tasks.lease(SITEMAPS, 1, "key")
        listed = [(SITE + path, None) for path in paths]
        item = SitemapItem(task, SitemapFile(task.url, 200, True), listed)
        item.video_pages = [SITE + path for path in paths if path in site.tagged]
        recorder.save(item)
    recorder.page_observers.append(rotation.note_page)
    tasks.choose_pages = rotation.choose
    visited, in_flight = ["/"], deque()
    while len(visited) < pages:
        while len(in_flight) < IN_FLIGHT and PAGES in tasks.waiting:
            in_flight.extend(tasks.lease(PAGES, 64, "key"))
        if not in_flight:
            break
        if arrivals:
            in_flight.rotate(-arrivals.randrange(4))
        task = in_flight.popleft()
        recorder.save(site.item(task))
        visited.append(task.url.removeprefix(SITE))
    tasks.reclaim()
    rotation.record_estimate()
    return visited, store.runs.coverage().estimated_videos_left
