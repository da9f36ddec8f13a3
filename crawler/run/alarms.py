"""Name the findings that `--fail-on new` fails on, in lines that suit cron's mail."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from crawler.run.counts import counted
from pipelines.rules import Severity
from pipelines.rules.catalogue import Findings
from pipelines.urls.display import readable

_MOST_PER_RULE = 20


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
