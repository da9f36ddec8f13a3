"""--merge-into: put videos in a sitemap that another tool owns."""
