"""Running the spider from ordinary code.

Twisted's reactor can start only once in a process, so it lives in a thread of its own, and any
number of spiders can run on it one after another.
"""

import asyncio
import gc
import logging
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from functools import cache
from typing import Any, TypeVar

from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.log import configure_logging
from scrapy.utils.reactor import install_reactor

from crawler.net.dns import forget_addresses
from crawler.run.work import Work
from crawler.spiders.videos import VideosSpider

T = TypeVar("T")

_TICK = 0.25
_TIME_TO_STOP = 20


class Running:
    """A spider at work."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._crawler = Crawler(VideosSpider, Settings({"LOG_VERSIONS": [], "STATS_DUMP": False}))
        self.ended = submit(self._run())

    async def _run(self) -> None:
        forget_addresses()
        await self._crawler.crawl_async(work=self._work)
        spider = self._crawler.spider
        if isinstance(spider, VideosSpider) and spider.error:
            raise spider.error

    def stop(self) -> None:
        self._work.interrupted.set()
        submit(self._crawler.stop_async(mode="fast"))
        wait([self.ended], _TIME_TO_STOP)


def run(work: Work, tick: Callable[[], None] = lambda: None) -> None:
    running = Running(work)
    try:
        while not wait([running.ended], _TICK).done:
            tick()
    except BaseException:
        running.stop()
        raise
    running.ended.result()


def submit(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    return asyncio.run_coroutine_threadsafe(coroutine, _loop())


@cache
def _loop() -> asyncio.AbstractEventLoop:
    configure_logging({"LOG_INSTALL_ROOT_HANDLER": False})
    # What Scrapy would log about a request ends up as a finding instead.
    logging.getLogger("scrapy").setLevel(logging.CRITICAL)
    # The modules loaded so far are never garbage.
    gc.freeze()
    loop = asyncio.new_event_loop()

    def run_reactor() -> None:
        asyncio.set_event_loop(loop)
        install_reactor("twisted.internet.asyncioreactor.AsyncioSelectorReactor")
        from twisted.internet import reactor

        reactor.run(installSignalHandlers=False)  # type: ignore[misc, call-arg]

    threading.Thread(target=run_reactor, name="reactor", daemon=True).start()
    return loop
