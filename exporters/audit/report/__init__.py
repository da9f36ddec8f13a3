"""audit.html: one file that needs no other, and requests none."""

from exporters.audit.report.html_page import html_chunks

__all__ = ["html_chunks"]
