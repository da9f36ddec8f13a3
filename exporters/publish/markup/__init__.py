"""Getting VideoObjects onto a site's pages."""
