"""How each site's run ended, as its process tells it and as the Python API gives it."""

from dataclasses import dataclass, field
from typing import Any

from pipelines.errors import RunError
from vidmap.commands.auditing import FinishedAudit, read_result


@dataclass
class Outcome:
    # The exit status that the command would have had for this site alone.
    status: int
    # What the command's `run` gave, or the report of a refusal.
    result: Any = None
    error: str | None = None
    # The new problems, in words, under `--fail-on new`.
    alarms: list[str] = field(default_factory=list)


@dataclass
class SiteResult:
    name: str
    status: int
    # What the function gives for this site alone. None if the run did not get that far.
    result: Any
    error: str | None


@dataclass
class SitesResult:
    # The worst of the sites'.
    status: int
    sites: list[SiteResult]


def worst_status(outcomes: dict[str, Outcome]) -> int:
    return max(each.status for each in outcomes.values())


def result_of(outcomes: dict[str, Outcome]) -> SitesResult:
    """If any site failed, raise an error whose `report` is the result."""
    sites = []
    for name, each in outcomes.items():
        is_audit = isinstance(each.result, FinishedAudit)
        own = read_result(each.result.folder) if is_audit else each.result
        sites.append(SiteResult(name, each.status, own, each.error))
    result = SitesResult(worst_status(outcomes), sites)
    if failures := [f"{each.name}: {each.error}" for each in sites if each.error]:
        error = RunError("\n".join(failures))
        error.report, error.exit_status = result, result.status
        raise error
    return result
