"""One page by itself, from a URL or a saved file, with its checks. Nothing is saved."""

from collections.abc import AsyncIterator
from pathlib import Path

from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import Target, web_address
from crawler.fetch.checker import is_allowed
from crawler.fetch.page_responses import read_page
from crawler.net.messages import FetchResult
from crawler.net.session import NOWHERE, Session
from crawler.run.frontier import Frontier
from crawler.run.job import Job
from crawler.run.judging import Judging
from crawler.run.saved_page import SavedPage, read_saved_page
from crawler.visitor import Visitor
from pipelines.checks.robots import robots_url
from pipelines.dedupe import dedupe_page
from pipelines.errors import RunError, UsageError
from pipelines.model.answers import CheckRequest
from pipelines.model.crawl_items import CrawlItem, PageItem
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import Kind, Task
from pipelines.model.verdicts import JudgedPage
from pipelines.normalise import normalise_page
from pipelines.store import Store
from pipelines.store.recorder import Recorder
from pipelines.urls import host_of


class Inspection:
    """Read a page with `read_file` or `read_html`, or let `PageSpider` fetch and check it."""

    def __init__(self, target: Target, saved_from: str | None, options: Options) -> None:
        self._url = target.url or _url_of(saved_from)
        self._url_is_known = bool(target.url or saved_from)
        self.session = Session(options, target, Scope(self._url, options.public_url))
        self.saved_page = SavedPage(b"")
        self._judging = Judging(options)
        self._store = Store.open(None)
        self._store.runs.begin("inspect")
        self.recorder = Recorder(self._store, "", lambda page: False, lambda result, url: 0)

    def close(self) -> None:
        self._store.close()

    def read_file(self, path: Path) -> None:
        self.saved_page = saved = read_saved_page(path)
        if saved.url and not self._url_is_known:
            self._move_to(saved.url)
        self.read_html(saved.html, saved.content_type)

    def read_html(self, html: bytes, content_type: str) -> None:
        result = self._read(html, content_type)
        if result.canonical_as_written and not self._url_is_known:
            self._move_to(result.canonical_as_written)
            result = self._read(html, content_type)
        self._keep(result)

    def needs_requests(self) -> bool:
        session = self.session
        return bool(session.target.url) or session.options.render != "never" or self._queue_checks()

    def judged(self, job: Job | None = None) -> JudgedPage:
        """Judge the page by itself or, given the site's last crawl, as that crawl would."""
        if job and job.store.site and host_of(job.store.site) == host_of(self._page.url):
            judge = job.judge()
            judged = judge.inspected(self._page, self._store)
        else:
            judge, judged = self._judge, self._judge.page(self._page)
        self.unmatched_settings = judge.unmatched_on(self._page)
        return judged

    async def visit_page(self, visitor: Visitor) -> None:
        """Fetch the page or, if it was read from a file, render it when that is asked for."""
        # Imported late, because it loads Twisted.
        from crawler.run.start_page import StartPageFinder

        session = self.session
        session.private |= await session.resolver.is_private_host(self._url)
        if session.target.url:
            # A page that robots.txt closes is fetched all the same, so that this can be reported.
            finder = StartPageFinder(visitor, session, lambda url: None, obeys_robots=False)
            start_page = await finder.land(self._url)
            result = start_page.result
            if not result or not result.page or result.page.outcome is Outcome.NOT_A_PAGE:
                raise RunError(
                    f"{start_page.url} is not an HTML page. For a sitemap, use `validate`."
                )
            self._keep(result)
            robots = await visitor.checker.robots(start_page.url)
            self._store.checks.put(Kind.ROBOTS, robots_url(self._page.url), robots)
        elif session.options.render != "never":
            self._keep(await visitor.visit_page(*self._saved))

    async def check(self, visitor: Visitor) -> AsyncIterator[list[CrawlItem]]:
        """Check the page's thumbnails, files and hosts. The caller saves each batch."""
        frontier = Frontier(self._store, "", visitor.visit, visitor.width)
        while self._queue_checks():
            async for items in frontier.work(None):
                yield items

    def _queue_checks(self) -> bool:
        return sum(map(self._store.checks.request, self._check_requests(self._page))) > 0

    def _move_to(self, url: str) -> None:
        self._url, self._url_is_known = url, True
        self.session.scope = Scope(url, self.session.options.public_url)

    def _read(self, body: bytes, content_type: str) -> PageItem:
        task = Task(0, Kind.PAGE, self.session.scope.page(self._url) or self._url)
        self._saved = task, FetchResult(self._url, 200, {"content-type": content_type}, body)
        return read_page(*self._saved, self.session)

    def _keep(self, result: PageItem) -> None:
        normalise_page(result)
        dedupe_page(result, self.session.providers)
        self._page = result.page or Page(result.task.url)
        self._judge = self._judging.judge(self._store, self.session.scope.site)

    def _check_requests(self, page: Page) -> list[CheckRequest]:
        return [
            request
            for request in self._judge.check_requests(page)
            if is_allowed(request.kind, request.url, self.session)
            and not request.url.startswith(NOWHERE)
        ]


def _url_of(saved_from: str | None) -> str:
    if not (url := web_address(saved_from or NOWHERE)):
        raise UsageError(f"The page's URL, {saved_from!r}, is not an http(s) URL.")
    return url
