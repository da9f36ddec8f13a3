"""What verdicts depend on besides the pages: the settings, the date and the results of checks."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from pipelines.checks.robots import Rules, robots_url, rules_of
from pipelines.model.answers import Check, CheckRequest, State
from pipelines.model.page import Page
from pipelines.model.tasks import Kind
from pipelines.overrides import Overrides
from pipelines.patterns import Exclusions
from pipelines.selectors import Selectors
from pipelines.store import Store
from pipelines.urls import origin_of
from pipelines.urls.providers import Providers
from pipelines.values.dates import instant
from pipelines.values.durations import DAY

_UNANSWERED = Check(State.UNKNOWN)
_HOSTS_REMEMBERED = 256


@dataclass(kw_only=True)
class Policy:
    now: datetime
    # The site's base URL, ending in "/".
    site: str
    providers: Providers = field(default_factory=Providers)
    overrides: Overrides = field(default_factory=Overrides)
    selectors: Selectors = field(default_factory=Selectors)
    # Whether the user has ruled a page's URL out.
    excluded: Exclusions = field(default_factory=lambda: Exclusions((), ()))
    # False for a staging site, whose own robots.txt and noindex do not hold for the public one.
    obey_site_blocks: bool = True
    # Where the output folder is served. None where no frame is published, as in an audit.
    output_url: str | None = None
    # The URL of the folder that `--watch-pages` writes to.
    watch_pages_url: str | None = None
    seek_parameter: str | None = None
    timezone: str | None = None

    # A hash of the settings above. Stored results stand only for the same one.
    fingerprint: str = ""
    # The earliest moment that was asked about and is still to come. Results stand until then.
    next_change: float = math.inf

    def reads(self, page: Page) -> bool:
        """What vidmap wrote is never a source of what it publishes."""
        return not (page.facts.generated and self.output_url)

    def has_come(self, moment: float) -> bool:
        """Whether a time, in seconds since 1970, is now or earlier."""
        if moment <= self.now.timestamp():
            return True
        self.next_change = min(self.next_change, moment)
        return False

    def has_passed(self, deadline: str) -> bool:
        """Whether a W3C date is over. A bare day lasts to its end."""
        return self.has_come(instant(deadline).timestamp() + (0 if "T" in deadline else DAY))

    def is_future(self, date: str) -> bool:
        # Somewhere it is already tomorrow, but a later date is simply wrong.
        return not self.has_come(instant(date).timestamp() - DAY)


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
