"""One run over a whole site: how it begins, what it keeps track of, and how it ends."""

import asyncio
import time
from threading import Event

from crawler.net.session import Session
from crawler.run.begin import begin_run
from crawler.run.frontier import Frontier
from crawler.run.gate import Gate, OutageWatch
from crawler.run.job import Job
from crawler.run.progress import Progress
from crawler.run.stages import Stages
from crawler.run.start_page import StartPage, StartPageFinder
from crawler.run.traps import Traps
from crawler.run.wanted_checks import WantedChecks
from crawler.schedule.pruning import prune
from crawler.visitor import Visitor
from exporters.publish.export import CrawlExport, Export
from exporters.publish.steady import SteadyUrls
from pipelines.errors import RunError
from pipelines.model.answers import Check
from pipelines.model.crawl_items import CrawlItem, PageItem
from pipelines.model.tasks import PAGES, Kind, Task
from pipelines.selection import Judge
from pipelines.store.recorder import Recorder


class Crawl:
    """The spider calls `find_start_page`, `begin`, each of `stages`, and `conclude`."""

    # Set by `begin`.
    judge: Judge
    recorder: Recorder
    stages: Stages

    def __init__(self, job: Job, session: Session) -> None:
        self.session = session
        self.is_audit = job.command == "audit"
        self.progress = Progress()
        # Set from the caller's thread on Ctrl-C, while publishing holds up the reactor's.
        self.interrupted = Event()
        # Set by `conclude`. An audit has none.
        self.export: Export | None = None
        self._job = job
        self._store = job.store
        self._options = job.options
        self._began = time.monotonic()
        self._traps = Traps(job.store.recall("traps", set[str]) or set(), job.store.tasks.knows)

    async def find_start_page(self, visitor: Visitor) -> StartPage:
        """Follow the start URL's redirects, which tell where the site lives."""
        session = self.session
        url = session.target.url or session.scope.site
        if session.target.url or not self._options.no_external:
            session.private |= await session.resolver.is_private_host(url)
        if session.folder:
            return StartPage(url, None)

        def known_task(page: str) -> Task | None:
            # `begin_run` needs the links of a start page with a query, even if it is unchanged.
            return (
                None
                if "?" in url
                else self._store.tasks.get(Kind.PAGE, page, session.extraction_key)
            )

        finder = StartPageFinder(visitor, session, known_task)
        try:
            async with asyncio.timeout(self._options.max_time):
                return await finder.land_on_canonical_origin(url)
        except TimeoutError:
            raise RunError(f"{url} did not answer within --max-time. Allow more time.") from None

    async def begin(self, visitor: Visitor, start_page: StartPage) -> list[CrawlItem]:
        """Begin a run, or resume an unfinished one. Returns the start page's item, if any."""
        job, session, store = self._job, self.session, self._store
        robots = session.scope.publicise(await visitor.checker.robots(start_page.url), Check)
        start = await begin_run(job, session, visitor, start_page, robots)
        self.judge, destination = job.judge(), job.destination
        steady = (
            SteadyUrls(destination.baseline.listings, store, time.time()) if destination else None
        )
        checks = WantedChecks(store, self.judge, session, steady)
        self.recorder = Recorder(
            store,
            session.extraction_key,
            checks.queue_for,
            self._traps.depth_of,
            follow_links=not session.folder,
            start_url=session.start_page,
        )
        gate = Gate(
            job,
            session.scope,
            visitor.visit,
            visitor.checker,
            self._traps,
            OutageWatch(visitor.client, start_page, self.progress),
            pages_asked=1 if start_page.result else 0,
        )
        self._frontier = Frontier(store, session.extraction_key, gate.perform, visitor.width)
        self.stages = Stages(
            store, session, self._frontier, self.recorder, checks, self.progress, self._began
        )
        await visitor.reader.allow_workers(lambda: self.progress.pending)
        return [start] if start else []

    def learn_from(self, saved: list[CrawlItem]) -> None:
        for item in saved:
            self.progress.note(item)
            if isinstance(item, PageItem):
                self._traps.observe(item)

    def stop_fetching_pages(self) -> None:
        self._frontier.paused.add(PAGES)

    def give_up(self) -> None:
        """End the run, so that the next one starts afresh instead of resuming it."""
        self._store.runs.end()
        self._store.commit()

    def conclude(self, start_page: StartPage) -> Export | None:
        """Tidy the state, and return what is to be published."""
        job, store, session = self._job, self._store, self.session
        self.progress.stage = "Writing"
        if not session.folder and not start_page.result and not store.runs.coverage().visited:
            self.give_up()
            raise RunError(
                f"The robots.txt of {session.scope.host} closes the site to vidmap. Nothing was "
                "replaced.\nAllow vidmap there or, for a staging site, pass --staging."
            )
        earlier = job.destination and job.destination.record.setup
        prune(
            store,
            self.judge,
            session,
            is_new_store=bool(earlier and earlier.store != job.setup.store),
        )
        store.remember("traps", self._traps.closed)
        if job.destination:
            ignores = job.judging.ignores
            self.export = CrawlExport(store, self.judge, job.destination, ignores, self.interrupted)
        store.commit()
        return self.export

    async def measure_players(self, visitor: Visitor) -> None:
        """In an audit with `--render`, see where the players stand on a phone."""
        if self.is_audit and visitor.renderer:
            from crawler.render.survey import survey

            self.progress.stage = "Measuring players"
            deadline = (limit := self._options.max_time) and self._began + limit
            pages, tabs = self.judge.pages(), visitor.renderer.tabs
            self.judge.measurements = await survey(pages, tabs, self.session, deadline)
