"""Fetch robots.txt, oEmbed responses, and the first bytes of thumbnails and video files."""

import asyncio
import logging
import re
import time

from msgspec.structs import replace

from crawler.extract.page.directives import apply_directives
from crawler.net.client import SITE_PATIENCE, Client
from crawler.net.messages import FetchRequest, FetchResult
from crawler.net.session import AGENT, Session
from pipelines.checks import read_response, robots
from pipelines.checks.tracks import MAX_TRACK_BYTES, read_captions, read_chapters
from pipelines.checks.transparency import MAX_IMAGE_BYTES, may_be_transparent, transparency_fault
from pipelines.model.answers import Check, State
from pipelines.model.crawl_items import CheckItem
from pipelines.model.fault import Cause, Fault
from pipelines.model.page import PageFacts
from pipelines.model.rule_ids import RuleId
from pipelines.model.tasks import Kind, Task
from pipelines.urls import host_of
from pipelines.urls.signatures import expires_at, is_signed

logger = logging.getLogger(__name__)

_LONG_DELAY = 5
_FIRST_BYTES = {Kind.THUMBNAIL: 64 * 1024, Kind.MEDIA: 4 * 1024}
_MAX_OEMBED_BYTES = 2**20
_NO_PUBLIC_NAME = re.compile(r"(?:localhost|[\d.]+|\[.*\])(?::\d+)?")
_GOOGLEBOTS = {Kind.THUMBNAIL: robots.THUMBNAIL_AGENTS, Kind.MEDIA: (robots.GOOGLEBOT_VIDEO,)}
_BLOCKED: dict[Kind, RuleId] = {Kind.THUMBNAIL: "thumbnail-blocked", Kind.MEDIA: "media-blocked"}
_NOINDEX: dict[Kind, RuleId] = {Kind.THUMBNAIL: "thumbnail-noindex", Kind.MEDIA: "media-noindex"}
_TRACK_READERS = {Kind.CHAPTERS: read_chapters, Kind.CAPTIONS: read_captions}
_NEEDS_REFERER: dict[Kind, RuleId] = {
    Kind.THUMBNAIL: "thumbnail-needs-referer",
    Kind.MEDIA: "media-needs-referer",
}


def is_allowed(kind: Kind, url: str, session: Session) -> bool:
    """Tell whether the options allow this check."""
    if session.options.no_check and kind not in (Kind.OEMBED, *_TRACK_READERS):
        return False
    return session.may_request(session.scope.request_url(url))


def request_for_bytes(url: str, limit: int, offset: int | None) -> FetchRequest:
    """Request at most `limit` bytes of a file, with no Referer, as Googlebot does.

    With no offset, no Range header is sent.
    """
    headers = {"Accept": "*/*", "Accept-Encoding": "identity"}
    if offset is not None:
        headers["Range"] = f"bytes={offset}-{offset + limit - 1}"
    return FetchRequest(url, headers, limit, head_only=True)


class Checker:
    def __init__(self, client: Client, session: Session) -> None:
        self._client = client
        self._session = session
        self._robots: dict[str, asyncio.Task[Check]] = {}

    async def robots(self, request_url: str) -> Check:
        """Get the robots.txt that governs a request. It is fetched once a run."""
        url = robots.robots_url(request_url)
        if url not in self._robots:
            self._robots[url] = asyncio.ensure_future(self._fetch_robots(url))
        fetching = self._robots[url]
        return fetching.result() if fetching.done() else await asyncio.shield(fetching)

    async def check(self, task: Task) -> CheckItem:
        scope = self._session.scope
        url = scope.request_url(task.url)
        if task.kind is Kind.ROBOTS:
            return CheckItem(task, scope.publicise(await self.robots(url), Check))
        fetch_check = self._check_oembed if task.kind is Kind.OEMBED else self._check_file
        fetch_check = self._read_track if task.kind in _TRACK_READERS else fetch_check
        check = await fetch_check(task, url)
        return CheckItem(task, scope.publicise(check, Check), self.good_for(url, check))

    def good_for(self, request_url: str, check: Check) -> float:
        """Give the number of seconds for which a check need not be repeated."""
        # A fault is looked at again in every run, so that a repair shows at once.
        if check.state is not State.OK or check.fault or self._session.is_on_disk(request_url):
            return 0
        if check.values and check.values.live:
            return 0
        usual = self._session.options.recheck_after
        thumbnail = check.values and check.values.thumbnail_loc
        if not (thumbnail and is_signed(thumbnail)):
            return usual
        # Half of its life, so that the URL that a run publishes lasts until a later run.
        return max(0, min(usual, ((expires_at(thumbnail) or 0) - time.time()) / 2))

    async def closed_to_us(self, url: str) -> Fault | None:
        """Say why robots.txt keeps vidmap from a request, if it does."""
        if self._session.is_on_disk(url):
            return None
        rules = await self.robots(url)
        if rules.state is not State.UNKNOWN:
            allowed = robots.rules_of(rules.text).allows(url, AGENT)
            return None if allowed else Fault("robots-disallowed", url)
        if rules.fault and rules.fault.cause is Cause.PRIVATE_ADDRESS:
            return replace(rules.fault, value=url)
        if rules.fault and rules.fault.cause is Cause.CRAWL_DELAY:
            return Fault("not-checked", url, f"its host's robots.txt {rules.fault.detail}")
        return Fault("not-checked", url, "its host's robots.txt could not be read")

    async def _check_oembed(self, task: Task, url: str) -> Check:
        request = FetchRequest(url, _headers(task.referer), _MAX_OEMBED_BYTES)
        response = await self._client.follow(request)
        if response.fault:
            return _unchecked(url, response.fault)
        return read_response(task.kind, url, response)

    async def _read_track(self, task: Task, url: str) -> Check:
        if await self.closed_to_us(url):
            return Check(State.UNKNOWN)
        response = await self._client.follow(request_for_bytes(url, MAX_TRACK_BYTES, None))
        return _TRACK_READERS[task.kind](url, response)

    async def _check_file(self, task: Task, url: str) -> Check:
        if fault := await self.closed_to_us(url):
            if fault.cause is Cause.PRIVATE_ADDRESS and _NO_PUBLIC_NAME.fullmatch(host_of(url)):
                # A name may resolve otherwise for Google, but these cannot.
                return Check(State.OK, Fault("private-url", url))
            return Check(State.UNKNOWN, fault)
        request = request_for_bytes(url, _FIRST_BYTES[task.kind], 0)
        response = await self._client.follow(request)
        if response.fault:
            return _unchecked(url, response.fault)
        if response.url != url and (agent := await self._agent_shut_out(task.kind, response.url)):
            detail = f"it leads to {response.url}, closed to {agent}"
            return Check(State.BROKEN, Fault(_BLOCKED[task.kind], url, detail))
        if response.status == 403 and await self._works_with_referer(request, task):
            return Check(State.OK, Fault(_NEEDS_REFERER[task.kind], url))
        check = read_response(task.kind, url, response)
        if check.state is not State.OK or check.fault:
            return check
        if task.kind is Kind.THUMBNAIL and may_be_transparent(response.body):
            check.fault = transparency_fault(url, await self._whole_image(response))
        if not check.fault and self._is_noindex(response):
            check.fault = Fault(_NOINDEX[task.kind], url, "is sent with X-Robots-Tag: noindex")
        return check

    async def _works_with_referer(self, refused: FetchRequest, task: Task) -> bool:
        """Tell hotlink protection, which shuts Google out, from a refusal of vidmap alone."""
        page = self._session.scope.request_url(task.referer) if task.referer else None
        # A staging site's address is not for other hosts to see.
        referer = page if page and host_of(page) == host_of(refused.url) else task.referer
        refused.headers |= _headers(referer)
        return (await self._client.follow(refused)).status in (200, 206)

    async def _agent_shut_out(self, kind: Kind, url: str) -> str | None:
        rules = robots.rules_of((await self.robots(url)).text)
        return next((agent for agent in _GOOGLEBOTS[kind] if not rules.allows(url, agent)), None)

    async def _whole_image(self, start: FetchResult) -> bytes:
        if len(start.body) < _FIRST_BYTES[Kind.THUMBNAIL]:
            return start.body
        request = request_for_bytes(start.url, MAX_IMAGE_BYTES, None)
        return (await self._client.follow(request)).body

    def _is_noindex(self, response: FetchResult) -> bool:
        header = response.headers.get("x-robots-tag", "")
        if self._is_staging(response.url) or "indexifembedded" in header.lower():
            return False
        facts = PageFacts()
        for line in header.splitlines():
            apply_directives(line, facts)
        return facts.noindex

    def _is_staging(self, url: str) -> bool:
        """Tell whether a URL is on a staging site, whose blocks the public site will not have."""
        return self._session.options.staging and host_of(url) == self._session.scope.host

    async def _fetch_robots(self, url: str) -> Check:
        request = FetchRequest(url, limit=robots.MAX_BYTES, head_only=True)
        response = await self._client.follow(request)
        check = robots.read_robots(response)
        rules = robots.rules_of(check.text)
        if self._is_staging(url):
            return Check(State.OK, text="".join(f"Sitemap: {each}\n" for each in rules.sitemaps))
        # RFC 9309 reads endless redirects as no file at all.
        if response.fault and response.cause is not Cause.REDIRECT_LOOP:
            return _unchecked(url, response.fault)
        delay = rules.crawl_delay(AGENT)
        if not delay or self._session.is_on_disk(url):
            return check
        if host_of(url) == self._session.scope.host:
            if delay > SITE_PATIENCE:
                detail = f"sets a Crawl-delay of {delay:g} seconds"
                fault = Fault("robots-unknown", url, detail, Cause.CRAWL_DELAY)
                return Check(State.UNKNOWN, fault, text=check.text)
            if delay >= _LONG_DELAY:
                logger.warning(
                    "robots.txt asks for %g seconds between requests, so this will be slow. "
                    "--max-time bounds a run.",
                    delay,
                )
        self._client.obey_delay(host_of(url), delay)
        return check


def _headers(referer: str | None) -> dict[str, str]:
    return {"Accept": "*/*"} | ({"Referer": referer} if referer else {})


def _unchecked(url: str, fault: Fault) -> Check:
    if fault.cause is Cause.PRIVATE_ADDRESS:
        return Check(State.UNKNOWN, replace(fault, value=url))
    return Check(State.UNKNOWN, Fault("not-checked", url, fault.value, fault.cause))
