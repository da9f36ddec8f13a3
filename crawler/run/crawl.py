"""A run over a whole site: land on its start page, go through the stages, and conclude."""

import asyncio
import time
from collections.abc import AsyncIterator

from crawler.cluster import dispatcher_for
from crawler.net.client import Client
from crawler.net.messages import Fetch
from crawler.net.session import Session
from crawler.run.begin import begin_run
from crawler.run.frontier import Frontier
from crawler.run.gate import Gate
from crawler.run.job import Job
from crawler.run.outage import OutageWatch, SiteDown
from crawler.run.progress import Progress
from crawler.run.stages import Stages
from crawler.run.start_page import StartPage, StartPageFinder, is_on_private_address
from crawler.run.traps import Traps
from crawler.run.wanted_checks import WantedChecks
from crawler.run.work import Work
from crawler.visitor import Visitor
from exporters.publish.export import CrawlExport
from exporters.publish.plan import MAX_LOST_SHARE
from pipelines.errors import RunError
from pipelines.model.checks import Check
from pipelines.model.items import Batch, CrawlItem, PageItem
from pipelines.model.tasks import Kind
from pipelines.selection import Judge
from pipelines.store.recorder import Recorder


class Crawl(Work):
    def __init__(self, job: Job, session: Session) -> None:
        super().__init__(session)
        self.progress = Progress()
        self._job = job
        self._store = job.store
        self._options = job.options
        self._began = time.monotonic()
        self._traps = Traps(job.store.recall("traps", set[str]) or set(), job.store.tasks.knows)
        self._dispatcher = dispatcher_for(session)

    async def batches(self, fetch: Fetch) -> AsyncIterator[Batch]:
        job, session, store = self._job, self.session, self._store
        visitor = Visitor(Client(fetch, session), session, keep_sitemaps=job.command == "audit")
        self.resources.push_async_callback(visitor.close)
        start_page = await self._land(visitor)
        if self._dispatcher:
            await self.resources.enter_async_context(self._dispatcher.connected(visitor))
        robots = session.scope.publicise(await visitor.checker.robots(start_page.url), Check)
        start = begin_run(job, session, start_page, robots)
        judge = job.judging.judge(store, session.scope.site)
        checks = WantedChecks(judge, session)
        self.recorder = Recorder(store, session.extraction_key, checks.of, self._traps.depth_of)
        frontier = Frontier(
            store, session.extraction_key, self._gate(visitor, start_page).perform, self._width
        )
        stages = Stages(store, session, frontier, self.recorder, checks, self.progress, self._began)
        if start:
            self.progress.visited += 1
            yield Batch([start])
        try:
            async for batch in stages.batches():
                yield batch
                self._learn(batch.results)
        except SiteDown:
            self._give_up()
            raise
        self._conclude(start_page, judge)

    async def _land(self, visitor: Visitor) -> StartPage:
        session = self.session
        url = session.target.url or session.scope.site
        if session.target.url or not self._options.no_external:
            session.private |= await is_on_private_address(url)
        if session.folder:
            return StartPage(url, None)
        finder = StartPageFinder(
            visitor,
            session,
            lambda page: self._store.tasks.get(Kind.PAGE, page, session.extraction_key),
        )
        try:
            async with asyncio.timeout(self._options.max_time):
                return await finder.land_on_canonical_origin(url)
        except TimeoutError:
            raise RunError(f"{url} did not answer within --max-time. Allow more time.") from None

    def _gate(self, visitor: Visitor, start_page: StartPage) -> Gate:
        return Gate(
            self._job,
            self.session.scope,
            (self._dispatcher or visitor).visit,
            visitor.checker,
            self._traps,
            OutageWatch(visitor.client, start_page, self.progress),
            pages_asked=1 if start_page.result else 0,
        )

    def _width(self) -> int:
        # Twice the pace's window, so that the next request is ready when one ends.
        return self._dispatcher.width() if self._dispatcher else 2 * self._options.concurrency

    def _learn(self, results: list[CrawlItem]) -> None:
        for result in results:
            self.progress.note(result)
            if isinstance(result, PageItem):
                self._traps.observe(result)

    def _give_up(self) -> None:
        """The next run starts afresh instead of resuming this one."""
        self._store.runs.end()
        self._store.commit()

    def _conclude(self, start_page: StartPage, judge: Judge) -> None:
        job, store, session = self._job, self._store, self.session
        self.progress.stage = "Writing"
        if not session.folder and not start_page.result and not store.runs.coverage().visited:
            self._give_up()
            raise RunError(
                f"The robots.txt of {session.scope.host} closes the site to vidmap. Nothing was "
                "replaced.\nAllow vidmap there or, for a staging site, pass --staging."
            )
        store.sitemaps.forget_unnamed()
        tried, emptied = store.runs.known_tried()
        # After a night on which many pages lost their videos, their links prove nothing either.
        if store.runs.current > 1 and emptied <= tried * MAX_LOST_SHARE:
            store.pages.prune(session.start_page or "")
        store.remember("traps", self._traps.closed)
        if job.command == "crawl":
            if not (self._options.no_check or self._options.no_external):
                store.checks.prune()
            plan = job.plan(session.scope.site)
            self.export = CrawlExport(store, judge, plan, job.judging.ignores, self.interrupted)
        store.commit()
