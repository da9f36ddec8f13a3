"""`vidmap audit`."""

from collections.abc import Iterator

from crawler.config.options import Options
from crawler.run.wording import alarm_lines, coverage_line, exit_status, hints, row, severity_counts
from exporters.audit import AuditSummary
from exporters.audit.audit_json import ListingStatus, SearchConsoleSummary, VideoChange
from exporters.audit.findings_store import FileOf
from exporters.audit.sentences import extent
from pipelines.urls.display import readable
from pipelines.values.numbers import counted
from vidmap.cli.progress_bar import showing_progress
from vidmap.cli.terminal import print_bytes, say
from vidmap.commands import auditing
from vidmap.sites.language_tables import tables_to_add

_MOST_OBSTACLES = 3
_FUNNEL = {
    "found": "found",
    "listed": "listed",
    "watch_page": "on a watch page",
    "eligible": "eligible",
}
_LISTINGS = {
    ListingStatus.RIGHT: "present and right",
    ListingStatus.DIFFERENT: "different from the page",
    ListingStatus.GONE: "gone from the site",
    ListingStatus.UNLISTED: "missing",
}


def run(options: Options) -> int:
    with showing_progress() as observe:
        (summary, alarms, lost), out, file_of, _ = auditing.run(options, observe)
    if options.json:
        with (out / "audit.json").open("rb") as document:
            while chunk := document.read(2**20):
                print_bytes(chunk)
    fail_on = auditing.fail_on(options)
    only_new = fail_on == "new"
    lines = [
        *_losses(summary, lost),
        *_figures(summary),
        *(() if only_new else _advice(summary, file_of)),
    ]
    for line in (*lines, row("Written", ", ".join(summary.files))):
        say(line, error=options.json)
    for line in () if only_new else tables_to_add(summary.language_hosts, also=summary.site):
        say(line, error=options.json)
    for problem in summary.search_console.problems if summary.search_console else ():
        say(problem, error=True)
    for line in alarm_lines(alarms) if only_new else ():
        say(line, error=True)
    return exit_status(summary.counts, fail_on, alarms)


def _losses(summary: AuditSummary, first: list[VideoChange]) -> Iterator[str]:
    if first:
        yield row("Lost", f"{counted(summary.lost_count, 'video')}, no longer listed or eligible")
    yield from (row("", readable(f"{video.loc}: {video.why}")) for video in first)
    if more := summary.lost_count - len(first):
        yield row("", f"... and {more:,} more in the report")


def _figures(summary: AuditSummary) -> Iterator[str]:
    yield row("Videos", ", ".join(_funnel(summary)))
    yield from (row("Unchecked", caveat) for caveat in summary.caveats)
    if summary.previous_audit:
        videos = f"{summary.added_count:,} added, {summary.lost_count:,} lost"
        findings = f"{summary.fixed_count:,} fixed, {summary.new_count:,} new"
        findings += f", {summary.first_seen_count:,} first seen" * bool(summary.first_seen_count)
        yield row("Since last", f"{videos}, {findings}")
    yield (
        row("", summary.comparison)
        if summary.previous_audit
        else row("Since last", summary.comparison)
    )
    listed = (f"{summary.reconciliation[key]:,} {words}" for key, words in _LISTINGS.items())
    yield row("Sitemaps", ", ".join(listed))
    yield coverage_line(summary.coverage)
    yield row("Findings", severity_counts(summary.counts))
    if summary.search_console:
        yield row("Google", ", ".join(_google(summary.search_console)) or "no answer")


def _funnel(summary: AuditSummary) -> Iterator[str]:
    before = summary.previous_totals.funnel if summary.previous_totals else summary.funnel
    for name, words in _FUNNEL.items():
        now, then = getattr(summary.funnel, name), getattr(before, name)
        yield f"{now:,} {words}" + f" (was {then:,})" * (now != then)


def _google(answer: SearchConsoleSummary) -> Iterator[str]:
    if answer.impressions is not None:
        yield f"{counted(answer.impressions, 'impression')} in video search"
        yield counted(answer.clicks or 0, "click")
    if answer.inspected:
        yield f"{counted(answer.inspected, 'page')} inspected"
    if answer.reported is not None:
        yield f"{counted(answer.reported, 'row')} of the Video indexing report"
    if answer.impressions is not None or answer.inspected or answer.reported is not None:
        yield counted(answer.disagreements, "disagreement")


def _advice(summary: AuditSummary, file_of: FileOf) -> Iterator[str]:
    for fix in summary.fixes:
        yield row(fix.severity, f"{fix.title} ({extent(fix)}, {fix.rule})")
        yield from (row("", file_of(url) or readable(url)) for url in fix.urls)
        yield row("", f"Fix: {fix.fix}")
    for each in summary.obstacles[:_MOST_OBSTACLES]:
        videos = counted(each.videos, "video")
        yield row("Ineligible", f"{readable(each.pattern)}: {each.title} ({videos})")
        yield row("", f"Fix: {each.fix}")
    if more := len(summary.obstacles[_MOST_OBSTACLES:]):
        yield row("", f"... and {more:,} more in the report")
    lacking = sum(each.videos for each in summary.rules if each.rule == "missing-thumbnail")
    yield from hints(summary.coverage, lacking)
