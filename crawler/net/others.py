"""Hosts other than the site's. They only add detail, so they may not hold up the run."""

from dataclasses import replace

from crawler.net.messages import HOST_ABANDONED, Fetch, FetchRequest, FetchResult
from crawler.net.throttle import Throttle

_CONCURRENCY = 4
# All in seconds.
_PATIENCE = 10
_TIMEOUT = 10
_BUDGET = 60


class OtherHost:
    """Abandons a host that keeps failing, or whose timeouts and delays use up its time budget."""

    def __init__(self, concurrency: int, interval: float, timeout: float) -> None:
        self.throttle = Throttle(min(concurrency, _CONCURRENCY), interval, _PATIENCE)
        self.crawl_delay = 0.0
        self._timeout = min(timeout, _TIMEOUT)
        self._spent = 0.0

    async def once(self, request: FetchRequest, fetch: Fetch) -> FetchResult:
        # Charge the delay before waiting, so that no queue builds up behind a long one.
        self._spent += self.crawl_delay
        if self.throttle.failing or self._spent > _BUDGET:
            return FetchResult.failure(request.url, HOST_ABANDONED)
        async with self.throttle:
            # A request whose delay was charged is sent, whatever later ones have spent.
            if self.throttle.failing or (self._spent > _BUDGET and not self.crawl_delay):
                return FetchResult.failure(request.url, HOST_ABANDONED)
            timeout = request.timeout or self._timeout
            response = await fetch(replace(request, timeout=timeout))
            self.throttle.note(response)
        self._spent += timeout * 2 if response.timed_out else response.retry_after or 0
        return response
