"""One page in the browser: its clock, its requests and calls into it.

The page's clock is virtual. It stands still while a request is out and leaps over idle time, so a
late player costs no waiting, and a slow pace or a busy machine changes nothing that the page sees.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any, TypeVar

from playwright.async_api import Browser, Error, Page

from crawler.net.session import Session
from crawler.render.browser import Chromium, blank_page
from crawler.render.relay import Relay
from crawler.render.rendering import Gap, RenderFailed, Rendering
from crawler.render.traffic import Traffic
from pipelines.errors import UsageError
from pipelines.model.answers import FetchResult

T = TypeVar("T")

# Seconds on the page's clock. A move to another URL while the page loads is a redirect.
LOADING = 1
LATE_CONTENT = (1, 1.5, 2)
_AFTER_EACH_SCREEN = 0.3
MOST_SCREENS = 50
# Real seconds.
_TICK = 0.1
_LONGEST_DRAWING = 2
_TICKS_BETWEEN_PROBES = 40

_PAGE_SCRIPT = files("crawler.render").joinpath("page.js").read_text(encoding="utf-8")


class Tab:
    def __init__(self, relay: Relay, session: Session, page: FetchResult, phone: bool) -> None:
        self.session = session
        self.rendering = Rendering()
        self.traffic = Traffic(relay, session, page, self.rendering, loads_images=phone)
        self._url = page.url
        self._phone = phone
        self._time_is_up = asyncio.Event()
        self._crashed = False

    async def run(self, chromium: Chromium, visit: Callable[["Tab"], Awaitable[T]]) -> T:
        """Open the page, and stop `visit` if the page hangs or the browser crashes."""
        browser = await chromium.running()
        task = asyncio.ensure_future(self._visit(browser, visit))
        try:
            await self._supervise(task, chromium, browser)
            return task.result()
        except Exception as error:
            # Some versions of Playwright raise a bare Exception when their driver dies.
            if not await chromium.answers(browser):
                raise RenderFailed("the browser crashed") from error
            if isinstance(error, Error):
                raise RenderFailed("the browser could not show it") from error
            raise
        finally:
            self.traffic.close()
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def elapse(self, seconds: float) -> None:
        """Let this much time pass on the page's clock."""
        await self._run_clock(seconds)
        await self._draw()

    async def scroll(self) -> bool:
        """Move down one screen. Returns False at the end of the page."""
        if not await self.call("scroll"):
            return False
        await self._draw()
        await self._run_clock(_AFTER_EACH_SCREEN)
        return True

    async def await_selector(self) -> None:
        """Let the page run until it shows what `--wait-for` names."""
        options = self.session.options
        for _ in range(round(options.timeout) if options.wait_for else 0):
            found = await self.call("shows", options.wait_for)
            if found == "invalid":
                raise UsageError(f"--wait-for {options.wait_for!r} is not a CSS selector.")
            if found:
                return
            await self.elapse(1)

    async def call(self, function: str, *arguments: object) -> Any:
        """Call a function of page.js."""
        return await self.evaluate(f"__vidmap.{function}({json.dumps(arguments)[1:-1]})")

    async def evaluate(self, script: str) -> Any:
        """Return a script's value, or None if it throws."""
        # Playwright's own `evaluate` fails on a page that has replaced a built-in such as Map.
        call = {"expression": script, "returnByValue": True, "awaitPromise": True}
        reply = await self.devtools.send("Runtime.evaluate", call)
        return None if "exceptionDetails" in reply else reply["result"].get("value")

    async def _supervise(
        self, task: asyncio.Future[Any], chromium: Chromium, browser: Browser
    ) -> None:
        ticks = 0
        while not (await asyncio.wait([task], timeout=_TICK))[0]:
            if self._crashed or not browser.is_connected():
                raise RenderFailed("the browser crashed")
            # Requests have time limits of their own, so time spent on them is not hanging.
            if self.traffic.busy:
                continue
            ticks += 1
            if ticks * _TICK >= self.session.options.timeout:
                raise RenderFailed("its scripts hung")
            # A driver that dies sends no event.
            if ticks % _TICKS_BETWEEN_PROBES == 0 and not await chromium.answers(browser):
                raise RenderFailed("the browser crashed")

    async def _visit(self, browser: Browser, visit: Callable[["Tab"], Awaitable[T]]) -> T:
        async with blank_page(browser, self.session.user_agent, self._phone) as page:
            await self._open(page)
            found = await visit(self)
            self.traffic.close()
            return found

    async def _open(self, page: Page) -> None:
        page.on("crash", self._on_crash)
        self.devtools = await page.context.new_cdp_session(page)
        self.devtools.on("Emulation.virtualTimeBudgetExpired", lambda _: self._time_is_up.set())
        await self.traffic.attach(self.devtools)
        await page.add_init_script(_PAGE_SCRIPT)
        await page.goto(self._url, wait_until="commit", timeout=0)

    def _on_crash(self, page: Page) -> None:
        self._crashed = True

    async def _run_clock(self, seconds: float) -> None:
        self._time_is_up.clear()
        await self._set_clock("pauseIfNetworkFetchesPending", budget=seconds * 1000)
        while not self._time_is_up.is_set():
            try:
                await asyncio.wait_for(self._time_is_up.wait(), _TICK)
            except TimeoutError:
                if self.traffic.stalled:
                    if self.traffic.busy:
                        # The page may give the call up as its clock runs on.
                        self.rendering.note(Gap.FAILED, "one of its calls was slow to answer")
                    await self._set_clock("advance")

    async def _draw(self) -> None:
        """Wait for the page to be drawn, since observers and scroll handlers run only then."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self.call("drawn"), _LONGEST_DRAWING)

    async def _set_clock(self, policy: str, **settings: Any) -> None:
        # Without this count, a page that always has a task ready would stop the clock.
        settings |= {"policy": policy, "maxVirtualTimeTaskStarvationCount": 1_000}
        await self.devtools.send("Emulation.setVirtualTimePolicy", settings)
