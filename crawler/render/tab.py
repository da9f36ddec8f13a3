"""One visit to one page: let it load, let its timers run, scroll it, and look.

The page's clock is virtual. It stands still while a request is out and leaps over idle time, so a
late player costs no waiting, and a slow pace or a busy machine changes nothing that the page sees.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any

from msgspec import ValidationError, convert
from playwright.async_api import Browser, Error, Page

from crawler.net.session import Session
from crawler.render.browser import Chromium, blank_page, close_if_frozen
from crawler.render.relay import Relay
from crawler.render.rendering import Gap, RenderFailed, Rendering, Snapshot, is_same_page
from crawler.render.traffic import Traffic
from pipelines.errors import UsageError
from pipelines.model.fetch import FetchResult

# Seconds on the page's clock. A move to another URL within the first is a redirect.
_LOADING = 1
_LATE_CONTENT = (1, 1.5, 2)
_AFTER_EACH_SCREEN = 0.3
_AFTER_SCROLLING = 3.5
_MOST_SCREENS = 50
_MOST_PASSED = 12
# Real seconds.
_TICK = 0.1
_LONGEST_FRAME = 2

_PAGE_SCRIPT = files("crawler.render").joinpath("page.js").read_text(encoding="utf-8")


class Tab:
    def __init__(
        self,
        relay: Relay,
        session: Session,
        reply: FetchResult,
        enough: Callable[[Rendering], bool],
    ) -> None:
        """`enough` tells whether what has been seen can do without a call that is slow to end."""
        self._session = session
        self._url = reply.url
        self._enough = enough
        self._rendering = Rendering()
        self._traffic = Traffic(relay, session, reply, self._rendering)
        self._time_is_up = asyncio.Event()
        self._crashed = False

    async def render(self, chromium: Chromium) -> Rendering:
        browser = await chromium.running()
        visit = asyncio.ensure_future(self._visit(browser))
        try:
            await self._supervise(visit, browser)
        except Error as error:
            raise RenderFailed("the browser could not show it") from error
        finally:
            self._traffic.close()
            visit.cancel()
            await asyncio.gather(visit, return_exceptions=True)
        return self._rendering

    async def _supervise(self, visit: asyncio.Future[None], browser: Browser) -> None:
        """Requests have time limits of their own, and waiting for the pace is not hanging."""
        patience = self._session.options.timeout
        while not (await asyncio.wait([visit], timeout=_TICK))[0]:
            patience -= 0 if self._traffic.busy else _TICK
            if self._crashed or not browser.is_connected():
                raise RenderFailed("the browser crashed")
            if patience <= 0:
                await close_if_frozen(browser)
                raise RenderFailed("its scripts hung")
        visit.result()

    async def _visit(self, browser: Browser) -> None:
        async with blank_page(browser, self._session.user_agent) as page:
            await self._open(page)
            await self._watch()
            if self._traffic.busy and not self._rendering.redirect:
                await self._await_slow_calls()
            self._traffic.close()

    async def _open(self, page: Page) -> None:
        self._page = page
        page.on("crash", self._on_crash)
        self._devtools = await page.context.new_cdp_session(page)
        self._devtools.on("Emulation.virtualTimeBudgetExpired", lambda _: self._time_is_up.set())
        await self._traffic.attach(self._devtools)
        await page.add_init_script(_PAGE_SCRIPT)
        await page.goto(self._url, wait_until="commit", timeout=0)

    def _on_crash(self, page: Page) -> None:
        self._crashed = True

    async def _await_slow_calls(self) -> None:
        if self._traffic.stalled and self._enough(self._rendering):
            await self._traffic.finish(0)
        else:
            await self._traffic.finish(self._session.options.timeout)
            await self._watch()

    async def _watch(self) -> None:
        rendering = self._rendering
        await self._elapse(_LOADING)
        self._traffic.may_reload = False
        rendering.snapshot = await self._snapshot()
        rendering.redirect = self._traffic.destination
        if rendering.redirect:
            return
        for seconds in _LATE_CONTENT:
            await self._elapse(seconds)
            if not await self._look():
                return
        await self._await_selector()
        if await self._look() and (passed := await self._scroll()) and await self._look():
            rendering.passed = passed

    async def _look(self) -> bool:
        """Keeps what the page shows now, unless it has turned into another page."""
        snapshot, rendering = await self._snapshot(), self._rendering
        moved = not is_same_page(rendering.snapshot.url, snapshot.url, self._session.scope)
        rendering.sequel = snapshot.url if moved else self._traffic.destination
        if not moved:
            rendering.snapshot = snapshot
        return not moved

    async def _await_selector(self) -> None:
        options = self._session.options
        for _ in range(round(options.timeout) if options.wait_for else 0):
            if await self._shows(str(options.wait_for)):
                return
            await self._elapse(1)

    async def _shows(self, selector: str) -> bool:
        try:
            return await self._page.locator(f"css={selector}").count() > 0
        except Error as error:
            if "selector" in error.message:
                raise UsageError(f"--wait-for {selector!r} is not a CSS selector.") from None
            raise

    async def _scroll(self) -> list[Snapshot]:
        """What the page showed at first and as each new player came; nothing if it cannot move."""
        passed, screens = [self._rendering.snapshot], 0
        while screens < _MOST_SCREENS and await self._call("scroll"):
            screens += 1
            await self._draw()
            await self._run_clock(_AFTER_EACH_SCREEN)
            if len(passed) < _MOST_PASSED and await self._call("hasNewPlayer"):
                passed.append(await self._snapshot())
        if not screens:
            return []
        await self._elapse(_AFTER_SCROLLING)
        return [one for one in passed if is_same_page(passed[0].url, one.url, self._session.scope)]

    async def _snapshot(self) -> Snapshot:
        try:
            return convert(await self._call("snapshot"), Snapshot)
        except ValidationError as error:
            raise RenderFailed("its scripts keep it from being read") from error

    async def _call(self, function: str) -> Any:
        """Playwright's own `evaluate` fails on a page that has replaced a built-in such as Map."""
        call = {"expression": f"__vidmap.{function}()", "returnByValue": True, "awaitPromise": True}
        reply = await self._devtools.send("Runtime.evaluate", call)
        return None if "exceptionDetails" in reply else reply["result"].get("value")

    async def _elapse(self, seconds: float) -> None:
        await self._run_clock(seconds)
        await self._draw()

    async def _run_clock(self, seconds: float) -> None:
        self._time_is_up.clear()
        await self._set_clock("pauseIfNetworkFetchesPending", budget=seconds * 1000)
        while not self._time_is_up.is_set():
            try:
                await asyncio.wait_for(self._time_is_up.wait(), _TICK)
            except TimeoutError:
                if self._traffic.stalled:
                    if self._traffic.busy:
                        # The page may give the call up as its clock runs on.
                        self._rendering.note(Gap.FAILED, "one of its calls was slow to answer")
                    await self._set_clock("advance")

    async def _draw(self) -> None:
        """Observers and scroll handlers run only after a frame, and frames keep real time."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._call("frame"), _LONGEST_FRAME)

    async def _set_clock(self, policy: str, **settings: Any) -> None:
        # Without this count, a page that always has a task ready would stop the clock.
        settings |= {"policy": policy, "maxVirtualTimeTaskStarvationCount": 1_000}
        await self._devtools.send("Emulation.setVirtualTimePolicy", settings)
