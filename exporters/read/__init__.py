"""Reading sitemaps, feeds and URL lists, whoever wrote them."""
