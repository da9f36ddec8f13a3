"""Hosts other than the site's. They only add detail, so they may not hold up the run."""

from dataclasses import replace

from crawler.net.messages import Fetch, FetchRequest, FetchResult
from crawler.net.throttle import Throttle
from pipelines.model.fault import Fault

_CONCURRENCY = 4
# All in seconds.
_PATIENCE = 10
_TIMEOUT = 10
_BUDGET = 60

_ABANDONED = Fault("not-checked", "a host that is down or busy")


class OtherHost:
    """It is asked until it keeps failing, or has spent its budget on silence, pauses and delay."""

    def __init__(self, concurrency: int, interval: float, timeout: float) -> None:
        self.throttle = Throttle(min(concurrency, _CONCURRENCY), interval, _PATIENCE)
        self.crawl_delay = 0.0
        self._timeout = min(timeout, _TIMEOUT)
        self._spent = 0.0

    async def once(self, request: FetchRequest, fetch: Fetch) -> FetchResult:
        # A delay is paid for before the wait, so that no queue builds up behind a long one.
        self._spent += self.crawl_delay
        if self.throttle.failing or self._spent > _BUDGET:
            return FetchResult.failure(request.url, _ABANDONED)
        async with self.throttle:
            # A turn that was paid for is kept, whatever later ones have spent.
            if self.throttle.failing or (self._spent > _BUDGET and not self.crawl_delay):
                return FetchResult.failure(request.url, _ABANDONED)
            timeout = request.timeout or self._timeout
            answer = await fetch(replace(request, timeout=timeout))
            self.throttle.note(answer)
        self._spent += timeout * 2 if answer.timed_out else answer.retry_after or 0
        return answer
