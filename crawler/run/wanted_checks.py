"""Choose which thumbnails, files and oEmbed answers to check, and queue those checks."""

from crawler.fetch.checker import is_allowed
from crawler.net.session import Session
from exporters.publish.steady import SteadyUrls
from pipelines.model.answers import CheckRequest
from pipelines.model.page import Page
from pipelines.model.tasks import Kind
from pipelines.selection import Judge
from pipelines.store import Store


class WantedChecks:
    def __init__(
        self, store: Store, judge: Judge, session: Session, steady: SteadyUrls | None
    ) -> None:
        self._steady = steady
        self._store = store
        self._judge = judge
        self._session = session
        self._frameless: set[str] = set()
        options = session.options
        self._are_off = options.no_check and options.no_external and not options.watch_pages

    def queue_for(self, page: Page) -> bool:
        """Queue a page's checks. Return whether any awaits an answer."""
        return not self._are_off and self._queue(page)

    def queue_all(self) -> list[str]:
        """Queue the checks of every stored page. Return the pages that await answers."""
        # With checks off, the only work is to save earlier results from being pruned.
        if self._are_off and not self._store.checks.has_results():
            return []
        self._queue_listed()
        return [page.url for page in self._store.pages.with_videos() if self._queue(page)]

    def queue_frames(self) -> list[str]:
        """Queue the frames that listed videos need. Return the pages that wanted one."""
        urls = sorted(self._frameless)
        for request in self._judge.frame_requests(self._store.pages.at(urls)) if urls else ():
            self._store.frames.request(request)
        return urls

    def _queue(self, page: Page) -> bool:
        awaited = False
        for request in self._judge.check_requests(page):
            if request.kind is Kind.FRAME and self._is_allowed(request):
                # Frames cost the most, so they wait until it is known which videos are listed.
                self._frameless.add(page.url)
            else:
                awaited |= self._request(request)
        for request in self._steady.check_requests(page) if self._steady else ():
            if self._is_allowed(request):
                awaited |= self._store.checks.recheck(request)
        return awaited

    def _queue_listed(self) -> None:
        """Queue the URLs that only the site's sitemaps give. Only an audit keeps those files."""
        # Imported here to keep the audit's modules off a crawl's start-up.
        from exporters.audit.own_sitemaps import video_entries

        for file in self._store.sitemaps.all():
            for entry in video_entries(self._store, file):
                page = self._store.pages.get(self._session.scope.page(entry.loc) or entry.loc)
                for request in (
                    self._judge.listing_requests(page, entry.videos) if page and page.videos else ()
                ):
                    self._request(request)

    def _request(self, request: CheckRequest) -> bool:
        if self._is_allowed(request):
            return self._store.checks.request(request)
        self._store.checks.keep(request)
        return False

    def _is_allowed(self, request: CheckRequest) -> bool:
        return not self._are_off and is_allowed(request.kind, request.url, self._session)
