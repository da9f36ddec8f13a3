"""The Python API. Each function imports its command when called, so `import vidmap` is quick."""

from __future__ import annotations

from collections.abc import Callable
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, TypeVar, overload

from pipelines.errors import as_vidmap_errors

if TYPE_CHECKING:
    from crawler.config.options import Options
    from exporters.audit.audit_json import AuditResult
    from exporters.publish.report import Report
    from exporters.validate import Validation
    from pipelines.model.video import Video
    from vidmap.commands.past_runs import History
    from vidmap.commands.submitting import SubmitResult
    from vidmap.sites.outcomes import SitesResult

Location = str | PathLike[str]
T = TypeVar("T")


@overload
def crawl(target: Location, **options: Any) -> Report: ...
@overload
def crawl(target: None = None, **options: Any) -> Report | SitesResult: ...
@as_vidmap_errors()
def crawl(target: Location | None = None, **options: Any) -> Report | SitesResult:
    """Crawl a URL, a host name or a build folder, and publish its sitemap."""
    from vidmap.commands.crawling import run

    return _run("crawl", run, target, options)


@overload
def audit(target: Location, **options: Any) -> AuditResult: ...
@overload
def audit(target: None = None, **options: Any) -> AuditResult | SitesResult: ...
@as_vidmap_errors()
def audit(target: Location | None = None, **options: Any) -> AuditResult | SitesResult:
    """Crawl a site, write the audit's report, and return what audit.json holds."""
    from vidmap.commands.auditing import read_result, run

    return _run("audit", lambda each: read_result(run(each).folder), target, options)


@overload
def export(target: Location, **options: Any) -> Report: ...
@overload
def export(target: None = None, **options: Any) -> Report | SitesResult: ...
@as_vidmap_errors()
def export(target: Location | None = None, **options: Any) -> Report | SitesResult:
    """Publish any format from the saved state, with no crawl."""
    from vidmap.commands.exporting import run

    return _run("export", run, target, options)


@overload
def submit(target: Location, **options: Any) -> SubmitResult: ...
@overload
def submit(target: None = None, **options: Any) -> SubmitResult | SitesResult: ...
@as_vidmap_errors()
def submit(target: Location | None = None, **options: Any) -> SubmitResult | SitesResult:
    """Check that the published sitemap is live, and tell the search engines."""
    from vidmap.commands.submitting import run

    return _run("submit", run, target, options)


@overload
def history(target: Location, **options: Any) -> History: ...
@overload
def history(target: None = None, **options: Any) -> History | SitesResult: ...
@as_vidmap_errors()
def history(target: Location | None = None, **options: Any) -> History | SitesResult:
    """List the runs of the last 90 days, newest first, with no request."""
    from vidmap.commands.past_runs import run

    return _run("history", run, target, options)


@as_vidmap_errors()
def validate(target: Location, **options: Any) -> Validation:
    """Check a sitemap, an index or an mRSS feed, in a file or at a URL."""
    from crawler.config.load import load_options
    from vidmap.commands.validating import run

    file = options.pop("config", None)
    return run(load_options("validate", options, file), fspath(target))


@as_vidmap_errors()
def extract(html: str | bytes, url: str) -> list[Video]:
    """The videos of one page. It makes no request, and reads no state or settings."""
    from vidmap.commands.extract import run

    return run(html, url)


def _run(
    command: str, run: Callable[[Options], T], target: Location | None, given: dict[str, Any]
) -> T | SitesResult:
    from crawler.config.sites import Sites, load

    file = given.pop("config", None)
    loaded = load(command, {"target": target} | given, file)
    if not isinstance(loaded, Sites):
        return run(loaded)
    from vidmap.sites.fleet import run_sites
    from vidmap.sites.outcomes import result_of

    return result_of(run_sites(loaded))
