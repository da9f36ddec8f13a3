"""Turning entries into published files: stage them, ask the guard, swap them in."""
