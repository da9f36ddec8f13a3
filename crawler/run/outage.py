"""After many failures in a row, ask for the start page, to see whether the site is down."""

import asyncio

from crawler.net.client import Client
from crawler.net.messages import FetchRequest
from crawler.run.progress import Progress
from crawler.run.start_page import StartPage
from pipelines.checks.robots import robots_url
from pipelines.errors import RunError
from pipelines.urls import host_of

_REVIVAL_DELAYS = (1, 2, 4)


class SiteDown(RunError):
    pass


class OutageWatch:
    def __init__(self, client: Client, start_page: StartPage, progress: Progress) -> None:
        self._client = client
        self._url = start_page.url if start_page.result else robots_url(start_page.url)
        self._throttle = client.throttle(host_of(start_page.url))
        self._progress = progress
        self._reviving = asyncio.Lock()

    async def see_that_site_answers(self) -> None:
        throttle = self._throttle
        if not throttle.failing:
            return
        async with self._reviving:
            for delay in _REVIVAL_DELAYS:
                if not throttle.failing:
                    return
                await asyncio.sleep(delay)
                answer = await self._client.once(FetchRequest(self._url, html_only=True))
                if throttle.out_of_patience:
                    break
            if throttle.failing:
                raise SiteDown(
                    f"Outage: the site stopped answering ({answer.problem}) after "
                    f"{self._progress.visited:,} pages.\n"
                    "Nothing was replaced. Run again when the site answers."
                )
