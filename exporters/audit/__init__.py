"""Judge a crawled site, compare it with its own sitemaps, and write the report."""

from exporters.audit.audit_json import AuditSummary
from exporters.audit.auditor import Auditor

__all__ = ["AuditSummary", "Auditor"]
