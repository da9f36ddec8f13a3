"""Decide which videos are listed, on which pages, and with which values."""

from pipelines.selection.check_results import Policy
from pipelines.selection.judge import Judge

__all__ = ["Judge", "Policy"]
