"""The user's corrections to videos, from a spreadsheet and from the settings file."""

from pipelines.overrides.index import Decision, Index
from pipelines.overrides.loading import Overrides, load_overrides

__all__ = ["Decision", "Index", "Overrides", "load_overrides"]
