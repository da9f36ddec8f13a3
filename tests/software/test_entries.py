"""What vidmap lists from sites that real software made."""

import pytest

import vidmap
from tests.software import builds, wordpress_posts
from tests.software.expected import vimeo_thumbnail
from tests.software.programs import program
from tests.software.wordpress import THEMES
from tests.support.pages import listed


@pytest.fixture
def crawl(tmp_path, out):
    def crawl(target, origin, **options):
        vidmap.crawl(target, out=out, state=tmp_path / "state", no_external=True, **options)
        pages = listed(out, origin)
        return [video | {"page": page} for page, videos in pages.items() for video in videos]

    return crawl


def faults(videos, expected):
    """Say how the listed videos differ from those that the site's owner would want."""
    found = []
    unclaimed = list(videos)
    for wanted in expected:
        matches = [v for v in videos if wanted.match in (v.get("content_loc") or v["player_loc"])]
        unclaimed = [video for video in unclaimed if video not in matches]
        if [video["page"] for video in matches] != [wanted.page]:
            found.append(f"{wanted.match} is on {[video['page'] for video in matches]}")
            continue
        [video] = matches
        if video["title"] != wanted.title:
            found.append(f"{wanted.match} has the title {video['title']!r}")
        if wanted.about not in video["description"]:
            found.append(f"{wanted.match} has the description {video['description']!r}")
        # A page with several videos is not about any one of them, so its date may be left out.
        is_alone = sum(other.page == wanted.page for other in expected) == 1
        date = video.get("publication_date", "")[:10] or None
        if date != wanted.date and (date or (is_alone and wanted.date_is_shown)):
            found.append(f"{wanted.match} has the date {date}")
    return found + [f"{video} is listed" for video in unclaimed]


@pytest.mark.parametrize("theme", THEMES)
def test_wordpress(wordpress, crawl, tmp_path, theme):
    site = wordpress(theme)
    videos = crawl(site.url, site.url, overrides=vimeo_thumbnail(site.root, tmp_path))
    assert faults(videos, wordpress_posts.VIDEOS) == []


def test_hugo(hugo, crawl):
    videos = crawl(hugo, builds.HUGO_URL, public_url=builds.HUGO_URL)
    assert faults(videos, builds.HUGO_VIDEOS) == []


def test_mkdocs(mkdocs, crawl, tmp_path):
    options = {"public_url": builds.MKDOCS_URL, "overrides": vimeo_thumbnail(mkdocs, tmp_path)}
    assert faults(crawl(mkdocs, builds.MKDOCS_URL, **options), builds.MKDOCS_VIDEOS) == []


def test_the_day_of_a_mkdocs_build_dates_nothing(mkdocs, crawl, out):
    assert "<lastmod>" in (mkdocs / "sitemap.xml").read_text()
    assert crawl(mkdocs, builds.MKDOCS_URL, public_url=builds.MKDOCS_URL, watch_pages="videos")
    assert "<lastmod>" not in (out / "video-sitemap.xml").read_text()
    assert not any(b"uploadDate" in file.read_bytes() for file in out.rglob("*.html"))


@pytest.mark.parametrize("render", ["never", "always"])
def test_pelican(pelican, crawl, render):
    if render == "always":
        program("chromium", "chromium")
        if not builds.PLAYERS.exists():
            pytest.skip("needs the player libraries, from `make players`")
    videos = crawl(pelican, builds.PELICAN_URL, public_url=builds.PELICAN_URL, render=render)
    assert faults(videos, builds.PELICAN_VIDEOS) == []
    assert [video for video in videos if "browser" in video["description"]] == []
    files = [video for video in videos if "content_loc" in video]
    assert [video["thumbnail_loc"] for video in files] == [
        video["content_loc"].rpartition(".")[0] + ".png" for video in files
    ]
