"""The Chromium process: started when first needed, and again after a crash."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Browser, Error, Page, Playwright, async_playwright

from crawler.render.rendering import RenderFailed
from pipelines.errors import UsageError

logger = logging.getLogger(__name__)

_FEATURES_OFF = (
    # For each page, these would load parts of a window that nobody sees.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI"),
    *("PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    # This list takes the place of Playwright's, of which these change what becomes of a request.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "AvoidCorsURLLoaderRestartOnRedirect"),
    *("PaintHolding", "DestroyProfileOnBrowserClose", "MediaRouter", "OptimizationHints"),
)
_SWITCHES = (
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # No name or address resolves, so whatever `traffic` does not answer goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-remote-fonts",
    "--disable-gpu",
)
_TIME_TO_CLOSE = 5
_TIME_TO_ANSWER = 10


class Chromium:
    def __init__(self, executable: str) -> None:
        self._executable = executable
        self._driver: asyncio.Task[Playwright] | None = None
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._closed = False
        # Chromium refuses to run its sandbox as root.
        self._sandboxed = os.name != "posix" or os.geteuid() != 0

    async def close(self) -> None:
        self._closed = True
        if starting := self._driver:
            # The driver closes its browsers and waits for them, even one that is still starting.
            await (await starting).stop()

    async def running(self) -> Browser:
        async with self._starting:
            if self._closed:
                raise asyncio.CancelledError
            if not self._browser:
                self._browser = await self._first_launch()
            elif not self._browser.is_connected():
                try:
                    self._browser = await self._launch()
                except Error as error:
                    raise RenderFailed("the browser crashed") from error
            return self._browser

    async def _first_launch(self) -> Browser:
        try:
            return await self._launch()
        except Error as error:
            logger.debug("%s", error)
            if self._closed or not self._sandboxed:
                raise UsageError(
                    f"{self._executable} did not start as Chromium does. "
                    "Name another with --browser; --verbose shows what it said."
                ) from None
        self._sandboxed = False
        browser = await self._first_launch()
        logger.warning("Chromium's sandbox cannot run here, so pages are rendered without it.")
        return browser

    async def _launch(self) -> Browser:
        self._driver = self._driver or asyncio.ensure_future(async_playwright().start())
        driver = await asyncio.shield(self._driver)
        return await driver.chromium.launch(
            executable_path=self._executable,
            args=_SWITCHES,
            chromium_sandbox=self._sandboxed,
            handle_sigint=False,
            # The settings may hold credentials.
            env={name: text for name, text in os.environ.items() if not name.startswith("VIDMAP_")},
        )


@asynccontextmanager
async def blank_page(browser: Browser, user_agent: str) -> AsyncIterator[Page]:
    """It shares no cookies, storage or process with any other."""
    context = await browser.new_context(
        user_agent=user_agent,
        viewport={"width": 1280, "height": 1024},
        service_workers="block",
        accept_downloads=False,
    )
    try:
        yield await context.new_page()
    finally:
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(context.close(), _TIME_TO_CLOSE)


async def close_if_frozen(browser: Browser) -> None:
    """The next page then starts another."""
    try:
        probe = await asyncio.wait_for(browser.new_browser_cdp_session(), _TIME_TO_ANSWER)
        await probe.detach()
    except TimeoutError:
        await browser.close()
