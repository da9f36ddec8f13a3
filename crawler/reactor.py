"""Running a spider from ordinary code.

Twisted's reactor can start only once in a process. So it lives in a thread of its own, where any
number of spiders can run, and the caller's thread, event loop and logging stay as they are.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from twisted.internet import asyncioreactor

from crawler.project import user_settings
from pipelines.errors import RunError

T = TypeVar("T")

_SECONDS_BETWEEN_TICKS = 0.25
_SECONDS_TO_STOP = 20

_starting = threading.Lock()
# By process id, because a forked child has the reactor but not its thread.
_loops: dict[int, asyncio.AbstractEventLoop] = {}


def project_settings(publishes: bool = False) -> Settings:
    """Scrapy's settings for one run, with the user's own."""
    settings = Settings()
    settings.setdict({"LOG_VERSIONS": [], "STATS_DUMP": False}, "command")
    # It would add a handler to the caller's root logger.
    del settings["EXTENSIONS_BASE"]["scrapy.extensions.logcount.LogCount"]
    if added := user_settings(publishes):
        settings.setdict(added, "project")
    else:
        _leave_out_unused_components(settings)
    return settings


def _leave_out_unused_components(settings: Settings) -> None:
    """With no component of the user's, nothing would read Scrapy's stats or the video items."""
    settings.set("VIDMAP_VIDEO_ITEMS", False, "command")
    settings["EXTENSIONS_BASE"].clear()
    settings["SPIDER_MIDDLEWARES_BASE"].clear()
    middlewares = settings["DOWNLOADER_MIDDLEWARES_BASE"]
    for path in list(middlewares):
        if not path.endswith(("HttpCompressionMiddleware", "HttpProxyMiddleware")):
            del middlewares[path]


class RunningSpider:
    """A spider on the reactor's thread. `ended` holds its failure, if it has one."""

    def __init__(self, spider: type[Spider], settings: Settings, **arguments: Any) -> None:
        self._crawler = Crawler(spider, settings)
        self.ended = submit(self._run(arguments))

    def wait(self, tick: Callable[[], None] = lambda: None) -> None:
        """Block until it ends, calling `tick` now and then. Ctrl-C stops it."""
        try:
            while not wait([self.ended], _SECONDS_BETWEEN_TICKS).done:
                tick()
        except BaseException:
            self.stop()
            raise
        self.ended.result()

    def stop(self) -> None:
        if interrupt := getattr(self._crawler.spider, "interrupt", None):
            interrupt()
        submit(self._crawler.stop_async(mode="fast"))
        wait([self.ended], _SECONDS_TO_STOP)

    async def _run(self, arguments: dict[str, Any]) -> None:
        await self._crawler.crawl_async(**arguments)
        if error := getattr(self._crawler.spider, "error", None):
            raise error


def submit(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    """Run a coroutine on the reactor's thread, which starts when it is first needed."""
    try:
        with _starting:
            if os.getpid() not in _loops:
                _loops[os.getpid()] = _start_reactor()
    except BaseException:
        coroutine.close()
        raise
    return asyncio.run_coroutine_threadsafe(coroutine, _loops[os.getpid()])


def _start_reactor() -> asyncio.AbstractEventLoop:
    if "twisted.internet.reactor" in sys.modules:
        raise RunError(
            "This process already has a Twisted reactor, or was forked from one that has. Call "
            "vidmap in a new process, or run crawler.spiders.videos.VideosSpider on that reactor."
        )
    started: Future[asyncio.AbstractEventLoop] = Future()

    def run_reactor() -> None:
        try:
            # The default loop on Windows is a Proactor, which the reactor refuses.
            loop = asyncio.SelectorEventLoop()
            asyncioreactor.install(loop)  # type: ignore[no-untyped-call]
            from twisted.internet import reactor

            loop.call_soon(started.set_result, loop)
            reactor.run(installSignalHandlers=False)  # type: ignore[misc, call-arg]
        except Exception as error:
            started.set_exception(RunError(f"Twisted's reactor could not start: {error}"))

    threading.Thread(target=run_reactor, name="vidmap-reactor", daemon=True).start()
    return started.result()
