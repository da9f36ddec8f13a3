"""Of the checks that a crawl's verdicts rest on, those that it makes."""

from collections.abc import Iterator

from crawler.fetch.checks import is_allowed
from crawler.net.session import Session
from pipelines.model.checks import CheckRequest
from pipelines.model.page import Page
from pipelines.model.tasks import Kind
from pipelines.selection import Judge
from pipelines.store import Store


class WantedChecks:
    def __init__(self, judge: Judge, session: Session) -> None:
        self._judge = judge
        self._session = session
        self._frameless: set[str] = set()
        self.are_off = session.options.no_check and session.options.no_external

    def of(self, page: Page) -> Iterator[CheckRequest]:
        """Frames cost the most, so they wait until it is known which videos are listed."""
        for want in () if self.are_off else self._judge.wants(page):
            if not is_allowed(want.kind, want.url, self._session):
                continue
            if want.kind is Kind.FRAME:
                self._frameless.add(page.url)
            else:
                yield want

    def queue_listed(self, store: Store) -> None:
        """An audit also checks the URLs that only the site's sitemaps give."""
        from exporters.audit.listings import listed_videos

        session = self._session
        for file in () if self.are_off else store.sitemaps.all():
            for loc, video in listed_videos(file) if file.body else ():
                page = store.pages.get(session.scope.page(loc) or loc)
                for want in self._judge.listing_wants(page, video) if page and page.videos else ():
                    if is_allowed(want.kind, want.url, session):
                        store.checks.want(want)

    @property
    def frameless(self) -> list[str]:
        """The pages that have wanted a frame."""
        return sorted(self._frameless)

    def queue_frames(self, store: Store) -> None:
        for want in self._judge.frame_wants(store.pages.at(self.frameless)):
            store.frames.want(want)
