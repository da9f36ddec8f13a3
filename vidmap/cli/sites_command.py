"""Any command on several sites, and how their outcomes are printed."""

from collections.abc import Iterator

import msgspec

from crawler.config.sites import Sites
from crawler.config.target import web_address
from crawler.run.wording import severity_counts
from exporters.publish.report import Report
from pipelines.urls import bare_host
from pipelines.values.numbers import counted
from vidmap.cli import history_command
from vidmap.cli.sites_progress import showing_sites
from vidmap.cli.submit_command import result_lines
from vidmap.cli.terminal import print_bytes, say
from vidmap.commands import auditing
from vidmap.commands.auditing import FinishedAudit
from vidmap.commands.past_runs import History
from vidmap.commands.submitting import SubmitResult
from vidmap.sites.fleet import overview_of, run_sites
from vidmap.sites.language_tables import tables_to_add
from vidmap.sites.outcomes import Outcome, worst_status


def run(sites: Sites) -> int:
    ended: dict[str, Outcome] = {}
    try:
        with showing_sites(sites) as observe:
            outcomes = run_sites(sites, observe, ended)
    except KeyboardInterrupt:
        # A site that has finished will not raise the same alarms again.
        if ended:
            _show(sites, ended)
        raise
    if sites.shared.json:
        for chunk in _json_chunks(outcomes):
            print_bytes(chunk)
    _show(sites, outcomes)
    return worst_status(outcomes)


def _show(sites: Sites, outcomes: dict[str, Outcome]) -> None:
    as_json = sites.shared.json
    width = max(map(len, outcomes))
    for name, outcome in outcomes.items():
        if not isinstance(outcome.result, History):
            say(f"{name:<{width}}  {_summary(sites, name, outcome)}", error=as_json)
        elif not as_json:
            say(f"== {name}", bold=True)
            history_command.show(outcome.result)
    if sites.command == "audit":
        say(f"Overview: {overview_of(sites).page}", error=as_json)
        for line in tables_to_add(_missing_hosts(sites, outcomes)):
            say(line, error=as_json)
    for name, outcome in outcomes.items():
        for line in _problems(outcome):
            say(f"{name}: {line}", error=True)
    if names := [name for name, outcome in outcomes.items() if outcome.status]:
        say(f"Attention needed: {', '.join(names)}", error=True)


def _summary(sites: Sites, name: str, outcome: Outcome) -> str:
    result, options = outcome.result, sites.chosen[name]
    if isinstance(result, SubmitResult):
        return " ".join(result_lines(result, options))
    if outcome.error:
        return "not published" if result else "failed"
    if isinstance(result, Report):
        text = (
            f"{counted(result.listed_videos, 'video')} listed; {result.added:,} added,"
            f" {result.changed:,} changed, {result.removed:,} removed"
        )
        counts, pages = result.counts, result.pages
        text += "; a dry run" * result.dry_run
    else:
        audit = result.written.summary
        text = f"{audit.eligible:,} eligible of {audit.funnel.found:,} found"
        if audit.added_count or audit.lost_count:
            text += f"; {audit.added_count:,} added, {audit.lost_count:,} lost"
        counts, pages = audit.counts, audit.coverage
    if pages.pending:
        text += f"; {counted(pages.pending, 'page')} left for the next run"
    return f"{text}; {severity_counts(counts)}" if outcome.status else text


def _problems(outcome: Outcome) -> Iterator[str]:
    yield from (outcome.error or "").splitlines()
    if isinstance(outcome.result, FinishedAudit):
        google = outcome.result.written.summary.search_console
        yield from google.problems if google else ()
    yield from outcome.alarms


def _missing_hosts(sites: Sites, outcomes: dict[str, Outcome]) -> list[str]:
    """The hosts that hreflang names, and that no site of the file covers."""
    covered = {bare_host(url) for url in map(web_address, sites.targets.values()) if url}
    named = set()
    for name, outcome in outcomes.items():
        if outcome.result:
            audit = outcome.result.written.summary
            covered.add(bare_host(audit.site))
            if auditing.fail_on(sites.chosen[name]) != "new":
                named.update(audit.language_hosts)
    return sorted(host for host in named if host.removeprefix("www.") not in covered)


def _json_chunks(outcomes: dict[str, Outcome]) -> Iterator[bytes]:
    """Each site's own document with its name and status in front. An audit's may be very large."""
    yield b'{"sites": ['
    for place, (name, outcome) in enumerate(outcomes.items()):
        head = msgspec.json.encode({"name": name, "status": outcome.status})
        yield (b",\n" if place else b"\n") + head.removesuffix(b"}") + b","
        if isinstance(outcome.result, FinishedAudit):
            with (outcome.result.folder / "audit.json").open("rb") as document:
                document.seek(len(b"{"))
                while chunk := document.read(2**20):
                    yield chunk
        else:
            own = msgspec.json.encode(outcome.result or {"error": outcome.error})
            yield msgspec.json.format(own).removeprefix(b"{")
    yield b"\n]}\n"
