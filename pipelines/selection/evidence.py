"""The results of checks, as the rules ask for them."""

from functools import lru_cache

from pipelines.checks.robots import Rules, robots_url, rules_of
from pipelines.model.checks import Check, CheckRequest, State
from pipelines.model.tasks import Kind
from pipelines.selection.policy import Policy
from pipelines.store import Store
from pipelines.urls import origin_of

_UNANSWERED = Check(State.UNKNOWN)
_HOSTS_REMEMBERED = 256


class Evidence:
    """Good for as long as the store does not change."""

    def __init__(self, store: Store, policy: Policy) -> None:
        self._checks = store.checks
        self.is_shared_image = store.pages.is_shared_image
        self._unruled_origin = None if policy.obey_site_blocks else origin_of(policy.site)
        self._robots = lru_cache(_HOSTS_REMEMBERED)(self._read_robots)

    def check(self, kind: Kind, url: str) -> Check:
        return self._checks.get(kind, url) or _UNANSWERED

    def allows(self, url: str, agent: str) -> bool:
        rules = self._robots(origin_of(url))
        return rules is None or rules.allows(url, agent)

    def _read_robots(self, origin: str) -> Rules | None:
        if origin == self._unruled_origin:
            return None
        text = self.check(Kind.ROBOTS, robots_url(origin)).text
        return rules_of(text) if text else None


class RecordedEvidence(Evidence):
    """Notes every question, so that the checks that are made are those that verdicts rest on."""

    def __init__(self, store: Store, policy: Policy, page_url: str) -> None:
        super().__init__(store, policy)
        self._page_url = page_url
        self.wants: dict[CheckRequest, None] = {}

    def check(self, kind: Kind, url: str) -> Check:
        self.wants[CheckRequest(kind, url, None if kind is Kind.ROBOTS else self._page_url)] = None
        return super().check(kind, url)
