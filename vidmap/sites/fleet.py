"""Run the sites side by side: a few at once, and one at a time on each host."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import loky

from crawler.config.options import AUDIT_FOLDER, Options
from crawler.config.sites import Sites, naming_site
from crawler.config.target import parse_target
from crawler.run.progress import Progress
from exporters.audit.report.overview import Overview
from exporters.audit.report.sender import Sender
from pipelines.errors import RunError, UsageError
from pipelines.urls import bare_host
from vidmap.sites.outcomes import Outcome
from vidmap.sites.preflight import check_settings
from vidmap.sites.site_process import SiteProcess

# Called several times a second with the sites that are running, and the outcomes so far.
Observer = Callable[[dict[str, Progress], dict[str, Outcome]], None]

# A crawl mostly waits for its site.
_SITES_PER_CORE = 4
_MOST_AT_ONCE = 32
_BYTES_PER_SITE = 400 * 2**20
_TICK = 0.05
_SECONDS_TO_STOP = 30


def run_sites(
    sites: Sites,
    observe: Observer = lambda running, ended: None,
    ended: dict[str, Outcome] | None = None,
) -> dict[str, Outcome]:
    """Check every site's settings, and then run them. The outcomes are in the file's order.

    `ended` gets each outcome as it comes, so that the caller has them after Ctrl-C too.
    """
    ended = {} if ended is None else ended
    for name, options in sites.chosen.items():
        with naming_site(name):
            check_settings(sites.command, options)
    overview = overview_of(sites) if sites.command == "audit" else None
    if overview:
        overview.check()
    try:
        _run_all(sites, ended, observe)
    finally:
        if overview:
            for name, outcome in ended.items():
                _note(overview, name, outcome)
            overview.write()
    return {name: ended[name] for name in sites.chosen}


def overview_of(sites: Sites) -> Overview:
    options = sites.shared
    if "://" in (options.out or ""):
        raise UsageError("An audit is written to a local folder. Name one with -o.")
    sender = Sender.of(options.report_by, options.report_logo)
    return Overview(Path(options.out or AUDIT_FOLDER), sites.targets, sender)


def most_at_once() -> int:
    """How many sites this machine's cores and memory allow."""
    limits = [_MOST_AT_ONCE, _SITES_PER_CORE * loky.cpu_count()]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // _BYTES_PER_SITE)
    # A container's own limit. It reads "max" if there is none.
    with suppress(ValueError, OSError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()) // _BYTES_PER_SITE)
    return max(1, min(limits))


def _run_all(sites: Sites, ended: dict[str, Outcome], observe: Observer) -> None:
    waiting = {name: _host_of(options) for name, options in sites.chosen.items()}
    running: dict[str, SiteProcess] = {}
    most = most_at_once()
    try:
        while waiting or running:
            for name, host in list(waiting.items()):
                if len(running) < most and host not in running:
                    del waiting[name]
                    try:
                        running[host] = SiteProcess(name, sites.command, sites.chosen[name])
                    except OSError as error:
                        reason = f"Its process could not be started: {error.strerror}."
                        ended[name] = Outcome(RunError.exit_status, error=reason)
            # Time is counted in ticks, so that a parent that was suspended blames no site.
            time.sleep(_TICK)
            for host, process in list(running.items()):
                if outcome := process.poll(_TICK):
                    ended[running.pop(host).name] = outcome
            observe({each.name: each.progress for each in running.values()}, ended)
    finally:
        _stop(list(running.values()))


def _stop(processes: list[SiteProcess]) -> None:
    """Let each save its place. A second Ctrl-C does not wait for that."""
    try:
        for process in processes:
            process.interrupt()
        deadline = time.monotonic() + _SECONDS_TO_STOP
        for process in processes:
            process.wait(max(0, deadline - time.monotonic()))
    finally:
        for process in processes:
            process.kill()


def _host_of(options: Options) -> str:
    target = parse_target(options.target)
    return bare_host(target.url) if target.url else str(target)


def _note(overview: Overview, name: str, outcome: Outcome) -> None:
    if outcome.error:
        overview.note_failure(name, outcome.error)
    else:
        audit = outcome.result
        overview.note_audit(name, audit.written.summary, audit.trend)
