"""One page by itself, from a URL or a saved file, with its checks. Nothing is saved."""

from collections.abc import AsyncIterator
from pathlib import Path

from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import Target, web_address
from crawler.fetch.checks import is_allowed
from crawler.fetch.pages import read_page
from crawler.net.client import Client
from crawler.net.messages import MAX_PAGE_BYTES, Fetch, FetchResult
from crawler.net.session import NOWHERE, Session
from crawler.run.frontier import Frontier
from crawler.run.job import Judging
from crawler.run.work import Work
from crawler.visitor import Visitor
from pipelines.checks.robots import robots_url
from pipelines.dedupe import merge_sightings
from pipelines.errors import RunError, UsageError
from pipelines.model.checks import CheckRequest, Reply
from pipelines.model.items import Batch, PageItem
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import Kind, Task
from pipelines.model.verdicts import JudgedPage
from pipelines.normalise import normalise_sightings
from pipelines.store import Store
from pipelines.store.recorder import Recorder


def inspect_page(target: Target, saved_from: str | None, options: Options) -> JudgedPage:
    url = target.url or _address_of(saved_from)
    inspection = _Inspection(Session(options, target, Scope(url, options.public_url)), url)
    if target.path:
        inspection.read_file(target.path, url_is_known=bool(saved_from))
    if target.url or options.render != "never" or inspection.queue_checks():
        from crawler.run import reactor

        reactor.run(inspection)
    return inspection.judged()


class _Inspection(Work):
    def __init__(self, session: Session, url: str) -> None:
        super().__init__(session)
        self._url = url
        self._judging = Judging(session.options)
        self._store = Store.open(None)
        self._store.runs.begin("inspect")
        self.recorder = Recorder(self._store, "", self._wants, lambda result, url: 0)

    def read_file(self, path: Path, url_is_known: bool) -> None:
        if not path.is_file():
            raise UsageError(f"{path} is a folder. Name one of its pages, or use `vidmap audit`.")
        if path.stat().st_size > MAX_PAGE_BYTES:
            raise RunError(f"{path} is over the limit of {MAX_PAGE_BYTES // 2**20} MB for a page.")
        result = self._read(path.read_bytes())
        if not url_is_known and result.canonical_as_written:
            self._url = result.canonical_as_written
            self.session.scope = Scope(self._url, self.session.options.public_url)
            result = self._read(path.read_bytes())
        self._keep(result)

    def queue_checks(self) -> bool:
        return self.recorder.queue_checks(self._page)

    def judged(self) -> JudgedPage:
        return self._judge.page(self._page)

    async def batches(self, fetch: Fetch) -> AsyncIterator[Batch]:
        from crawler.run.start_page import StartPageFinder, is_on_private_address

        session = self.session
        visitor = Visitor(Client(fetch, session), session)
        self.resources.push_async_callback(visitor.close)
        session.private |= await is_on_private_address(self._url)
        if session.target.url:
            # A page that robots.txt closes is fetched all the same: that may be the very answer.
            start_page = await StartPageFinder(
                visitor, session, lambda url: None, obeys_robots=False
            ).land(self._url)
            result = start_page.result
            if not result or not result.page or result.page.outcome is Outcome.NOT_A_PAGE:
                raise RunError(
                    f"{start_page.url} is not an HTML page. For a sitemap, use `validate`."
                )
            self._keep(result)
            robots = await visitor.checker.robots(start_page.url)
            self._store.checks.put(Kind.ROBOTS, robots_url(self._page.url), robots)
        elif session.options.render != "never":
            result = await visitor.visit_page(*self._saved)
            self._keep(result)
        frontier = Frontier(self._store, "", visitor.visit, lambda: session.options.concurrency)
        while self.queue_checks():
            async for batch in frontier.work(None):
                yield batch

    def _read(self, body: bytes) -> PageItem:
        task = Task(0, Kind.PAGE, self.session.scope.page(self._url) or self._url)
        self._saved = task, FetchResult(Reply(self._url, 200, {}, body))
        return read_page(*self._saved, self.session)

    def _keep(self, result: PageItem) -> None:
        normalise_sightings([result])
        merge_sightings([result], self.session.providers)
        self._page = result.page or Page(result.task.url)
        self._judge = self._judging.judge(self._store, self.session.scope.site)

    def _wants(self, page: Page) -> list[CheckRequest]:
        return [
            want
            for want in self._judge.wants(page)
            if is_allowed(want.kind, want.url, self.session) and not want.url.startswith(NOWHERE)
        ]


def _address_of(saved_from: str | None) -> str:
    if not (url := web_address(saved_from or NOWHERE)):
        raise UsageError(f"--url {saved_from!r} is not an http(s) address.")
    return url
