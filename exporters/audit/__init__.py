"""Judge a crawled site, compare it with its own sitemaps, and write the report."""

from exporters.audit.auditor import Auditor
from exporters.audit.summary import AuditSummary

__all__ = ["AuditSummary", "Auditor"]
