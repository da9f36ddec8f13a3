"""Start Chromium and Playwright's driver when first needed, and again if either dies."""

import asyncio
import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Browser, Error, Page, Playwright, async_playwright

from crawler.render.rendering import RenderFailed
from pipelines.errors import UsageError
from pipelines.model.measurements import VIEWPORT, Box

logger = logging.getLogger(__name__)

_FEATURES_OFF = (
    # These would load parts of the browser's window for each page.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI"),
    *("PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    # This list replaces Playwright's own. These are the entries of that list that affect requests.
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
# The driver gives a frozen browser 30 seconds, and then kills it.
_TIME_TO_STOP = 40
_DESKTOP = Box(0, 0, 1280, 1024)


class Chromium:
    def __init__(self, executable: str) -> None:
        self._executable = executable
        self._driver: asyncio.Task[Playwright] | None = None
        self._browser: Browser | None = None
        self._dead: Browser | None = None
        self._starting = asyncio.Lock()
        self._closed = False
        # Chromium refuses to run its sandbox as root.
        self._sandboxed = os.name != "posix" or os.geteuid() != 0

    async def close(self) -> None:
        self._closed = True
        await self._stop()

    async def running(self) -> Browser:
        """Return the browser, starting it and its driver if they are not running."""
        async with self._starting:
            if self._browser is None:
                self._browser = await self._first_launch()
            elif self._browser is self._dead or not self._browser.is_connected():
                await self._stop()
                try:
                    self._browser = await self._launch()
                except Error as error:
                    raise RenderFailed("the browser crashed") from error
            return self._browser

    async def answers(self, browser: Browser) -> bool:
        """Check that neither the browser nor its driver is dead or frozen."""
        try:
            async with asyncio.timeout(_TIME_TO_ANSWER):
                await (await browser.new_browser_cdp_session()).detach()
        except Exception:
            self._dead = browser if browser is self._browser else self._dead
            return False
        return True

    async def _stop(self) -> None:
        """Stop the driver. It closes its browser and waits for it, even one that is starting."""
        if starting := self._driver:
            try:
                await asyncio.wait_for((await starting).stop(), _TIME_TO_STOP)
            except Exception:
                logger.debug("The browser's driver did not stop cleanly", exc_info=True)
            self._driver = None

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
        if self._closed:
            raise asyncio.CancelledError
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
async def blank_page(browser: Browser, user_agent: str, phone: bool) -> AsyncIterator[Page]:
    """Open a page that shares no cookies, storage or process with any other."""
    size = VIEWPORT if phone else _DESKTOP
    context = await browser.new_context(
        user_agent=user_agent,
        viewport={"width": size.width, "height": size.height},
        is_mobile=phone,
        has_touch=phone,
        service_workers="block",
        accept_downloads=False,
    )
    try:
        yield await context.new_page()
    finally:
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(context.close(), _TIME_TO_CLOSE)
