"""Look up the stored results of checks."""

from functools import lru_cache

from pipelines.checks.robots import Rules, robots_url, rules_of
from pipelines.model.checks import Check, CheckRequest, State
from pipelines.model.tasks import Kind
from pipelines.selection.policy import Policy
from pipelines.store import Store
from pipelines.urls import origin_of

_UNANSWERED = Check(State.UNKNOWN)
_HOSTS_REMEMBERED = 256


class CheckResults:
    """It caches robots.txt rules, so use a new one whenever the store has changed."""

    def __init__(self, store: Store, policy: Policy, newer: Store | None = None) -> None:
        self.policy = policy
        self._checks = store.checks
        # Results that take precedence, such as those of an inspection.
        self._newer = newer.checks if newer else None
        self._ignored_origin = None if policy.obey_site_blocks else origin_of(policy.site)
        self._robots = lru_cache(_HOSTS_REMEMBERED)(self._read_robots)

    def check(self, kind: Kind, url: str) -> Check:
        newer = self._newer.get(kind, url) if self._newer else None
        return newer or self._checks.get(kind, url) or _UNANSWERED

    def allows(self, url: str, agent: str) -> bool:
        """Whether the robots.txt of the URL's host lets the agent fetch it."""
        rules = self._robots(origin_of(url))
        return rules is None or rules.allows(url, agent)

    def _read_robots(self, origin: str) -> Rules | None:
        if origin == self._ignored_origin:
            return None
        text = self.check(Kind.ROBOTS, robots_url(origin)).text
        return rules_of(text) if text else None


class RecordingCheckResults(CheckResults):
    """Records each look-up, so that a crawl makes only the checks that a verdict needs."""

    def __init__(self, store: Store, policy: Policy, page_url: str) -> None:
        super().__init__(store, policy)
        self._page_url = page_url
        self.requests: dict[CheckRequest, None] = {}

    def check(self, kind: Kind, url: str) -> Check:
        referer = None if kind is Kind.ROBOTS else self._page_url
        self.requests[CheckRequest(kind, url, referer)] = None
        return super().check(kind, url)
