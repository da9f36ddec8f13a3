"""Readers for values as sites and people really write them. Each gives None for what it cannot."""
