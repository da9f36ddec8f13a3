"""Decide whether a leased task is carried out: by exclusions, traps, robots.txt and limits."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from crawler.config.scope import Scope
from crawler.fetch.checker import Checker
from crawler.net.client import Client
from crawler.net.messages import FetchRequest
from crawler.run.job import Job
from crawler.run.progress import Progress
from crawler.run.start_page import StartPage
from crawler.run.traps import Traps
from pipelines.checks.robots import robots_url
from pipelines.errors import RunError
from pipelines.model.crawl_items import CrawlItem, SkippedItem
from pipelines.model.fault import Fault
from pipelines.model.tasks import Kind, Task
from pipelines.urls import host_of
from pipelines.urls.sections import section_of

_REVIVAL_DELAYS = (1, 2, 4)


class SiteDown(RunError):
    pass


class OutageWatch:
    def __init__(self, client: Client, start_page: StartPage, progress: Progress) -> None:
        self._client = client
        self._url = start_page.url if start_page.result else robots_url(start_page.url)
        self._throttle = client.throttle(host_of(start_page.url))
        self._progress = progress
        self._reviving = asyncio.Lock()

    async def see_that_site_answers(self) -> None:
        throttle = self._throttle
        if not throttle.failing:
            return
        async with self._reviving:
            for delay in _REVIVAL_DELAYS:
                if not throttle.failing:
                    return
                await asyncio.sleep(delay)
                answer = await self._client.once(FetchRequest(self._url, html_only=True))
                if throttle.out_of_patience:
                    break
            if throttle.failing:
                raise SiteDown(
                    f"Outage: the site stopped answering ({answer.problem}) after "
                    f"{self._progress.visited:,} pages.\n"
                    "Nothing was replaced. Run again when the site answers."
                )


@dataclass
class Gate:
    job: Job
    scope: Scope
    visit: Callable[[Task], Awaitable[CrawlItem]]
    checker: Checker
    traps: Traps
    watch: OutageWatch
    pages_asked: int
    _reported_traps: set[str] = field(default_factory=set)

    async def perform(self, task: Task) -> CrawlItem | None:
        """Return the task's item, or None for a page that `--max-pages` leaves to a later run."""
        job = self.job
        if task.kind is Kind.FRAME and job.command != "crawl":
            return SkippedItem(task)
        if task.kind is not Kind.PAGE:
            return await self.visit(task)
        if job.judging.excluded(task.url):
            return SkippedItem(task)
        if trap := self.traps.refuses(task):
            if trap not in self._reported_traps:
                self._reported_traps.add(trap)
                job.store.runs.report(task.url, Fault("crawl-trap", trap))
            return SkippedItem(task)
        if await self.checker.closed_to_us(self.scope.request_url(task.url)):
            if job.command == "audit" and not (task.has_videos or task.named):
                section = Fault("robots-disallowed", section_of(task.url))
                job.store.runs.report(self.scope.site, section)
            return SkippedItem(task, Fault("robots-disallowed", task.url))
        if self.pages_asked == job.options.max_pages:
            return None
        self.pages_asked += 1
        await self.watch.see_that_site_answers()
        result = await self.visit(task)
        await self.watch.see_that_site_answers()
        return result
