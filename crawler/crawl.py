"""A run over a whole site: the start page, then sitemaps, then pages, with checks alongside."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from dataclasses import dataclass

from crawler.checks import is_allowed
from crawler.cluster import dispatcher_for
from crawler.frontier import Frontier
from crawler.job import Job
from crawler.landing import Lander, Landing, is_on_private_address
from crawler.net.answers import Ask, Fetch
from crawler.net.client import Client
from crawler.seeds import begin_run
from crawler.session import Session
from crawler.traps import Traps
from crawler.visitor import Visitor
from crawler.work import Work
from exporters.closing import CrawlExport
from pipelines.errors import RunError
from pipelines.observations import Fault, Page
from pipelines.recorder import Recorder
from pipelines.results import Batch, PageResult, Result, Skipped
from pipelines.robots import robots_url
from pipelines.tasks import PAGES, SITEMAPS, Kind, Task, Want
from pipelines.values.durations import DAY

# With --trust-lastmod, a page is still visited this often.
TRUSTED_FOR = 30 * DAY
_REVIVAL_DELAYS = (1, 2, 4)


@dataclass
class Progress:
    stage: str = "Starting"
    visited: int = 0
    pending: int = 0
    video_pages: int = 0
    checks: int = 0


class Crawl(Work):
    def __init__(self, job: Job, session: Session) -> None:
        super().__init__(session)
        self.progress = Progress()
        self._job = job
        self._store = job.store
        self._options = job.options
        self._began = time.monotonic()
        self._pages_asked = 0
        self._frameless: set[str] = set()
        self._traps = Traps(job.store.recall("traps", set[str]) or set(), job.store.tasks.knows)
        self._trap_examples: dict[str, str] = {}
        self._reviving = asyncio.Lock()
        self._dispatcher = dispatcher_for(session)

    async def batches(self, fetch: Fetch) -> AsyncIterator[Batch]:
        session, store = self.session, self._store
        self._visitor = Visitor(Client(fetch, session), session, self._job.command == "audit")
        self.held.push_async_callback(self._visitor.close)
        self._landing = await self._land()
        self._visit = (self._dispatcher or self._visitor).visit
        if self._dispatcher:
            await self.held.enter_async_context(self._dispatcher.connected(self._visitor))
        robots = await self._visitor.checker.robots(self._landing.url)
        start = begin_run(
            self._job, session, self._landing, session.scope.publicise(robots, type(robots))
        )
        self._judge = self._job.judging.judge(store, session.scope.site)
        self.recorder = Recorder(store, session.recipe, self._wants, self._traps.depth_of)
        self._frontier = Frontier(store, session.recipe, self._perform, self._width)
        if start:
            self._pages_asked += 1
            self.progress.visited += 1
            yield Batch([start])
        try:
            async for batch in self._stages():
                yield batch
                self._learn(batch.results)
        except SiteDown:
            store.runs.end()
            store.commit()
            raise
        self._conclude()

    async def _land(self) -> Landing:
        session = self.session
        url = session.target.url or session.scope.site
        if session.target.url or not self._options.no_external:
            session.private |= await is_on_private_address(url)
        if session.folder:
            return Landing(url, None)
        lander = Lander(
            self._visitor,
            session,
            lambda page: self._store.tasks.get(Kind.PAGE, page, session.recipe),
        )
        try:
            async with asyncio.timeout(self._options.max_time):
                return await lander.land_on_canonical_origin(url)
        except TimeoutError:
            raise RunError(f"{url} did not answer within --max-time. Allow more time.") from None

    async def _stages(self) -> AsyncIterator[Batch]:
        store, frontier = self._store, self._frontier
        # Sitemaps say which pages changed, so they are read before any page is chosen.
        self.progress.stage = "Reading sitemaps"
        async for batch in frontier.work(self._deadline(0.5), only=SITEMAPS):
            yield batch
        frontier.paused.update([SITEMAPS] if store.tasks.pending(SITEMAPS) else [])
        if self._options.trust_lastmod:
            since = store.runs.first_since(time.time() - TRUSTED_FOR)
            store.tasks.skip_unchanged(self.session.recipe, since)
        self.progress.stage, self.progress.pending = "Crawling", store.tasks.pending(PAGES)
        async for batch in frontier.work(self._deadline(0.95)):
            yield batch
        frontier.paused.add(PAGES)
        self.progress.stage = "Checking"
        store.tasks.reclaim()
        unsettled = self._queue_checks(store.pages.with_videos() if self._checks_at_all else ())
        async for batch in self._settle(unsettled):
            yield batch
        # Frames cost the most, so they wait until it is known which videos are listed.
        if frameless := sorted(self._frameless):
            self.progress.stage = "Taking frames"
            for want in self._judge.frame_wants(filter(None, map(store.pages.get, frameless))):
                store.frames.want(want)
            async for batch in self._settle(frameless):
                yield batch

    async def _settle(self, unsettled: list[str]) -> AsyncIterator[Batch]:
        """An answer can call for another check, as when a dead thumbnail gives way to the next."""
        while True:
            async for batch in self._frontier.work(deadline := self._deadline(1)):
                yield batch
            if not unsettled or (deadline and time.monotonic() > deadline):
                break
            unsettled = self._queue_checks(filter(None, map(self._store.pages.get, unsettled)))

    def _conclude(self) -> None:
        job, store, session = self._job, self._store, self.session
        self.progress.stage = "Writing"
        if not session.folder and not self._landing.result and not store.runs.coverage().visited:
            store.runs.end()
            store.commit()
            raise RunError(
                f"The robots.txt of {session.scope.host} closes the site to vidmap. Nothing was "
                "replaced.\nAllow vidmap there or, for a staging site, pass --staging."
            )
        store.sitemaps.forget_unnamed()
        if store.runs.current > 1:
            store.pages.prune(session.start_page or "")
        store.remember("traps", self._traps.closed)
        if job.command == "crawl":
            if not (self._options.no_check or self._options.no_external):
                store.checks.prune()
            plan = job.plan(session.scope.site)
            self.export = CrawlExport(
                store, self._judge, plan, job.judging.ignores, self.interrupted
            )
        store.commit()

    def _width(self) -> int:
        # Twice the pace's window, so that the next request is ready when one ends.
        return self._dispatcher.width() if self._dispatcher else 2 * self._options.concurrency

    async def _perform(self, task: Task) -> Result | None:
        if task.kind is Kind.FRAME and self._job.command != "crawl":
            return Skipped(task)
        if task.kind is not Kind.PAGE:
            return await self._visit(task)
        if self._job.judging.excluded(task.url):
            return Skipped(task)
        if trap := self._traps.refuses(task):
            example = self._trap_examples.setdefault(trap, task.url)
            if example == task.url:
                self._store.runs.report(example, Fault("crawl-trap", trap))
            return Skipped(task)
        if await self._visitor.checker.closed_to_us(self.session.scope.request_url(task.url)):
            return Skipped(task, Fault("robots-disallowed", task.url))
        if self._pages_asked == self._options.max_pages:
            self._frontier.paused.add(PAGES)
            return None
        self._pages_asked += 1
        await self._see_that_site_answers()
        result = await self._visit(task)
        await self._see_that_site_answers()
        return result

    async def _see_that_site_answers(self) -> None:
        """After many failures in a row, the start page tells a broken section from an outage."""
        client = self._visitor.client
        pace = client.pace(self.session.scope.host)
        if not pace.failing:
            return
        url = self._landing.url if self._landing.result else robots_url(self._landing.url)
        async with self._reviving:
            for delay in _REVIVAL_DELAYS:
                if not pace.failing:
                    return
                await asyncio.sleep(delay)
                answer = await client.once(Ask(url, html_only=True))
                if pace.out_of_patience:
                    break
            if pace.failing:
                raise SiteDown(
                    f"Outage: the site stopped answering ({answer.problem}) after "
                    f"{self.progress.visited:,} pages.\n"
                    "Nothing was replaced. Run again when the site answers."
                )

    def _learn(self, results: list[Result]) -> None:
        progress = self.progress
        for result in results:
            progress.pending -= result.task.kind is Kind.PAGE
            progress.checks += result.task.kind > Kind.ROBOTS
            if isinstance(result, PageResult):
                self._traps.observe(result)
                progress.visited += 1
                progress.pending += len(result.discovered)
                progress.video_pages += bool(
                    result.page.videos if result.page else result.task.has_videos
                )

    @property
    def _checks_at_all(self) -> bool:
        return not (self._options.no_check and self._options.no_external)

    def _wants(self, page: Page) -> Iterator[Want]:
        for want in self._judge.wants(page) if self._checks_at_all else ():
            if not is_allowed(want.kind, want.url, self.session):
                continue
            if want.kind is Kind.FRAME:
                self._frameless.add(page.url)
            else:
                yield want

    def _queue_checks(self, pages: Iterable[Page]) -> list[str]:
        """Gives the pages that await answers."""
        return [page.url for page in pages if self.recorder.queue_checks(page)]

    def _deadline(self, share: float) -> float | None:
        """When a stage must end that may use this share of `--max-time`."""
        limit = self._options.max_time
        return self._began + limit * share if limit else None


class SiteDown(RunError):
    pass
