"""Begin a run and fill its queue, or resume one."""

import hashlib
from dataclasses import replace

from crawler.fetch.site_sitemaps import USUAL_SITEMAP, USUAL_VIDEO_SITEMAPS, locate_sitemap
from crawler.net.build_folder import BuildFolder
from crawler.net.session import AGENT, Session
from crawler.run.job import Job, plan_of
from crawler.run.live_sitemap import read_live_sitemap
from crawler.run.ownership import claim_for, refuse_new_host
from crawler.run.start_page import StartPage
from crawler.schedule.pruning import queue_files
from crawler.visitor import Visitor
from exporters.publish.destination import Destination
from pipelines.checks.robots import robots_url, rules_of
from pipelines.model.answers import Check
from pipelines.model.crawl_items import PageItem
from pipelines.model.page import Outcome
from pipelines.model.tasks import Kind
from pipelines.store.stand_ins import StandIns
from pipelines.urls import absolute, bare_host, parameters, without_query


async def begin_run(
    job: Job, session: Session, visitor: Visitor, start_page: StartPage, robots: Check
) -> PageItem | None:
    """Fill the queue. Returns the start page's item, tied to its task."""
    store, destination, site = job.store, job.destination, session.scope.site
    _claim_state(job, session, start_page)
    if destination and destination.baseline.is_doubtful:
        destination.note_live(await read_live_sitemap(visitor, session, destination.plan))
    with store.db:
        name = _name_of(job, session)
        # Never resume a build folder's run: the folder may have been rebuilt.
        if session.folder or not store.runs.resumable(name):
            follows_on = destination and destination.follows_on(store)
            store.runs.begin(name)
            if destination and not follows_on:
                _lend_entries(job, destination, session)
            queue_work(job, session, robots)
        store.checks.put(Kind.ROBOTS, robots_url(site), robots)
        store.tasks.reclaim()
        return start_page.result and _tied(start_page.result, job, session)


def _claim_state(job: Job, session: Session, start_page: StartPage) -> None:
    """Record that the state now serves this site, store and destination."""
    state, store, site, options = job.state, job.store, session.scope.site, job.options
    named = session.target.url
    is_published = any(each.setup or each.snapshot for each in state.files.all())
    if named and (start_page.by_detour or is_published) and not options.force:
        refuse_new_host(state.main, named, start_page.url, start_page.by_detour)
    with state.main.db, store.db:
        claim_for(state.main, session.scope, named, may_move=options.force and not named)
        if store.site and store.site != site:
            state.main.move_history(store.site, site)
            has_new_host = bare_host(store.site) != bare_host(site)
            if has_new_host and job.destination and not store.runs.is_published():
                # Discard an unpublished run's pages on another host: it may be a parked domain.
                store.forget_pages()
        store.move_to(site)
        state.note_use(job.setup.store)
        if job.destination:
            plan = plan_of(options, site, named)
            build = BuildFolder(session.folder, site) if options.inject and session.folder else None
            job.destination.plan = replace(plan, build=build)
            job.destination.note_crawl()
        else:
            state.note_audit(job.setup)
            state.tidy()


def _name_of(job: Job, session: Session) -> str:
    """Hash what a run is asked to do. It resumes only an unfinished run with the same hash."""
    owner = job.destination.record.id if job.destination else job.command
    asked = owner, session.scope.site, session.extraction_key
    return hashlib.sha256(repr(asked).encode()).hexdigest()[:16]


def _lend_entries(job: Job, destination: Destination, session: Session) -> None:
    """Let the published entries stand in for the pages that this run may not reach."""
    if session.folder and not (job.options.max_pages or job.options.max_time):
        StandIns(job.store).withdraw(destination.record.id)
    else:
        destination.lend_entries(
            job.store, job.judging.excluded, asks_hosts=not job.options.no_external
        )


def _tied(item: PageItem, job: Job, session: Session) -> PageItem | None:
    """Attach the start page's item to its task, and queue its feeds."""
    tasks, url = job.store.tasks, item.task.url
    typed = parameters(session.target.url or "").items() & parameters(url).items()
    if typed and item.page and item.page.outcome is Outcome.OK and url not in item.links:
        # The query may be a secret, so the page is stored only once a link or a sitemap names it.
        tasks.seed((link, None) for link in (without_query(url), *item.links))
        for feed in item.page.facts.feeds:
            tasks.add_sitemap(feed, declared=False)
        return None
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


def queue_work(job: Job, session: Session, robots: Check) -> None:
    """Queue the known pages, a folder's files, the sitemaps and the checks that have expired."""
    store = job.store
    store.pages.correct_clock()
    store.tasks.queue_known_pages(with_links=not session.folder)
    if session.folder:
        queue_files(store, BuildFolder(session.folder, session.scope.site))
    _queue_sitemaps(job, session, robots)
    store.checks.expire_after(_life_of_checks(job))
    store.checks.queue_expired()


def _life_of_checks(job: Job) -> float:
    """An audit repeats every check. So by default does a crawl that has to raise alarms."""
    options = job.options
    is_watching = options.fail_on == "new" and "recheck_after" not in options.sources
    return 0 if job.command == "audit" or is_watching else options.recheck_after


def _queue_sitemaps(job: Job, session: Session, robots: Check) -> None:
    store, scope = job.store, session.scope
    rules = rules_of(robots.text)
    store.sitemaps.clear()
    for given in job.options.sitemap:
        store.tasks.add_sitemap(locate_sitemap(given, scope), declared=True)
    for url in filter(None, (absolute(each, scope.site) for each in rules.sitemaps)):
        store.tasks.add_sitemap(scope.own(url) or url, declared=True)
    for name in (USUAL_SITEMAP, *(USUAL_VIDEO_SITEMAPS if job.command == "audit" else ())):
        if rules.allows(scope.site + name, AGENT):
            store.tasks.add_sitemap(scope.site + name, declared=False)
