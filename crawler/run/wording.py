"""A run's end in words, for the terminal and for Scrapy's log, and its exit status."""

import json
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from itertools import groupby, islice
from operator import attrgetter

from exporters.publish.report import Report
from exporters.publish.thumbnails import THUMBNAILS
from pipelines.model.fault import Reason
from pipelines.model.file_records import EntryChange
from pipelines.model.tasks import Dates
from pipelines.model.verdicts import ON_PURPOSE
from pipelines.rules import Severity
from pipelines.rules.catalogue import Findings
from pipelines.store.runs import Coverage
from pipelines.urls.display import readable
from pipelines.values.numbers import counted
from pipelines.values.plain_text import cut

_FAILING = {
    "error": [Severity.ERROR],
    "warning": [Severity.ERROR, Severity.WARNING],
    "never": [],
}

_LONGEST_VALUE = 100
_LASTMOD_HINTS = {
    Dates.TRUE: "The sitemaps' dates have proved true, so --trust-lastmod would save requests.",
    Dates.FALSE: "Pages changed while their lastmod did not, so the dates are not trusted.",
    Dates.DISTRUSTED: "No page was skipped, because the lastmod dates proved false recently.",
}
_MOST_PER_RULE = 20


def exit_status(
    counts: Mapping[Severity, int], fail_on: str | None, alarms: Findings | None = None
) -> int:
    if fail_on == "new":
        return int(bool(alarms and alarms.totals))
    return int(any(counts.get(severity) for severity in _FAILING[fail_on or "never"]))


def row(label: str, text: str) -> str:
    return f"{label:<11}{text}"


def severity_counts(counts: Mapping[Severity, int]) -> str:
    return ", ".join(counted(counts.get(severity, 0), severity) for severity in Severity)


def coverage_line(pages: Coverage) -> str:
    parts = [f"{pages.visited:,} visited"]
    if pages.unknown:
        parts.append(f"{pages.unknown:,} without a usable answer")
    if pages.closed:
        parts.append(f"{pages.closed:,} closed by robots.txt")
    if pages.skipped:
        parts.append(f"{pages.skipped:,} skipped by their lastmod")
    if pages.pending:
        parts.append(f"{pages.pending:,} left for the next run")
    if (left := pages.estimated_videos_left) is not None:
        parts.append(f"on which an estimated {counted(left, 'more video')} may remain")
    return row("Pages", ", ".join(parts))


def summary_lines(report: Report) -> Iterator[str]:
    yield coverage_line(report.pages)
    yield row(
        "Listed",
        f"{counted(report.listed_videos, 'video')} on {counted(report.listed_pages, 'page')}",
    )
    yield row(
        "Changes", f"{report.added:,} added, {report.changed:,} changed, {report.removed:,} removed"
    )
    shown = report.changes if report.dry_run else {"removed": report.changes.get("removed", [])}
    yield from (row("", line) for line in change_lines(shown, 10 if report.dry_run else 3))
    if frames := report.totals["frame-used"]:
        yield row(
            "Frames", f"{counted(frames, 'thumbnail')} taken from the video, in {THUMBNAILS}/"
        )
    if report.watch_pages:
        yield row(
            "Watch", f"{counted(report.watch_pages, 'video')} on watch pages that vidmap writes"
        )
    yield from (row(label, reasons) for label, reasons in _omissions(report))
    if report.totals:
        yield row("Findings", severity_counts(report.counts))
    for label, files in (
        ("To write" if report.dry_run else "Written", report.written),
        ("Unchanged", report.unchanged),
        ("To delete" if report.dry_run else "Deleted", report.deleted),
    ):
        if files:
            if report.dry_run and report.watch_index:
                yield from (row(label * (not at), name) for at, name in enumerate(files))
                continue
            more = f" and {len(files) - 4:,} more" if len(files) > 5 else ""
            yield row(label, ", ".join(files[-4:] if more else files) + more)
    yield from hints(report.pages, report.held_back.get(Reason.MISSING_THUMBNAIL, 0))
    if report.watch_index:
        yield f"Link to {report.watch_index} from the site's menu, so that Google finds the pages."
    if report.dry_run:
        yield "This was a dry run, so nothing was written."
    elif report.sitemap_url:
        yield f"robots.txt should have this line:\nSitemap: {report.sitemap_url}"


def change_lines(changes: Mapping[str, list[EntryChange]], most: int) -> Iterator[str]:
    """Show the first changes of each kind, with the old and the new value of each field."""
    for change in changes.get("removed", [])[:most]:
        yield f"removed from {change.loc}: {change.why}"
    for change in changes.get("changed", [])[:most]:
        for name, values in change.fields.items():
            old, new = (
                cut(json.dumps(each, ensure_ascii=False), _LONGEST_VALUE) for each in values
            )
            yield f"changed on {change.loc}: {name} from {old} to {new}"
    for change in changes.get("added", [])[:most]:
        yield f"added on {change.loc}: {change.title}"


def failure_of(report: Report) -> str:
    """Why nothing was published."""
    lines = [str(report.error)]
    if not report.listed_videos and lines[0].startswith("No videos"):
        lines[0] += "".join(f" {label}: {reasons}." for label, reasons in _omissions(report))
        lines += hints(report.pages, report.held_back.get(Reason.MISSING_THUMBNAIL, 0))
        unmatched = (each for each in report.findings if each.rule.endswith("-unmatched"))
        lines += (each.message for each in islice(unmatched, 3))
        if first := next((each for each in report.findings if each.rule == "not-rendered"), None):
            pages = counted(report.totals["not-rendered"], "page")
            lines.append(f"{pages} could not be rendered. {first.url}: {first.message}")
    return "\n".join(lines)


def hints(pages: Coverage, without_thumbnail: int) -> Iterator[str]:
    """Suggest the options and extras that would help."""
    if pages.lastmod and not pages.skipped:
        yield _LASTMOD_HINTS[pages.lastmod]
    if pages.script_built or pages.awaiting_links:
        advice = (
            "pass --render auto or, if that was not enough, --render always"
            if find_spec("playwright")
            else "install vidmap[render] and pass --render auto"
        )
        sign = (
            f"{counted(pages.script_built, 'page')} came as an empty shell that scripts fill"
            if pages.script_built
            else f"Links led to only {counted(pages.visited, 'page')}, but scripts may add more"
        )
        yield f"{sign}. To see what they add, {advice}."
    if without_thumbnail and not find_spec("av"):
        yield "Install vidmap[media], and a video file with no thumbnail gets one of its frames."


def _omissions(report: Report) -> Iterator[tuple[str, str]]:
    """What could be mended, apart from what is as it should be."""
    for label, on_purpose in (("Held back", False), ("Left out", True)):
        reasons = [
            f"{count:,} {reason}"
            for reason, count in report.held_back.most_common()
            if (reason in ON_PURPOSE) == on_purpose
        ]
        if reasons:
            yield label, ", ".join(reasons)


def alarm_lines(alarms: Findings) -> Iterator[str]:
    if not alarms.totals:
        return
    yield f"{counted(alarms.totals.total(), 'new problem')}:"
    ordered = sorted(alarms.findings, key=lambda f: (list(Severity).index(f.severity), f.rule))
    for rule, group in groupby(ordered, attrgetter("rule")):
        shown = list(group)[:_MOST_PER_RULE]
        yield f"{shown[0].severity} {rule}"
        yield from (readable(f"  {finding.url}: {finding.message}") for finding in shown)
        if more := alarms.totals[rule] - len(shown):
            yield f"  ... and {more:,} more"
        yield f"  Fix: {shown[0].fix}"
