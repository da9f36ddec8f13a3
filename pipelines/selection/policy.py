"""The settings and the date on which verdicts depend."""

from dataclasses import dataclass, field
from datetime import datetime

from pipelines.overrides import Overrides
from pipelines.patterns import Exclusions
from pipelines.selectors import Selectors
from pipelines.urls.providers import Providers


@dataclass(frozen=True, kw_only=True)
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
