"""Rules, and the findings made from them.

Each rule is a `[topic.id]` table in one of the files under `declared/`, and its id is in
`pipelines/model/rule_ids.py`. After a change, run
`python -m exporters.audit.reference > docs/rules.md`.
"""

import tomllib
from enum import StrEnum
from pathlib import Path

import msgspec

from pipelines.model.fault import Fault
from pipelines.model.record import Record
from pipelines.model.rule_ids import RuleId

_LONGEST_QUOTE = 400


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
    fix: str
    search_console: str | None = None
    # It says that something could not be checked, not that it is wrong.
    unchecked: bool = False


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


def _load() -> dict[str, Rule]:
    files = sorted(Path(__file__).with_name("declared").glob("*.toml"))
    return {
        id_: msgspec.convert({"id": id_, "topic": topic, **fields}, Rule)
        for file in files
        for topic, rules in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for id_, fields in rules.items()
    }


RULES = _load()


def finding_of(
    fault: Fault,
    url: str,
    *,
    video: str | None = None,
    file: str | None = None,
    line: int | None = None,
) -> Finding:
    rule = RULES[fault.rule]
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
        fix=rule.fix,
        line=line,
        file=file,
        video=video,
        search_console=rule.search_console,
        unchecked=rule.unchecked,
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"
