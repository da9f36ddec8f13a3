"""Find where the site lives: the host on which the start URL's redirects land."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from crawler.config.scope import Scope
from crawler.fetch.failures import Unreachable, robots_error
from crawler.fetch.page_responses import request_for
from crawler.net.messages import NO_HTTPS, REDIRECT_LOOP
from crawler.net.session import Session
from crawler.visitor import Visitor
from pipelines.errors import RunError
from pipelines.model.answers import State
from pipelines.model.crawl_items import PageItem
from pipelines.model.fault import Cause
from pipelines.model.page import Outcome
from pipelines.model.tasks import MAX_REDIRECTS, PERMANENT, Kind, Task
from pipelines.urls import host_of, origin_of, without_scheme


@dataclass
class StartPage:
    # As requested, and so on the staging host if there is one.
    url: str
    # None if robots.txt closes the start page.
    result: PageItem | None
    # A temporary redirect lay on the way.
    by_detour: bool = False


class StartPageFinder:
    """Follows the start URL's redirects, and moves the session's scope along with each."""

    def __init__(
        self,
        visitor: Visitor,
        session: Session,
        task_for: Callable[[str], Task | None],
        obeys_robots: bool = True,
    ) -> None:
        self._visitor = visitor
        self._session = session
        self._task_for = task_for
        self._obeys_robots = obeys_robots
        self._aliases: list[str] = []

    async def land(self, url: str) -> StartPage:
        try:
            return await self._follow(url)
        except Unreachable as error:
            no_https = error.cause in NO_HTTPS
            if not (self._session.target.bare and no_https and not self._aliases):
                raise
        return await self._follow(url.replace("https://", "http://", 1))

    async def land_on_canonical_origin(self, url: str) -> StartPage:
        """Land, then move to the start page's canonical if only its scheme or `www.` differs."""
        session = self._session
        start_page = await self.land(url)
        canonical = start_page.result and start_page.result.canonical_as_written
        if not canonical or session.options.public_url or not session.may_request(canonical):
            return start_page
        if not _is_twin(origin_of(canonical), origin_of(start_page.url)):
            return start_page
        before = session.scope, session.start_page
        self._aliases.append(host_of(start_page.url))
        try:
            return await self._follow(canonical)
        except RunError:
            session.scope, session.start_page = before
            return start_page

    async def _follow(self, url: str) -> StartPage:
        session, by_detour = self._session, False
        for _ in range(MAX_REDIRECTS + 1):
            session.scope = Scope(url, session.options.public_url, self._aliases)
            session.start_page = page = session.scope.page(url) or url
            robots = await self._visitor.checker.robots(url)
            unread = robots.fault if robots.state is State.UNKNOWN and self._obeys_robots else None
            # With --no-external, a robots.txt that moved with the whole site cannot be followed.
            if unread and unread.cause is not Cause.OTHER_HOST:
                raise robots_error(url, unread)
            if self._obeys_robots and not unread and await self._visitor.checker.closed_to_us(url):
                return StartPage(url, None, by_detour)
            task = self._task_for(page) or Task(0, Kind.PAGE, page)
            answer = await self._visitor.client.request(
                replace(request_for(task, session), url=url)
            )
            if not answer.location:
                if unread:
                    raise robots_error(url, unread)
                result = await self._visitor.visit_page(task, answer)
                return StartPage(url, _usable(url, result, answer.status), by_detour)
            by_detour |= answer.status not in PERMANENT
            self._aliases.append(host_of(url))
            url = answer.location
        raise Unreachable(url, REDIRECT_LOOP.value, Cause.REDIRECT_LOOP)


def _is_twin(canonical: str, origin: str) -> bool:
    names = {without_scheme(each).removeprefix("www.") for each in (canonical, origin)}
    downgrade = canonical.startswith("http:") and origin.startswith("https:")
    return len(names) == 1 and canonical != origin and not downgrade


def _usable(url: str, result: PageItem, status: int) -> PageItem:
    page = result.page
    if page and page.last_error and page.last_error.rule != "not-rendered":
        fault = page.last_error
        raise Unreachable(url, fault.value or "a bot challenge", fault.cause or status)
    if page and page.outcome is Outcome.GONE:
        raise Unreachable(url, f"HTTP {status}", status)
    return result
