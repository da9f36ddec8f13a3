"""What is in the queue before the first link is followed."""

from crawler.fetch.sitemaps import USUAL_SITEMAP, USUAL_VIDEO_SITEMAPS, locate_sitemap
from crawler.net.folder import Folder
from crawler.net.session import AGENT, Session
from crawler.run.job import Job
from pipelines.checks.robots import rules_of
from pipelines.model.checks import Check
from pipelines.model.tasks import PAGES
from pipelines.urls import absolute


def queue_folder(job: Job, session: Session) -> None:
    store, site = job.store, session.scope.site
    if session.folder:
        # A file that is not there is proof enough, so nothing carries over from the last build.
        urls = list(Folder(session.folder, site).page_urls())
        left_off = store.tasks.first_pending(PAGES)
        start = urls.index(left_off) if left_off in urls else 0
        store.pages.clear()
        store.tasks.seed((url, None) for url in urls[start:] + urls[:start])


def queue_sitemaps(job: Job, session: Session, robots: Check) -> None:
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
