"""The Python API. Each function imports its command when called, so `import vidmap` is quick."""

from __future__ import annotations

from os import PathLike, fspath
from typing import TYPE_CHECKING, Any

from pipelines.errors import as_vidmap_errors

if TYPE_CHECKING:
    from crawler.config.options import Options
    from exporters.audit.audit_json import AuditResult
    from exporters.publish.report import Report
    from exporters.validate import Validation
    from pipelines.model.video import Video
    from vidmap.commands.past_runs import History
    from vidmap.commands.submitting import SubmitResult

Location = str | PathLike[str]


@as_vidmap_errors()
def crawl(target: Location | None = None, **options: Any) -> Report:
    """Crawl a URL, a host name or a build folder, and publish its sitemap."""
    from vidmap.commands.crawling import run

    return run(_options("crawl", target, options))


@as_vidmap_errors()
def audit(target: Location | None = None, **options: Any) -> AuditResult:
    """Crawl a site, write the audit's report, and return what audit.json holds."""
    from vidmap.commands.auditing import read_result, run

    return read_result(run(_options("audit", target, options)).folder)


@as_vidmap_errors()
def export(target: Location | None = None, **options: Any) -> Report:
    """Publish any format from the saved state, with no crawl."""
    from vidmap.commands.exporting import run

    return run(_options("export", target, options))


@as_vidmap_errors()
def submit(target: Location | None = None, **options: Any) -> SubmitResult:
    """Check that the published sitemap is live, and tell the search engines."""
    from vidmap.commands.submitting import run

    return run(_options("submit", target, options))


@as_vidmap_errors()
def history(target: Location | None = None, **options: Any) -> History:
    """List the runs of the last 90 days, newest first, with no request."""
    from vidmap.commands.past_runs import run

    return run(_options("history", target, options))


@as_vidmap_errors()
def validate(target: Location, **options: Any) -> Validation:
    """Check a sitemap, an index or an mRSS feed, in a file or at a URL."""
    from vidmap.commands.validating import run

    return run(_options("validate", None, options), fspath(target))


@as_vidmap_errors()
def extract(html: str | bytes, url: str) -> list[Video]:
    """The videos of one page. It makes no request, and reads no state or settings."""
    from vidmap.commands.extract import run

    return run(html, url)


def _options(command: str, target: Location | None, given: dict[str, Any]) -> Options:
    from crawler.config.load import load_options

    file = given.pop("config", None)
    return load_options(command, {"target": target} | given, file)
