"""Findings that the user has chosen not to see."""

import re
from difflib import get_close_matches
from urllib.parse import unquote

from pipelines.errors import UsageError
from pipelines.rules.catalogue import RULES, Finding

_EVERY_RULE = "*"
_ORIGIN = re.compile(r"^https?://[^/]*")


class Ignores:
    """Patterns are `RULE` or `RULE:URL_GLOB`. A glob matches the path or the whole URL."""

    def __init__(self, patterns: list[str]) -> None:
        self._patterns = [_parse(pattern) for pattern in patterns if pattern.strip()]

    def covers(self, finding: Finding) -> bool:
        return any(
            rule in (finding.rule, _EVERY_RULE) and _matches(glob, unquote(finding.url))
            for rule, glob in self._patterns
        )


def _matches(glob: re.Pattern[str], url: str) -> bool:
    return bool(glob.fullmatch(url) or glob.fullmatch(_ORIGIN.sub("", url)))


def _parse(pattern: str) -> tuple[str, re.Pattern[str]]:
    name, _, glob = (part.strip() for part in pattern.partition(":"))
    rule = name.lower().replace("_", "-")
    if rule != _EVERY_RULE and rule not in RULES:
        close = get_close_matches(rule, RULES, n=1)
        advice = f"Did you mean {close[0]}?" if close else "Write RULE or RULE:URL_GLOB."
        raise UsageError(f"There is no rule {name!r} to ignore. {advice}")
    # Only `*` is special: `?` and brackets are ordinary in URLs.
    return rule, re.compile(".*".join(map(re.escape, unquote(glob or "*").split("*"))))
