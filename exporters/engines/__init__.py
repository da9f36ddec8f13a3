"""Tell search engines what was published, and read what Google reports about it."""
