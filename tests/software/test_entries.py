"""What vidmap lists from sites that real software made."""

import pytest

from tests.software import builds, wordpress_posts
from tests.software.wordpress import THEMES
from tests.support.pages import listed


def urls(out):
    return " ".join(
        video.get("content_loc") or video["player_loc"]
        for videos in listed(out).values()
        for video in videos
    )


@pytest.mark.parametrize("theme", THEMES)
def test_wordpress(wordpress, vidmap, out, theme):
    vidmap("crawl", wordpress(theme).url, "-o", out, "--no-external")
    assert wordpress_posts.VIDEOS[0].match in urls(out)


def test_hugo(hugo, vidmap, out):
    vidmap("crawl", hugo, "--public-url", builds.HUGO_URL, "-o", out, "--no-external")
    assert builds.HUGO_VIDEOS[0].match in urls(out)


def test_mkdocs(mkdocs, vidmap, out):
    vidmap("crawl", mkdocs, "--public-url", builds.MKDOCS_URL, "-o", out, "--no-external")
    assert builds.MKDOCS_VIDEOS[0].match in urls(out)
