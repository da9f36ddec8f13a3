"""The rule catalogue, and the findings that follow from what was observed."""

from pipelines.rules.catalogue import RULES, Finding, Ignores, Rule, Severity, finding_of

__all__ = ["RULES", "Finding", "Ignores", "Rule", "Severity", "finding_of"]
