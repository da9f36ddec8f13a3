"""Fill the queue at the start of a run."""

from crawler.fetch.sitemaps import USUAL_SITEMAP, USUAL_VIDEO_SITEMAPS, locate_sitemap
from crawler.net.folder import BuildFolder
from crawler.net.session import AGENT, Session
from crawler.run.job import Job
from crawler.schedule.folder_pages import queue_files
from pipelines.checks.robots import rules_of
from pipelines.model.checks import Check
from pipelines.urls import absolute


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
