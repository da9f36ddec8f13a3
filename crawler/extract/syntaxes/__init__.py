"""The ways in which a page can name a video, one module each."""
