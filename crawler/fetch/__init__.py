"""What to request for a page, a sitemap or a check, and what the response means."""
