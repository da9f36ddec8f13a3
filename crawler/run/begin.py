"""Beginning a run, or resuming one."""

import hashlib

from crawler.net.session import Session
from crawler.run.job import Job
from crawler.run.ownership import claim_for, refuse_detour
from crawler.run.seeds import queue_work
from crawler.run.start_page import StartPage
from exporters.publish.frames import recover_frames
from exporters.publish.publisher import published_entries
from pipelines.checks.robots import robots_url
from pipelines.model.checks import Check
from pipelines.model.items import PageItem
from pipelines.model.page import Outcome
from pipelines.model.tasks import Kind
from pipelines.store.stand_ins import adopt


def begin_run(job: Job, session: Session, start_page: StartPage, robots: Check) -> PageItem | None:
    """Gives the start page's result, tied to its task."""
    store, site = job.store, session.scope.site
    options = job.options
    asked = (
        job.command,
        site,
        session.extraction_key,
        options.include,
        options.exclude,
        options.sitemap,
    )
    name = hashlib.sha256(repr(asked).encode()).hexdigest()[:16]
    if job.named_site and start_page.by_detour and not options.force:
        refuse_detour(store, job.named_site, start_page.url)
    with store.db:
        claim_for(store, session.scope, job.named_site)
        job.remember_settings(session.extraction_key)
        # A folder is read quickly, and may have been rebuilt since.
        if session.folder or not store.runs.resumable(name):
            store.runs.begin(name)
            _adopt_published(job, session)
            queue_work(job, session, robots)
        store.checks.put(Kind.ROBOTS, robots_url(site), robots)
        store.tasks.reclaim()
        return start_page.result and _tied(start_page.result, job, session)


def _adopt_published(job: Job, session: Session) -> None:
    """Let the published entries stand in for pages that this run may not reach."""
    store, site = job.store, session.scope.site
    limited = job.options.max_pages or job.options.max_time
    if job.command == "crawl" and (limited if session.folder else not store.runs.last_published()):
        entries = recover_frames(published_entries(job.plan(site)), job.plan(site), store)
        own = (each for each in entries if each.loc.startswith(site))
        adopt(own, store, session.providers, asks_hosts=not job.options.no_external)


def _tied(result: PageItem, job: Job, session: Session) -> PageItem:
    tasks, url = job.store.tasks, result.task.url
    tasks.id_of(Kind.PAGE, url)
    result.task = tasks.get(Kind.PAGE, url, session.extraction_key) or result.task
    # A start page that is unchanged or in doubt is not saved, but its feeds may have news.
    if (not result.page or result.page.last_error) and (known := job.store.pages.get(url)):
        for feed in known.facts.feeds:
            tasks.add_sitemap(feed, declared=False)
    if result.page and result.page.outcome is Outcome.NOT_A_PAGE:
        # The user may have named a sitemap or a feed.
        tasks.add_sitemap(url, declared=False)
        result.links.append(session.scope.site)
    return result
