"""From observations to decisions: which videos are listed, on which pages, with which values."""

from pipelines.judge.judge import Judge
from pipelines.judge.policy import Policy

__all__ = ["Judge", "Policy"]
