"""`vidmap submit`."""

from collections.abc import Iterator

from crawler.config.options import Options
from exporters.engines.search_console import SitemapStatus
from pipelines.values.numbers import counted
from vidmap.cli.terminal import print_json, say
from vidmap.commands import submitting


def run(options: Options) -> int:
    try:
        result = submitting.run(options)
    except submitting.NotSubmitted as refusal:
        result = refusal.report
    if options.json:
        print_json(result)
    for line in result_lines(result, options):
        say(line, error=options.json)
    for line in (result.error or "").splitlines():
        say(line, error=True)
    return submitting.NotSubmitted.exit_status if result.error else 0


def result_lines(result: submitting.SubmitResult, options: Options) -> Iterator[str]:
    yield f"{result.sitemap_url} is live, with {counted(result.pages, 'page')}."
    if not (options.indexnow_key or options.search_console):
        yield "Nothing was sent. Name an engine with --indexnow-key or --search-console."
    if pages := result.indexnow:
        if total := pages.added + pages.changed + pages.removed:
            yield (
                f"IndexNow: sent {pages.sent:,} of {counted(total, 'page')} ({pages.added:,} "
                f"added, {pages.changed:,} changed, {pages.removed:,} removed)."
            )
        else:
            yield "IndexNow: no page has changed since the last submit."
    if google := result.search_console:
        yield f"Search Console: submitted the sitemap to the property {google.property}."
        yield _status_line(google.status)


def _status_line(status: SitemapStatus | None) -> str:
    if not status:
        return "Google gave no status for it."
    problems = f"{counted(status.errors, 'error')} and {counted(status.warnings, 'warning')}"
    if not status.last_downloaded:
        return f"It is pending: Google has not read it yet, and so far reports {problems}."
    videos = "" if status.videos is None else f"{counted(status.videos, 'video')}, "
    pending = " The new submission is pending." if status.pending else ""
    day = status.last_downloaded[:10]
    return f"Google last read it on {day}, and found {videos}{problems}.{pending}"
