"""Open pages in the browser, a few at a time. Playwright is imported when the first one opens."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

import loky
from w3lib.encoding import html_to_unicode

from crawler.net.session import Session
from crawler.render.installation import find_chromium
from crawler.render.loops import BrowserLoop
from crawler.render.relay import Relay
from crawler.render.rendering import RenderFailed
from pipelines.model.answers import FetchResult

if TYPE_CHECKING:
    from crawler.render.browser import Chromium
    from crawler.render.tab import Tab

logger = logging.getLogger(__name__)

T = TypeVar("T")

_TABS_PER_CORE = 2


class Tabs:
    def __init__(self, relay: Relay, session: Session) -> None:
        self.relay = relay
        self.most = min(session.options.concurrency, _TABS_PER_CORE * loky.cpu_count())
        self._session = session
        self._executable = find_chromium(session.options.browser)
        self._started: tuple[BrowserLoop, Chromium] | None = None
        self._closed = False

    async def close(self) -> None:
        self._closed = True
        self.relay.close()
        if self._started:
            loop, chromium = self._started
            try:
                await loop.run(chromium.close())
            finally:
                await loop.close()

    async def open(
        self, page: FetchResult, visit: Callable[["Tab"], Awaitable[T]], phone: bool = False
    ) -> T:
        """Show a fetched page in a new tab, and return what `visit` finds there.

        After a hang or a crash it is tried once more, and then `RenderFailed` is raised.
        """
        page = _as_utf8(page)
        try:
            return await self._open(page, visit, phone)
        except RenderFailed:
            logger.debug("Rendering %s again", page.url, exc_info=True)
            return await self._open(page, visit, phone)

    async def _open(
        self, page: FetchResult, visit: Callable[["Tab"], Awaitable[T]], phone: bool
    ) -> T:
        from crawler.render.browser import Chromium
        from crawler.render.tab import Tab

        if self._closed:
            raise asyncio.CancelledError
        self._started = self._started or (BrowserLoop(), Chromium(self._executable))
        loop, chromium = self._started
        return await loop.run(Tab(self.relay, self._session, page, phone).run(chromium, visit))


def _as_utf8(page: FetchResult) -> FetchResult:
    """Make the browser read the same text as the extractors, whatever it would have guessed."""
    _, html = html_to_unicode(page.headers.get("content-type", ""), page.body, url=page.url)
    headers = page.headers | {"content-type": "text/html; charset=utf-8"}
    return FetchResult(page.url, 200, headers, html.encode())
