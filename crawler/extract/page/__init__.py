"""What a page says apart from its videos: links, directives, metadata and text."""
