import os

import pytest

from crawler.render.installation import find_chromium
from pipelines.errors import UsageError
from tests.support.pages import OFFLINE, listed


@pytest.fixture(scope="session", autouse=True)
def chromium():
    try:
        return find_chromium(None)
    except UsageError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture
def crawl(vidmap, site, out):
    """Crawl `site`, and give the files that are listed on each page."""

    def run(*arguments, render="auto", **options):
        site.hits.clear()
        run.done = vidmap(
            "crawl", site.url, "-o", out, *OFFLINE, "--render", render, *arguments, **options
        )
        pages = listed(out, site.url) if (out / "video-sitemap.xml").exists() else {}
        return {
            path: [video["content_loc"].removeprefix(site.url) for video in videos]
            for path, videos in pages.items()
        }

    return run
