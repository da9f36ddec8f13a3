import pytest

from tests.support.pages import OFFLINE, listed


@pytest.fixture
def crawl(vidmap, site, out):
    """Crawl `site` without checks, and give what is listed, by path."""

    def run(*arguments, **options):
        site.hits.clear()
        run.done = vidmap("crawl", site.url, "-o", out, *OFFLINE, *arguments, **options)
        return listed(out, site.url) if (out / "video-sitemap.xml").exists() else None

    return run
