from pathlib import Path
from typing import get_args

import pytest

from exporters.audit.reference import reference
from pipelines.errors import UsageError
from pipelines.model.fault import Fault
from pipelines.model.rule_ids import RuleId
from pipelines.rules import RULES, Ignores, Severity, finding_of

ROOT = Path(__file__).parents[3]


def test_the_type_of_rule_ids_matches_the_catalogue():
    assert set(get_args(RuleId)) == set(RULES)


def test_the_reference_is_in_step_with_the_catalogue():
    assert (ROOT / "docs/rules.md").read_text(encoding="utf-8") == reference()


def test_what_could_not_be_checked_is_never_an_error_or_a_warning():
    assert {rule.severity for rule in RULES.values() if rule.unchecked} == {Severity.NOTE}


def test_every_rule_makes_a_message_from_any_value():
    for rule in RULES:
        message = finding_of(Fault(rule, "{0}" * 500, "the {detail}"), "https://a.test/").message
        assert message.endswith("the {detail}.") and len(message) < 600


@pytest.mark.parametrize(
    ("pattern", "covered"),
    [
        ("noindex", True),
        (" NoIndex ", True),
        ("expired", False),
        ("noindex:/café/*", True),
        ("noindex:/caf%C3%A9/*", True),
        ("noindex:/blog/*", False),
        ("noindex:/café", False),
        ("*:https://a.test/*?page=*", True),
        ("*:*/a?page=[2]", True),
        ("*:https://b.test/*", False),
    ],
)
def test_ignore_patterns(pattern, covered):
    finding = finding_of(Fault("noindex"), "https://a.test/caf%C3%A9/a?page=%5B2%5D")
    assert Ignores([pattern]).covers(finding) is covered


def test_an_unknown_rule_suggests_the_right_one():
    with pytest.raises(UsageError, match="Did you mean missing-thumbnail"):
        Ignores(["missing-thumbnails:/blog/*"])
