"""A run's results, and how they differ from an earlier run's."""
