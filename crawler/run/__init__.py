"""One run from start to end: its state, its queue and its stages."""
