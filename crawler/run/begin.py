"""Begin a run, or resume one."""

import hashlib
import time

from crawler.net.session import Session
from crawler.run.job import Job
from crawler.run.live_sitemap import read_live_sitemap
from crawler.run.ownership import claim_for, refuse_new_host
from crawler.run.seeds import queue_work
from crawler.run.start_page import StartPage
from crawler.visitor import Visitor
from exporters.publish.output import Output
from pipelines.checks.robots import robots_url
from pipelines.model.checks import Check
from pipelines.model.destination import VERSION_1
from pipelines.model.items import PageItem
from pipelines.model.page import Outcome
from pipelines.model.tasks import Kind
from pipelines.store.stand_ins import StandIns
from pipelines.urls import bare_host


async def begin_run(
    job: Job, session: Session, visitor: Visitor, start_page: StartPage, robots: Check
) -> PageItem | None:
    """Fill the queue. Returns the start page's item, tied to its task."""
    store, output, site = job.store, job.output, session.scope.site
    _claim_state(job, session, start_page)
    if output and output.needs_live_sitemap(plan := job.plan(site)):
        output.note_live_sitemap(await read_live_sitemap(visitor, session, plan))
    with store.db:
        name = _name_of(job, session)
        # A folder is read quickly, and may have been rebuilt since.
        if session.folder or not store.runs.resumable(name):
            follows_on = output and StandIns(store).last_run_published_to(output.destination)
            store.runs.begin(name)
            if output and not follows_on:
                _lend_entries(job, output, session)
            queue_work(job, session, robots)
        store.checks.put(Kind.ROBOTS, robots_url(site), robots)
        store.tasks.reclaim()
        return start_page.result and _tied(start_page.result, job, session)


def _claim_state(job: Job, session: Session, start_page: StartPage) -> None:
    """Record that the state now serves this site, view and destination."""
    state, store, site = job.state, job.store, session.scope.site
    is_published = any(each.history for each in state.destinations.all())
    if job.named_site and (start_page.by_detour or is_published) and not job.options.force:
        refuse_new_host(state.main, job.named_site, start_page.url, start_page.by_detour)
    with state.main.db, store.db:
        claim_for(state.main, session.scope, job.named_site)
        has_moved = bare_host(store.site or site) != bare_host(site) and not job.options.public_url
        if has_moved and job.output and not store.runs.is_published():
            # The pages of the last run may be those of a parked domain.
            store.forget_pages()
        store.move_to(site)
        state.assign(store, job.setup.view)
        if not job.output:
            state.note_audit(job.setup)
            return
        destination = job.output.destination
        destination.source, destination.crawled_at = None, time.time()
        job.output.note_attempt()
        if job.inherits_version_1:
            state.destinations.forget(VERSION_1)


def _name_of(job: Job, session: Session) -> str:
    """Only a run of the same name resumes an unfinished one."""
    options = job.options
    asked = (
        job.output.destination.id if job.output else job.command,
        session.scope.site,
        session.extraction_key,
        options.include,
        options.exclude,
        options.sitemap,
    )
    return hashlib.sha256(repr(asked).encode()).hexdigest()[:16]


def _lend_entries(job: Job, output: Output, session: Session) -> None:
    """Let the published entries stand in for the pages that this run may not reach."""
    is_limited = job.options.max_pages or job.options.max_time
    if session.folder and not is_limited:
        StandIns(job.store).withdraw(output.destination)
        return
    plan = job.plan(session.scope.site)
    output.lend_entries(plan, job.store, session.providers, not job.options.no_external)


def _tied(item: PageItem, job: Job, session: Session) -> PageItem:
    tasks, url = job.store.tasks, item.task.url
    tasks.id_of(Kind.PAGE, url)
    item.task = tasks.get(Kind.PAGE, url, session.extraction_key) or item.task
    # A start page that is unchanged or has failed is not saved, but its feeds may have news.
    if (not item.page or item.page.last_error) and (known := job.store.pages.get(url)):
        for feed in known.facts.feeds:
            tasks.add_sitemap(feed, declared=False)
    if item.page and item.page.outcome is Outcome.NOT_A_PAGE:
        # The user may have named a sitemap or a feed.
        tasks.add_sitemap(url, declared=False)
        item.links.append(session.scope.site)
    return item
