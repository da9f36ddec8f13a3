"""`vidmap validate`."""

from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from crawler.config.options import Options
from crawler.config.target import Target, parse_target
from crawler.run.counts import counted, exit_status, severity_counts
from exporters.validate import validate
from pipelines.errors import UsageError
from pipelines.rules import Ignores
from vidmap.cli.terminal import print_json, say, show_findings

if TYPE_CHECKING:
    from crawler.run.connection import SitemapOpener


def run(options: Options, subject: str) -> int:
    target = parse_target(subject, wants_file=True)
    with ExitStack() as held:
        result = validate(
            str(target), _Opener(target, options, held), Ignores(list(options.ignore))
        )
    if options.json:
        print_json(result)
    else:
        show_findings(result.findings, most_per_rule=10, totals=result.totals)
    sizes = (
        counted(result.files, "file"),
        counted(result.urls, "URL"),
        counted(result.videos, "video"),
    )
    say(f"{', '.join(sizes)}: {severity_counts(result.counts)}", error=options.json)
    return exit_status(result.counts, options.fail_on or "error")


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
        from crawler.run.connection import SitemapOpener, connect

        session = Session(self._options, self._target, Scope(self._target.url or NOWHERE))
        return SitemapOpener(self._held.enter_context(connect(session)), session)
