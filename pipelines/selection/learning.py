"""Learn a site from all of its stored pages: its template, and where each video belongs."""

from collections.abc import Iterator

from pipelines.model.fault import Objection
from pipelines.model.page import Page
from pipelines.model.sighting import PageVideo
from pipelines.selection.canonicals import Canonical
from pipelines.selection.check_results import CheckResults, Policy
from pipelines.selection.linked_pages import LinkedPages, page_objections
from pipelines.selection.roles import WatchLayouts
from pipelines.selection.site_wide import select
from pipelines.selection.teasers import with_teasers_checked, withheld_objection
from pipelines.selection.template import Template, uses_of
from pipelines.selection.topic import Topic, in_content, is_home_page
from pipelines.store import Store
from pipelines.store.template_index import TemplateIndex
from pipelines.store.video_index import VideoIndex

# This many pages without video are enough to show what a site repeats.
_TEMPLATE_SAMPLE = 300


class SiteModel:
    """What was learned. It lives in temporary tables, so memory does not grow with the site."""

    def __init__(self, store: Store, policy: Policy) -> None:
        self._store = store
        self._policy = policy
        self._videos = VideoIndex(store.db)
        self._phrases = TemplateIndex(store.db)
        self.template = Template(self._phrases.spread_of)
        self.matched_selectors: set[str] = set()
        self.watch_layouts = WatchLayouts(self._videos.pages_under)

    @property
    def is_learned(self) -> bool:
        return self._videos.is_built

    @property
    def is_current(self) -> bool:
        """Whether the store is as it was when the site was learned."""
        return self._videos.is_current

    def learn(self) -> None:
        pages, site = self._store.pages, self._policy.site
        checks = CheckResults(self._store, self._policy)
        linked = LinkedPages(self._store, checks)

        def topic_at(url: str) -> Topic | None:
            page = pages.get(url)
            return Topic(with_teasers_checked(page, linked), self.template, site) if page else None

        home = linked.behind_link(site).page
        self.template.translated_homes = frozenset(home.facts.translations if home else ())
        with self._videos.building():
            self._phrases.clear()
            self.watch_layouts = WatchLayouts(self._videos.pages_under)
            self._videos.add(self._read_video_pages(checks, linked))
            self.watch_layouts.settle()
            sample = list(self._phrases.sample())
            for page in pages.at(url for _, url in sample[:_TEMPLATE_SAMPLE]):
                if not page.videos and self._policy.reads(page):
                    self._count_uses(page)
            self._phrases.count()
            links = ((url, pages.links_of(id_)) for id_, url in sample)
            select(self._videos, topic_at, linked, checks, links)

    def losses(self, page: Page) -> dict[int, Objection]:
        """Why videos of this page are not listed on it, by their position."""
        return self._videos.losses(page.url)

    def unlisted(self, page: Page) -> list[int]:
        """The positions of the videos that no page lists, where this page is to report that."""
        return self._videos.unlisted(page.url)

    def has_own(self, seen: PageVideo) -> bool:
        """Whether some page has this video as its own."""
        return any(map(self._videos.has, seen.keys))

    def _read_video_pages(
        self, checks: CheckResults, linked: LinkedPages
    ) -> Iterator[tuple[str, int, list[str]]]:
        """Count what each page shows, and yield the videos that it could list."""
        for stored in filter(self._policy.reads, self._store.pages.with_videos()):
            page = with_teasers_checked(stored, linked)
            self._count_uses(page)
            self.watch_layouts.add(page)
            self.matched_selectors.update(page.facts.selectors)
            if any(page_objections(page, checks)):
                continue
            canonical = Canonical(page, linked)
            for position, seen in enumerate(page.videos):
                is_own = seen.keys and not seen.ignored and not canonical.objection(seen)
                if is_own and not withheld_objection(page, seen, linked):
                    yield page.url, position, seen.keys

    def _count_uses(self, page: Page) -> None:
        videos = [seen for seen in page.videos if seen.keys and in_content(seen)]
        self._phrases.add(
            uses_of(page, videos, is_home_page(page, self._policy.site, self.template))
        )
