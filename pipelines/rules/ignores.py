"""Findings that the user has chosen not to see."""

from collections import defaultdict
from difflib import get_close_matches

from pipelines.errors import UsageError
from pipelines.patterns import PatternMap, UrlPattern
from pipelines.rules.catalogue import RULES, Finding

_EVERY_RULE = "*"


class Ignores:
    """The values of `--ignore`, each of them `RULE` or `RULE:PATTERN`."""

    def __init__(self, values: list[str]) -> None:
        patterns = defaultdict(list)
        for value in filter(str.strip, values):
            name, _, pattern = map(str.strip, value.partition(":"))
            patterns[_rule_named(name)].append((UrlPattern(pattern or "*"), True))
        self._by_rule = {rule: PatternMap(items) for rule, items in patterns.items()}

    def covers(self, finding: Finding) -> bool:
        return any(
            any(self._by_rule[rule].matching(finding.url))
            for rule in (finding.rule, _EVERY_RULE)
            if rule in self._by_rule
        )


def _rule_named(name: str) -> str:
    rule = name.lower().replace("_", "-")
    if rule != _EVERY_RULE and rule not in RULES:
        close = get_close_matches(rule, RULES, n=1)
        advice = f"Did you mean {close[0]}?" if close else "Write RULE or RULE:PATTERN."
        raise UsageError(f"There is no rule {name!r} to ignore. {advice}")
    return rule
