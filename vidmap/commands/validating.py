"""Check a sitemap, an index or a feed, in a file or at a URL."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from crawler.config.options import Options
from crawler.config.target import Target, parse_target
from exporters.validate import Validation, validate
from pipelines.errors import UsageError
from pipelines.rules import Ignores

if TYPE_CHECKING:
    from crawler.spiders.download import SitemapOpener


def run(options: Options, subject: str) -> Validation:
    if options.fail_on == "new":
        raise UsageError("validate remembers no earlier run, so it cannot --fail-on new.")
    target = parse_target(subject, wants_file=True)
    with ExitStack() as held:
        return validate(str(target), _Opener(target, options, held), Ignores(list(options.ignore)))


class _Opener:
    """Scrapy is started only if there is something to download."""

    def __init__(self, target: Target, options: Options, held: ExitStack) -> None:
        if target.path and target.path.is_dir():
            raise UsageError(f"{target} is a folder. Name a sitemap or a feed.")
        self._target = target
        self._options = options
        self._held = held

    def __call__(self, location: str) -> BinaryIO:
        if "://" not in location:
            return Path(location).open("rb")
        if self._target.path and self._options.no_external:
            raise PermissionError("--no-external is set")
        return self._downloads.open(location)

    @cached_property
    def _downloads(self) -> "SitemapOpener":
        from crawler.config.scope import Scope
        from crawler.net.session import NOWHERE, Session
        from crawler.spiders.download import SitemapOpener, connect

        session = Session(self._options, self._target, Scope(self._target.url or NOWHERE))
        return SitemapOpener(self._held.enter_context(connect(session)), session)
