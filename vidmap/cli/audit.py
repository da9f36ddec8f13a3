"""`vidmap audit`."""

from collections.abc import Iterator

from crawler.config.options import Options
from crawler.net.session import Session
from crawler.run.counts import counted, exit_status, row, severity_counts
from crawler.run.summary import coverage_line, hints
from exporters.audit import AuditSummary
from exporters.audit.summary import Listing
from vidmap.cli.progress import showing_progress
from vidmap.cli.terminal import print_bytes, say
from vidmap.commands import audit

_LISTINGS = {
    Listing.RIGHT: "listed and right",
    Listing.DIFFERENT: "listed with different data",
    Listing.GONE: "listed but gone",
    Listing.UNLISTED: "unlisted",
}


def run(options: Options) -> int:
    with showing_progress() as observe:
        summary, out, session = audit.run(options, observe)
    if options.json:
        with (out / "audit.json").open("rb") as document:
            while chunk := document.read(2**20):
                print_bytes(chunk)
    for line in _lines(summary, session):
        say(line, error=options.json)
    return exit_status(summary.counts, options.fail_on or "error")


def _lines(summary: AuditSummary, session: Session) -> Iterator[str]:
    yield coverage_line(summary.coverage)
    videos = [
        f"{n:,} {status.replace('-', ' ')}" for status, n in summary.video_counts.items() if n
    ]
    yield row("Videos", ", ".join(videos) or "none found")
    listed = [f"{summary.reconciliation.get(key, 0):,} {words}" for key, words in _LISTINGS.items()]
    yield row("Sitemaps", ", ".join(listed))
    yield row("Findings", severity_counts(summary.counts))
    if summary.previous_audit:
        yield row("Since last", f"{summary.fixed_count:,} fixed, {summary.new_count:,} new")
    for fix in summary.fixes:
        yield row(fix.severity, f"{fix.title} ({counted(fix.findings, 'finding')}, {fix.rule})")
        yield from (row("", session.file_of(url) or url) for url in fix.urls)
        yield row("", f"Fix: {fix.fix}")
    without_thumbnail = sum(
        each.videos for each in summary.rules if each.rule == "missing-thumbnail"
    )
    yield from hints(summary.coverage, without_thumbnail)
    yield row("Written", ", ".join(summary.files))
