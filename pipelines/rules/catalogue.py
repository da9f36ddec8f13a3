"""Rules, and the findings made from them.

Each rule is a `[topic.id]` table in one of the files under `declared/`, and its id is in
`pipelines/model/rule_ids.py`. After a change, run
`python -m exporters.audit.reference > docs/rules.md`.
"""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal, Self

import msgspec
from msgspec.structs import replace

from pipelines.errors import UsageError
from pipelines.model.fault import Fault
from pipelines.model.record import Record
from pipelines.model.rule_ids import RuleId
from pipelines.patterns import PatternMap, UrlPattern, unmatched_patterns

MOST_KEPT_PER_RULE = 1000
_LONGEST_QUOTE = 400

# What must be at hand before a rule can be tested: a video that its host still has, a complete
# entry, a VideoObject, the answer of one check, a measured player, every page of the site, or only
# the site's sitemap.
Need = Literal[
    "video", "entry", "markup", "thumbnail-check", "media-check", "host", "robots", "canonical",
    "browser", "site", "sitemap",
]  # fmt: skip
_EVERY_RULE = "*"


class Severity(StrEnum):
    """Gravest first."""

    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Rule(Record, forbid_unknown_fields=True):
    id: RuleId
    topic: str
    severity: Severity
    title: str
    # `{value}` stands for the offending value, and `{detail}` for the particulars.
    message: str
    # What the site's owner can do. It names none of vidmap's commands, since clients read it.
    fix: str
    # What whoever runs vidmap can do.
    tip: str = ""
    search_console: str | None = None
    # It says that something could not be checked, not that it is wrong.
    unchecked: bool = False
    needs: frozenset[Need] = frozenset()
    # What a video with this fault lacks. Without any but the last, it cannot be listed.
    blocks: Literal["page", "video", "media", "thumbnail", "title", "eligibility"] | None = None
    # For a rule that is `unchecked`, what the run then lacks. By default that is all that its
    # topic needs or, if the page was not read, everything.
    skips: frozenset[Need] | None = None
    # The video was gone already, so taking away what points to it is the fix.
    fixed_by_removal: bool = False

    @property
    def advice(self) -> str:
        return f"{self.fix} {self.tip}".strip()

    @property
    def holds_back(self) -> bool:
        """Whether it keeps a video out of the index."""
        return self.blocks not in (None, "eligibility")

    def hides(self, other: "Rule") -> bool:
        """Whether a video with this fault is never tested for the other."""
        if not self.holds_back or other is self or "sitemap" in other.needs:
            return False
        return self.blocks == "page" or not other.needs.isdisjoint({"entry", self.blocks})

    def leaves_untested(self, other: "Rule") -> bool:
        if self.skips is not None:
            return not self.skips.isdisjoint(other.needs)
        return self.unchecked and self.topic in (other.topic, "coverage")


class Finding(Record):
    rule: RuleId
    severity: Severity
    # The page concerned, else the file or site.
    url: str
    message: str
    fix: str
    line: int | None = None
    # The file that `line` is in.
    file: str | None = None
    # The identity of the video concerned.
    video: str | None = None
    search_console: str | None = None
    unchecked: bool = False


@dataclass
class Findings:
    """The first findings of each rule, and how many each has in all."""

    findings: list[Finding] = field(default_factory=list)
    totals: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, findings: Iterable[Finding]) -> Self:
        kept = cls()
        kept.add(findings)
        return kept

    def add(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.totals[finding.rule] += 1
            if self.totals[finding.rule] <= MOST_KEPT_PER_RULE:
                self.findings.append(finding)


def _load() -> tuple[dict[str, Rule], dict[str, Rule]]:
    declared: dict[str, Any] = {}
    for file in sorted(Path(__file__).with_name("declared").glob("*.toml")):
        declared |= tomllib.loads(file.read_text(encoding="utf-8"))
    purposes = declared.pop("purpose")
    rules = {
        id_: msgspec.convert({"id": id_, "topic": topic, **fields}, Rule)
        for topic, of_topic in declared.items()
        for id_, fields in of_topic.items()
    }
    misplaced = rules["not-a-watch-page"]
    obstacles = {id_: replace(misplaced, **words) for id_, words in purposes.items()}
    others = (rule for rule in rules.values() if rule.blocks == "eligibility")
    return rules, obstacles | {rule.id: rule for rule in others if rule is not misplaced}


# `OBSTACLES` has what can keep a listed video from being eligible, each as the rule to report.
RULES, OBSTACLES = _load()


def finding_of(
    fault: Fault,
    url: str,
    *,
    video: str | None = None,
    file: str | None = None,
    line: int | None = None,
) -> Finding:
    rule = RULES[OBSTACLES[fault.rule].id if fault.rule in OBSTACLES else fault.rule]
    message = rule.message.format(value=_shortened(fault.value), detail=_shortened(fault.detail))
    if fault.detail and "{detail}" not in rule.message:
        # A detail is a clause, or a sentence of its own.
        joint = ". " if fault.detail.endswith(".") else ": "
        message += joint + _shortened(fault.detail)
    return Finding(
        rule=rule.id,
        severity=rule.severity,
        url=url,
        message=message.removesuffix(".") + ".",
        fix=rule.advice,
        line=line,
        file=file,
        video=video,
        search_console=rule.search_console,
        unchecked=rule.unchecked,
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


class Ignores:
    """The values of `--ignore`, each of them `RULE` or `RULE:PATTERN`."""

    def __init__(self, values: list[str]) -> None:
        patterns = defaultdict(list)
        self._given: dict[str, UrlPattern] = {}
        for value in filter(str.strip, values):
            name, _, pattern = map(str.strip, value.partition(":"))
            self._given[f"--ignore {value}"] = parsed = UrlPattern(pattern or "*")
            patterns[_rule_named(name)].append((parsed, True))
        self._by_rule = {rule: PatternMap(items) for rule, items in patterns.items()}

    def covers(self, finding: Finding) -> bool:
        return any(
            any(self._by_rule[rule].matching(finding.url))
            for rule in (finding.rule, _EVERY_RULE)
            if rule in self._by_rule
        )

    def unmatched(self, urls: Iterable[str]) -> list[Fault]:
        """A rule with nothing left to ignore is fine, but a pattern that fits no URL is a slip."""
        return unmatched_patterns(self._given, urls)


def _rule_named(name: str) -> str:
    rule = name.lower().replace("_", "-")
    if rule != _EVERY_RULE and rule not in RULES:
        close = get_close_matches(rule, RULES, n=1)
        advice = f"Did you mean {close[0]}?" if close else "Write RULE or RULE:PATTERN."
        raise UsageError(f"There is no rule {name!r} to ignore. {advice}")
    return rule
