"""Fetch and observe."""
