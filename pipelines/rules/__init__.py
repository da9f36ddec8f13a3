"""The rule catalogue, and the findings that follow from what was observed."""

from pipelines.rules.catalogue import RULES, Finding, Rule, Severity, finding_of
from pipelines.rules.ignores import Ignores

__all__ = ["RULES", "Finding", "Ignores", "Rule", "Severity", "finding_of"]
