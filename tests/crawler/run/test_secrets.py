"""Secrets in a start URL or a sitemap's URL are sent, and written nowhere."""

import base64
import json
import logging

import pytest

from crawler.config.secrets import split_secrets
from tests.support.pages import add_videos, contents, links, page, sitemap_index, urlset, video_page
from tests.support.server import Answer

SECRET = "s3cret-word"


@pytest.mark.parametrize(
    ("query", "kept"),
    [
        ("x-vercel-protection-bypass=abc", ""),
        ("lang=de&access_token=abc&page=2", "?lang=de&page=2"),
        ("apiKey=abc", ""),
        ("preview=hunter2&country_code=de", "?country_code=de"),
        ("letmein=8f14e45fceea167a5a36dedd4bea2543", ""),
        ("id=8f14e45fceea167a5a36dedd4bea2543", None),
        ("keyword=knots&author=me&auth=1", None),
        ("section=how-to-tie-10-knots-quickly", None),
    ],
)
def test_a_secret_is_told_from_a_pages_own_parameters(query, kept):
    url = f"https://example.com/?{query}"
    assert split_secrets(url)[0] == (url if kept is None else f"https://example.com/{kept}")


@pytest.mark.parametrize(
    ("query", "kept"), [("%3Ftoken%3Dabc", ""), ("%3Ftoken%3Dabc%26a%3D1", "%3Fa%3D1")]
)
def test_a_secret_is_taken_out_of_a_url_within_a_url(query, kept):
    secret = split_secrets("https://example.com/?token=abc")[1]
    assert secret.removed_from(f"/share?u=%2F{query}".encode()) == f"/share?u=%2F{kept}".encode()


def assert_hidden(tmp_path, caplog):
    assert not [name for name, data in contents(tmp_path).items() if SECRET.encode() in data]
    ours = (each for each in caplog.records if not each.name.startswith("scrapy"))
    assert not [each for each in ours if SECRET in each.getMessage()]


def test_a_start_urls_token_opens_every_page(runs, site, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    site["/"] = video_page("home", links(f"/a?token={SECRET}", f"/b?token={SECRET}&part=2", "/c"))
    site.routes |= {f"/{name}": video_page(name) for name in "abc"}
    answer = site.answer
    site.answer = lambda hit: answer(hit) if SECRET in hit.path else Answer("", 401)
    assert runs.crawl(start=f"/?token={SECRET}")
    assert list(runs.listed()) == ["/", "/a", "/b?part=2", "/c"]
    assert not runs.crawl() and "secret in the start URL" in runs.error
    assert_hidden(tmp_path, caplog)


def test_a_sitemaps_secrets_go_with_sitemaps_only(runs, site, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    add_videos(site, 1)
    site["/unlinked"] = video_page("unlinked")
    site["/index.xml"] = sitemap_index(f"{site.url}/part.xml?key={SECRET}")
    site["/part.xml"] = lambda hit: urlset(f"{site.url}/unlinked") if SECRET in hit.path else page()
    given = site.url.replace("//", f"//me:{SECRET}@") + f"/index.xml?key={SECRET}"
    assert runs.crawl(sitemap=given) and list(runs.listed()) == ["/unlinked", "/w/0"]
    password = "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()
    for hit in site.hits:
        assert (
            (hit.headers["Authorization"] == password)
            == (SECRET in hit.path)
            == (".xml" in hit.path)
        )
    assert not runs.crawl() and "--forget sitemap" in runs.error
    assert_hidden(tmp_path, caplog)


@pytest.mark.parametrize(
    "given", ["me:{}@localhost/a.xml", "http://me:{}/x@localhost/", "a?key={}"]
)
def test_a_mistyped_sitemap_is_refused_without_its_secret(runs, given):
    assert not runs.crawl(sitemap=given.format(SECRET))
    assert "neither a file nor a URL" in runs.error and SECRET not in runs.error


def test_a_start_urls_query_is_listed_only_if_the_site_links_to_it(runs, site):
    site["/"] = video_page("home", links("/a"))
    site["/a"] = video_page("a")
    assert runs.crawl(start="/?door=sesame")
    assert "/a" in runs.listed() and not any("sesame" in loc for loc in runs.listed())
    site["/film?part=2"] = video_page("film", links("/film?part=2"))
    assert runs.crawl("other", start="/film?part=2") and "/film?part=2" in runs.listed("other")


def test_the_token_of_an_oembed_endpoint_is_written_nowhere(runs, site, tmp_path, caplog):
    add_videos(site, 2)
    site["/w/1"] = page(f'<iframe src="{site.url}/reel/play/k9"></iframe>', "Knot 1")
    site["/about-reel"] = json.dumps({"title": "Knot 1", "thumbnail_url": f"{site.url}/t/1.png"})
    reel = {
        "embeds": [r"^/reel/play/(?P<id>\w+)"],
        "oembed": f"{site.url}/about-reel?api_key={SECRET}",
    }
    assert runs.crawl(providers={"reel": reel}, no_check=False).listed_videos == 2
    assert any(SECRET in path for path in site.paths())
    assert runs.export("copy").listed_videos == 2
    assert_hidden(tmp_path, caplog)
