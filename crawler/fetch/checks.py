"""Fetching robots.txt, oEmbed answers and the first bytes of thumbnails and media."""

import asyncio
import logging
import re

from crawler.net.client import Client
from crawler.net.messages import FetchRequest, FetchResult
from crawler.net.session import AGENT, Session
from pipelines.checks import read_reply, robots
from pipelines.model.checks import Check, State
from pipelines.model.fault import Fault
from pipelines.model.flaws import Flaw
from pipelines.model.items import CheckItem
from pipelines.model.tasks import Kind, Task
from pipelines.urls import host_of

logger = logging.getLogger(__name__)

_LONG_DELAY = 5
_FIRST_BYTES = {Kind.THUMBNAIL: 64 * 1024, Kind.MEDIA: 4 * 1024}
_MAX_OEMBED_BYTES = 2**20
_NO_PUBLIC_NAME = re.compile(r"(?:localhost|[\d.]+|\[.*\])(?::\d+)?")
_GOOGLEBOTS = {
    Kind.THUMBNAIL: (robots.GOOGLEBOT_IMAGE, Flaw.THUMBNAIL_BLOCKED),
    Kind.MEDIA: (robots.GOOGLEBOT_VIDEO, Flaw.MEDIA_BLOCKED),
}


def is_allowed(kind: Kind, url: str, session: Session) -> bool:
    """Whether the options let this check be made."""
    if session.options.no_check and kind is not Kind.OEMBED:
        return False
    return session.may_request(session.scope.request_url(url))


class Checker:
    def __init__(self, client: Client, session: Session) -> None:
        self._client = client
        self._session = session
        self._robots: dict[str, asyncio.Task[Check]] = {}

    async def robots(self, request_url: str) -> Check:
        """The robots.txt that governs a request. It is fetched once a run."""
        url = robots.robots_url(request_url)
        if url not in self._robots:
            self._robots[url] = asyncio.ensure_future(self._fetch_robots(url))
        return await asyncio.shield(self._robots[url])

    async def check(self, task: Task) -> CheckItem:
        session = self._session
        url = session.scope.request_url(task.url)
        if task.kind is Kind.ROBOTS:
            return CheckItem(task, session.scope.publicise(await self.robots(url), Check))
        check = session.scope.publicise(await self._check(task, url), Check)
        # A fault is looked at again in every run, so that a repair shows at once.
        lasting = check.state is State.OK and not check.fault and not session.is_on_disk(url)
        return CheckItem(task, check, session.options.recheck_after if lasting else 0)

    async def closed_to_us(self, url: str) -> Fault | None:
        """Why robots.txt keeps vidmap from a request, if it does."""
        if self._session.is_on_disk(url):
            return None
        rules = await self.robots(url)
        if rules.state is State.UNKNOWN:
            private = rules.fault and rules.fault.rule == "private-address"
            why = "its host's robots.txt could not be read"
            return Fault("private-address", url) if private else Fault("not-checked", url, why)
        allowed = robots.rules_of(rules.text).allows(url, AGENT)
        return None if allowed else Fault("robots-disallowed", url)

    async def _check(self, task: Task, url: str) -> Check:
        headers = {"Accept": "*/*"} | ({"Referer": task.referer} if task.referer else {})
        if task.kind is Kind.OEMBED:
            request = FetchRequest(url, headers, _MAX_OEMBED_BYTES)
        elif fault := await self.closed_to_us(url):
            if fault.rule == "private-address" and _NO_PUBLIC_NAME.fullmatch(host_of(url)):
                # A name may resolve otherwise for Google, but these cannot.
                return Check(State.OK, Flaw.PRIVATE_URL.of(url))
            return Check(State.UNKNOWN, fault)
        else:
            limit = _FIRST_BYTES[task.kind]
            headers |= {"Range": f"bytes=0-{limit - 1}", "Accept-Encoding": "identity"}
            request = FetchRequest(url, headers, limit, head_only=True)
        answer = await self._client.follow(request)
        if answer.fault:
            return _unanswered(url, answer)
        if task.kind in _GOOGLEBOTS and (landed := answer.reply.url) != url:
            agent, flaw = _GOOGLEBOTS[task.kind]
            if not robots.rules_of((await self.robots(landed)).text).allows(landed, agent):
                return Check(State.BROKEN, flaw.of(url, f"it leads to {landed}, closed to {agent}"))
        return read_reply(task.kind, url, answer.reply)

    async def _fetch_robots(self, url: str) -> Check:
        answer = await self._client.follow(
            FetchRequest(url, limit=robots.MAX_BYTES, head_only=True)
        )
        if self._session.options.staging and host_of(url) == self._session.scope.host:
            sitemaps = robots.rules_of(robots.read_robots(answer.reply).text).sitemaps
            return Check(State.OK, text="".join(f"Sitemap: {each}\n" for each in sitemaps))
        if answer.fault:
            # RFC 9309 reads endless redirects as no file at all.
            looped = answer.fault.rule == "redirect-loop"
            return Check(State.OK) if looped else _unanswered(url, answer)
        check = robots.read_robots(answer.reply)
        if delay := robots.rules_of(check.text).crawl_delay(AGENT):
            self._client.obey_delay(host_of(url), delay)
            if delay >= _LONG_DELAY and host_of(url) == self._session.scope.host:
                logger.warning(
                    "robots.txt asks for %g seconds between requests, so this will be slow. "
                    "--max-time bounds a run.",
                    delay,
                )
        return check


def _unanswered(url: str, answer: FetchResult) -> Check:
    if answer.fault and answer.fault.rule == "private-address":
        return Check(State.UNKNOWN, Fault("private-address", url))
    return Check(State.UNKNOWN, Fault("not-checked", url, answer.problem))
