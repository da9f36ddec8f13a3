"""One crawl and the recipe give every video valid markup, and the next crawl changes nothing."""

import json
import shlex
from urllib.request import ProxyHandler, build_opener

import extruct
import jinja2
import pytest
from lxml import etree

from exporters.formats import jsonld
from pipelines.model.video import Entry, Video
from tests.software import builds, wordpress_posts
from tests.software.expected import vimeo_thumbnail
from tests.software.recipes import blocks
from tests.software.wordpress import THEMES
from tests.support.pages import contents, listed


def fetch(url):
    with build_opener(ProxyHandler({})).open(url, timeout=60) as response:
        return response.read().decode()


def video_objects(html):
    return extruct.extract(html, syntaxes=["json-ld"])["json-ld"]


def assert_marked_up(sitemap, expected, html_of):
    assert sum(map(len, sitemap.values())) == len(expected)
    for path, videos in sitemap.items():
        objects = video_objects(html_of(path))
        assert all(found["uploadDate"] for found in objects), path
        assert [(found["@type"], found["name"], found["thumbnailUrl"]) for found in objects] == [
            ("VideoObject", video["title"], video["thumbnail_loc"]) for video in videos
        ]


def arguments(command, *replacements):
    for theirs, ours in replacements:
        command = command.replace(theirs, str(ours))
    return [*shlex.split(command)[1:], "--no-external"]


@pytest.mark.parametrize("theme", THEMES)
def test_wordpress(wordpress, vidmap, tmp_path, theme):
    site = wordpress(theme)
    (site.root / "wp-content/mu-plugins/vidmap.php").write_text("".join(blocks("WordPress", "php")))
    [command] = blocks("WordPress", "sh")
    crawl = arguments(command, ("example.com", site.url), ("/var/www/html", site.root))
    crawl += ["--overrides", vimeo_thumbnail(site.root, tmp_path), "--json"]
    vidmap(*crawl)
    sitemap = listed(site.root, site.url)
    assert_marked_up(sitemap, wordpress_posts.VIDEOS, lambda path: fetch(site.url + path))
    assert json.loads(vidmap(*crawl).stdout)["written"] == []

    url = f"{site.url}/video-sitemap.xml"
    assert f"Sitemap: {url}" in fetch(f"{site.url}/robots.txt").splitlines()
    assert fetch(url) == (site.root / "video-sitemap.xml").read_text()
    for name in ("wpseo_sitemap_index", "rank_math/sitemap/index"):
        added = site.php(f"echo apply_filters('{name}', '');")
        assert etree.fromstring(added).findtext("loc") == url


def test_a_static_site(hugo, vidmap):
    build, command = blocks("A static site in CI", "sh")[0].splitlines()
    assert (build, hugo.name) == ("hugo", "public")
    crawl = arguments(command, ("https://example.com", builds.HUGO_URL))
    vidmap(*crawl)
    sitemap = listed(hugo, builds.HUGO_URL)
    assert_marked_up(
        sitemap, builds.HUGO_VIDEOS, lambda path: (hugo / path[1:] / "index.html").read_text()
    )
    before = contents(hugo)
    vidmap(*crawl)
    assert contents(hugo) == before


def test_any_other_template():
    entry = Entry("https://example.com/a", [Video(title="</script> & <!--"), Video(title="Two")])
    markup = json.loads(jsonld.head("") + jsonld.render(entry) + jsonld.TAIL)
    template = jinja2.Template(blocks("Any other template", "jinja")[0], autoescape=True)
    assert video_objects(template.render(markup=markup, page_url=entry.loc)) == markup[entry.loc]
    assert not template.render(markup=markup, page_url="https://example.com/b")
