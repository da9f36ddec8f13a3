"""Printing. A site's text reaches the terminal without its control codes."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from pipelines.errors import RunError

if TYPE_CHECKING:
    from pipelines.rules import Finding

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}


def plain(text: object) -> str:
    return _CONTROL.sub(" ", str(text))


def say(text: str = "", error: bool = False, bold: bool = False) -> None:
    _echo(click.style(plain(text), bold=True) if bold else plain(text), error)


def print_json(document: object) -> None:
    import msgspec

    print_bytes(msgspec.json.format(msgspec.json.encode(document)) + b"\n")


def print_bytes(content: bytes) -> None:
    with _writing(error=False):
        click.echo(content, nl=False)


def show_findings(
    findings: "Iterable[Finding]",
    most_per_rule: int,
    here: str = "",
    totals: Mapping[str, int] | None = None,
) -> None:
    """Grouped by rule, gravest first. Findings at `here` need no address.

    `totals` counts each rule's findings where not all were kept.
    """
    by_rule: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: list(_COLOURS).index(finding.severity)):
        by_rule.setdefault(finding.rule, []).append(finding)
    for rule, group in by_rule.items():
        severity = group[0].severity
        _echo(f"{click.style(severity, fg=_COLOURS[severity], bold=True)} {rule}")
        for finding in group[:most_per_rule]:
            place = finding.file or ("" if finding.url == here else finding.url)
            line = f":{finding.line}" if finding.line else ""
            say(f"  {place}{line}: {finding.message}" if place else f"  {finding.message}")
        if (more := (totals[rule] if totals else len(group)) - most_per_rule) > 0:
            say(f"  ... and {more:,} more")
        say(f"  Fix: {group[0].fix}")


def _echo(text: str, error: bool = False) -> None:
    encoding = getattr(sys.stderr if error else sys.stdout, "encoding", None) or "utf-8"
    with _writing(error):
        click.echo(text.encode(encoding, "replace").decode(encoding), err=error)


@contextmanager
def _writing(error: bool) -> Iterator[None]:
    """A reader that has left, or a log that is full, is no reason to stop the work."""
    try:
        yield
    except OSError as failure:
        # Otherwise the next write fails too, as does the flush at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2 if error else 1)
        if not (error or isinstance(failure, BrokenPipeError)):
            raise RunError(f"Cannot write to standard output: {failure.strerror}.") from failure
