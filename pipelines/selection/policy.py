"""The settings and the date on which verdicts depend."""

import math
from dataclasses import dataclass, field
from datetime import datetime

from pipelines.overrides import Overrides
from pipelines.patterns import Exclusions
from pipelines.selectors import Selectors
from pipelines.urls.providers import Providers
from pipelines.values.dates import instant
from pipelines.values.durations import DAY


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

    # A hash of the settings above. Stored results stand only for the same one.
    fingerprint: str = ""
    # The earliest moment that was asked about and is still to come. Results stand until then.
    next_change: float = math.inf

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
