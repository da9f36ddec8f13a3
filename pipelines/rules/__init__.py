"""The rule catalogue, and the findings that follow from what was observed."""

from pipelines.rules.catalogue import RULES, Finding, Rule, Severity, finding_of
from pipelines.rules.ignores import Ignores
from pipelines.rules.page import page_findings
from pipelines.rules.site import SiteRules

__all__ = [
    "RULES",
    "Finding",
    "Ignores",
    "Rule",
    "Severity",
    "SiteRules",
    "finding_of",
    "page_findings",
]
