"""Requests: where they may go, how fast, and how much of a response is read."""
