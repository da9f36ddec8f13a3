"""Fetch and observe."""

__version__ = "1.0.0"
