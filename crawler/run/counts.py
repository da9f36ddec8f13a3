"""Counts in words, and the exit status that they call for."""

from collections.abc import Mapping

from pipelines.rules import Severity
from pipelines.rules.catalogue import Findings

_FAILING = {
    "error": [Severity.ERROR],
    "warning": [Severity.ERROR, Severity.WARNING],
    "never": [],
}


def exit_status(
    counts: Mapping[Severity, int], fail_on: str | None, alarms: Findings | None = None
) -> int:
    if fail_on == "new":
        return int(bool(alarms and alarms.totals))
    return int(any(counts.get(severity) for severity in _FAILING[fail_on or "never"]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def row(label: str, text: str) -> str:
    return f"{label:<11}{text}"


def severity_counts(counts: Mapping[Severity, int]) -> str:
    return ", ".join(counted(counts.get(severity, 0), severity) for severity in Severity)
