"""Find a site's videos, and write its video sitemap and mRSS feed.

Each function but `extract` is a command, with the names of its flags as options:

    report = vidmap.crawl("example.com", out="public", format=["sitemap", "mrss"])
    print(report.listed_videos)

As for the command, `VIDMAP_*` variables and `vidmap.toml` supply what the options leave open, and
`config=` names another settings file. What would be exit status 2 or 3 raises `vidmap.Error`.

With no target and a file of `[[site]]` tables, the result has `status` and `sites` instead.
"""

from crawler import __version__
from pipelines.errors import VidmapError as Error
from vidmap.api import audit, crawl, export, extract, history, submit, validate

__all__ = [
    "Error",
    "__version__",
    "audit",
    "crawl",
    "export",
    "extract",
    "history",
    "submit",
    "validate",
]
