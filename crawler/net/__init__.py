"""Requests: where they may go, how fast, and how much of an response is read."""
