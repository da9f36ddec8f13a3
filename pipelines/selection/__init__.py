"""Decide which videos are listed, on which pages, and with which values."""

from pipelines.selection.judge import Judge
from pipelines.selection.policy import Policy

__all__ = ["Judge", "Policy"]
