"""Find a site's videos, and write its video sitemap and mRSS feed."""
