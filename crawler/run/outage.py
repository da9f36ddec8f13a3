"""After many failures in a row, the start page tells a broken section from an outage."""

import asyncio

from crawler.net.client import Client
from crawler.net.messages import Ask
from crawler.run.progress import Progress
from crawler.run.start_page import Landing
from pipelines.checks.robots import robots_url
from pipelines.errors import RunError
from pipelines.urls import host_of

_REVIVAL_DELAYS = (1, 2, 4)


class SiteDown(RunError):
    pass


class OutageWatch:
    def __init__(self, client: Client, landing: Landing, progress: Progress) -> None:
        self._client = client
        self._url = landing.url if landing.result else robots_url(landing.url)
        self._pace = client.pace(host_of(landing.url))
        self._progress = progress
        self._reviving = asyncio.Lock()

    async def see_that_site_answers(self) -> None:
        pace = self._pace
        if not pace.failing:
            return
        async with self._reviving:
            for delay in _REVIVAL_DELAYS:
                if not pace.failing:
                    return
                await asyncio.sleep(delay)
                answer = await self._client.once(Ask(self._url, html_only=True))
                if pace.out_of_patience:
                    break
            if pace.failing:
                raise SiteDown(
                    f"Outage: the site stopped answering ({answer.problem}) after "
                    f"{self._progress.visited:,} pages.\n"
                    "Nothing was replaced. Run again when the site answers."
                )
