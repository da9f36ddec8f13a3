"""Load and check the user's patterns, overrides and selectors, and build the `Judge`."""

import hashlib
import json
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from crawler.config.fingerprint import extraction_fingerprint
from crawler.config.options import Options
from exporters.publish.watch_pages.rendering import PageRenderer
from pipelines.errors import UsageError
from pipelines.overrides.loading import load_overrides
from pipelines.patterns import Exclusions
from pipelines.rules import Ignores
from pipelines.selection import Judge
from pipelines.selection.check_results import Policy
from pipelines.selectors import Selectors
from pipelines.store import Store
from pipelines.urls.providers import Providers
from pipelines.urls.rewrite import Rewriter


class Judging:
    def __init__(self, options: Options, publishes: bool = False) -> None:
        self.providers = Providers(options.providers)
        self.excluded = Exclusions(options.include, options.exclude)
        self.ignores = Ignores(list(options.ignore))
        self._overrides = load_overrides(map(Path, options.overrides), options.override)
        self._selectors = Selectors(options.selector)
        self._options = options
        if publishes and options.watch_template:
            if not options.watch_pages:
                raise UsageError("--watch-template needs --watch-pages, the path to write them to.")
            PageRenderer(Path(options.watch_template), options.timezone)
        self._publishes = publishes

    def judge(self, store: Store, site: str, staging_sites: Iterable[str] = ()) -> Judge:
        """Overrides may name the site by any of its `staging_sites`."""
        options = self._options
        if options.public_url:
            self._overrides.move(Rewriter(each, site) for each in staging_sites)
        output_url = (options.output_url or site) if self._publishes else None
        ingredients = (
            extraction_fingerprint(),
            (site, output_url, options.staging, options.include, options.exclude),
            (options.watch_pages, options.seek_param),
            json.dumps([options.providers, options.selector], sort_keys=True),
            self._overrides.rows,
            self._overrides.unmatched(among=()),
        )
        policy = Policy(
            now=datetime.fromtimestamp(time.time(), UTC),
            site=site,
            providers=self.providers,
            overrides=self._overrides,
            selectors=self._selectors,
            excluded=self.excluded,
            obey_site_blocks=not options.staging,
            output_url=output_url,
            watch_pages_url=output_url
            and options.watch_pages
            and f"{output_url}{options.watch_pages}/",
            seek_parameter=options.seek_param,
            timezone=options.timezone,
            fingerprint=hashlib.sha256(ascii(ingredients).encode()).hexdigest()[:16],
        )
        return Judge(store, policy)
