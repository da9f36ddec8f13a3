"""Fetch and observe."""

__version__ = "3.0.0"
