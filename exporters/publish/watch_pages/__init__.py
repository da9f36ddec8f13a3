"""The watch pages that `--watch-pages` writes, and their index."""
