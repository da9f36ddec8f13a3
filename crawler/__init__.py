"""Fetch and observe."""

__version__ = "2.0.0"
