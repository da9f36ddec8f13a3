"""Readers for values as sites and people really write them. A bad value gives None."""
