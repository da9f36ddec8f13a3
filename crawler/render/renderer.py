"""Deciding whether a page goes to the browser, and under which URL its videos then stand."""

import asyncio
import logging
import os
from typing import TYPE_CHECKING

from msgspec.structs import replace
from w3lib.encoding import html_to_unicode

from crawler.fetch.checks import Checker
from crawler.fetch.pages import read_page, redirected
from crawler.net.client import Client
from crawler.net.messages import FetchRequest, FetchResult
from crawler.net.session import Session
from crawler.render.auto import Sign, Yields, sign_of
from crawler.render.installation import find_chromium
from crawler.render.reading import Reading
from crawler.render.relay import Relay
from crawler.render.rendering import Gap, RenderFailed, Rendering, is_same_page
from pipelines.model.items import PageItem
from pipelines.model.page import Outcome
from pipelines.model.tasks import GONE, Task
from pipelines.urls import absolute

if TYPE_CHECKING:
    from crawler.render.browser import Chromium

logger = logging.getLogger(__name__)

_TABS_PER_CORE = 2


class Renderer:
    def __init__(self, client: Client, checker: Checker, session: Session) -> None:
        self._session = session
        self._executable = find_chromium(session.options.browser)
        self._chromium: Chromium | None = None
        self._relay = Relay(client, checker, session)
        self._yields = Yields()
        most_tabs = min(session.options.concurrency, _TABS_PER_CORE * (os.cpu_count() or 1))
        self._tabs = asyncio.Semaphore(most_tabs)

    async def close(self) -> None:
        self._relay.close()
        if self._chromium:
            await self._chromium.close()

    async def read(self, task: Task, answer: FetchResult) -> PageItem:
        """`answer` is the plain fetch of the page."""
        plain = read_page(task, answer, self._session)
        page = plain.page
        if task.url == self._session.start_page:
            self._yields.site_is_an_app = bool(page and page.facts.script_built)
        if not page or page.outcome is not Outcome.OK:
            return plain
        always = self._session.options.render == "always"
        reading = Reading(plain, page, answer, self._session)
        sign = None if always else sign_of(page.facts, answer.body)
        if not (always or sign or (task.has_videos and not reading.shows_video)):
            return plain
        # The same HTML may show other videos tomorrow.
        plain.validators, plain.task = None, replace(task, validators=None)
        async with self._tabs:
            if sign and not (task.has_videos or self._yields.is_worth_rendering(task.url, sign)):
                return plain
            result = await self._render(plain.task, answer, reading)
        if sign and result is not plain:
            self._learn(sign, reading, plain, result)
        return result

    def _learn(self, sign: Sign, reading: Reading, plain: PageItem, result: PageItem) -> None:
        if result.page and not result.page.last_error:
            links = set(result.links) - set(plain.links)
            self._yields.note(plain.task.url, sign, reading.gains_video(result), links)

    async def _render(self, task: Task, reply: FetchResult, reading: Reading) -> PageItem:
        try:
            try:
                rendering = await self._open(reply, reading)
            except RenderFailed:
                logger.debug("Rendering %s again", task.url, exc_info=True)
                rendering = await self._open(reply, reading)
        except RenderFailed as failure:
            return reading.failed(str(failure), [])
        result = reading.result(rendering)
        if not (target := await self._true_address(rendering, reply.url)):
            return result
        # An app whose API is down, or denies us, may send everyone to an error or login page.
        if rendering.gap is Gap.BROKEN or (rendering.gap is Gap.FAILED and task.has_videos):
            result = reading.failed(rendering.why, result.links)
            result.links += self._session.scope.links([target], target)
            return result
        moved = redirected(task, 301, target, self._session)
        moved.links = list(dict.fromkeys(moved.links + result.links))
        return moved

    async def _open(self, reply: FetchResult, reading: Reading) -> Rendering:
        from crawler.render.browser import Chromium
        from crawler.render.tab import Tab

        self._chromium = self._chromium or Chromium(self._executable)
        tab = Tab(self._relay, self._session, _as_utf8(reply), reading.has_enough)
        return await tab.render(self._chromium)

    async def _true_address(self, rendering: Rendering, url: str) -> str | None:
        """The other page that this one turned into as it loaded, if any."""
        if rendering.redirect:
            return rendering.redirect
        shown = absolute(rendering.snapshot.url)
        if not shown or is_same_page(url, shown, self._session.scope):
            return None
        # A router can show an address that its host does not serve, or redirects back.
        answer = await self._relay.send(FetchRequest(shown, html_only=True))
        unserved = answer.status in GONE
        back = answer.location and is_same_page(url, answer.location, self._session.scope)
        return None if unserved or back else shown


def _as_utf8(reply: FetchResult) -> FetchResult:
    """So that the browser reads the same text as the extractors, whatever it would have guessed."""
    _, html = html_to_unicode(reply.headers.get("content-type", ""), reply.body, url=reply.url)
    headers = reply.headers | {"content-type": "text/html; charset=utf-8"}
    return FetchResult(reply.url, 200, headers, html.encode())
