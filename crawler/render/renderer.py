"""Decide whether a page goes to the browser, and under which URL its videos are then listed."""

import asyncio
from functools import partial

from msgspec.structs import replace

from crawler.fetch.checker import Checker
from crawler.fetch.page_responses import read_page, redirected
from crawler.net.client import Client
from crawler.net.messages import FetchRequest, FetchResult
from crawler.net.session import Session
from crawler.render.auto import RenderSign, Sampler, sign_of
from crawler.render.relay import Relay
from crawler.render.rendered_pages import Reading
from crawler.render.rendering import Gap, RenderFailed, Rendering, is_same_page
from crawler.render.tabs import Tabs
from pipelines.model.crawl_items import PageItem
from pipelines.model.page import Outcome
from pipelines.model.tasks import GONE, Task
from pipelines.urls import absolute


class Renderer:
    def __init__(self, client: Client, checker: Checker, session: Session) -> None:
        self.tabs = Tabs(Relay(client, checker, session), session)
        self._session = session
        self._sampler = Sampler()
        self._turns = asyncio.Semaphore(self.tabs.most)

    async def close(self) -> None:
        await self.tabs.close()

    async def read(self, task: Task, answer: FetchResult) -> PageItem:
        """Read a fetched page, in the browser if it needs that."""
        plain = read_page(task, answer, self._session)
        page = plain.page
        if task.url == self._session.start_page:
            self._sampler.site_is_an_app = bool(page and page.facts.script_built)
        if not page or page.outcome is not Outcome.OK:
            return plain
        always = self._session.options.render == "always"
        reading = Reading(plain, page, answer, self._session)
        sign = None if always else sign_of(page.facts, answer.body)
        if not (always or sign or (task.has_videos and not reading.shows_video)):
            return plain
        # The same HTML may show other videos tomorrow.
        plain.validators, plain.task = None, replace(task, validators=None)
        async with self._turns:
            if sign and not (task.has_videos or self._sampler.is_worth_rendering(task.url, sign)):
                return plain
            result = await self._render(plain.task, answer, reading)
        if sign and result is not plain:
            self._learn(sign, reading, plain, result)
        return result

    def _learn(self, sign: RenderSign, reading: Reading, plain: PageItem, result: PageItem) -> None:
        if result.page and not result.page.last_error:
            links = set(result.links) - set(plain.links)
            self._sampler.note(plain.task.url, sign, reading.gains_video(result), links)

    async def _render(self, task: Task, reply: FetchResult, reading: Reading) -> PageItem:
        from crawler.render.snapshots import take_snapshots

        visit = partial(take_snapshots, enough=reading.has_enough)
        try:
            rendering = await self.tabs.open(reply, visit)
        except RenderFailed as failure:
            return reading.failed(str(failure), [])
        result = reading.result(rendering)
        if not (target := await self._redirect_target(rendering, reply.url)):
            return result
        # An app whose API is down, or denies us, may send everyone to an error or login page.
        if rendering.gap is Gap.BROKEN or (rendering.gap is Gap.FAILED and task.has_videos):
            result = reading.failed(rendering.why, result.links)
            result.links += self._session.scope.links([target], target)
            return result
        moved = redirected(task, 301, target, self._session)
        moved.links = list(dict.fromkeys(moved.links + result.links))
        return moved

    async def _redirect_target(self, rendering: Rendering, url: str) -> str | None:
        """Return the other page that this one turned into as it loaded, if any."""
        if rendering.redirect:
            return rendering.redirect
        shown = absolute(rendering.snapshot.url)
        if not shown or is_same_page(url, shown, self._session.scope):
            return None
        # A router can show a URL that its host does not serve, or redirects back.
        answer = await self.tabs.relay.send(FetchRequest(shown, html_only=True))
        unserved = answer.status in GONE
        back = answer.location and is_same_page(url, answer.location, self._session.scope)
        return None if unserved or back else shown
