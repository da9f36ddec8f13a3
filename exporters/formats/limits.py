"""The most that one sitemap or feed may hold."""

MAX_URLS = 50_000
MAX_BYTES = 52_428_800
