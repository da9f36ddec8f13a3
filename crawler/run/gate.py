"""Decide whether a leased task is carried out, by exclusions, traps, robots.txt and limits."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from crawler.config.scope import Scope
from crawler.fetch.checks import Checker
from crawler.run.job import Job
from crawler.run.outage import OutageWatch
from crawler.run.traps import Traps
from pipelines.model.fault import Fault
from pipelines.model.items import CrawlItem, SkippedItem
from pipelines.model.tasks import Kind, Task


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
            return SkippedItem(task, Fault("robots-disallowed", task.url))
        if self.pages_asked == job.options.max_pages:
            return None
        self.pages_asked += 1
        await self.watch.see_that_site_answers()
        result = await self.visit(task)
        await self.watch.see_that_site_answers()
        return result
