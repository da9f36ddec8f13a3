"""Tell from the saved state where a video is listed, or why it is not."""

from dataclasses import replace

from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import Target, web_address
from crawler.net.session import AGENT
from crawler.run.job import Job, open_last_run, saved_state, site_of
from pipelines.checks.robots import robots_url, rules_of
from pipelines.errors import UsageError
from pipelines.model.page import Outcome, Page
from pipelines.model.reasons import Reason
from pipelines.model.standing import may_hide_videos
from pipelines.model.tasks import Kind
from pipelines.urls import origin_of
from vidmap.commands.search import Matches, find_page, find_videos, videos_of


def run(options: Options, subject: str) -> tuple[Matches, str | None]:
    """The videos that `subject` names and, if that does not answer the question, a sentence."""
    if not (subject := subject.strip()):
        raise UsageError("Name a page, or a video by its URL, its id or words of its title.")
    url = web_address(subject) if " " not in subject else None
    # The host that was crawled, which for a staging site is not the one that is listed.
    crawled = url and not options.state and Target(url).state_file().is_file()
    path = saved_state(replace(options, target=url) if crawled else options)
    with open_last_run("why", options, path) as job:
        site = site_of(job.store)
        scope = Scope(f"{origin_of(url)}/" if url and crawled else site, site)
        page_url = scope.page(url or subject, site) if url or subject[0] == "/" else None
        return _look_up(job, subject, url, page_url)


def _look_up(
    job: Job, subject: str, url: str | None, page_url: str | None
) -> tuple[Matches, str | None]:
    judge = job.judging.judge(job.store, site_of(job.store))
    if page := find_page(job.store, page_url) if page_url else None:
        matches = videos_of(judge, page)
        if any(verdict.reason is not Reason.FURNITURE for _, verdict in matches):
            return matches, None
        if page.outcome is not Outcome.NOT_A_PAGE:
            return matches, _why_none(job, page.url, page)
    matches = find_videos(judge, subject, url)
    if matches.videos:
        return matches, None
    if page_url:
        return matches, _why_none(job, page_url, page)
    return matches, f"No crawled page has a video like {subject!r}. Ask about its page instead."


def _why_none(job: Job, page_url: str, page: Page | None) -> str:
    robots = job.store.checks.get(Kind.ROBOTS, robots_url(page_url))
    if job.judging.excluded(page_url):
        fate = "is excluded in the settings"
    elif robots and not rules_of(robots.text).allows(page_url, AGENT):
        fate = "is closed to vidmap by robots.txt"
    elif not page:
        known = job.store.tasks.get(Kind.PAGE, page_url, "")
        fate = (
            "has not been visited yet" if known else "is named by no link or sitemap that was read"
        )
    elif page.redirect:
        fate = f"redirects to {page.redirect}"
    elif page.last_error:
        fate = f"gave no usable answer ({page.last_error.value or page.last_error.rule})"
    elif page.outcome is Outcome.GONE:
        fate = f"answers {page.status}"
    elif page.facts.script_built:
        fate = "is an empty shell that scripts fill; crawl with --render auto"
    elif may_hide_videos(page.facts):
        fate = "may have a video that its HTML does not name; crawl with --render auto"
    else:
        fate = "held no video of its own when it was crawled"
    return f"{page_url} {fate}. `vidmap inspect` shows the page as it is now."
