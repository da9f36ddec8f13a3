"""Videos that a page shows through an iframe of its own site, crawled from end to end."""

import pytest

import vidmap
from tests.support.pages import links, listed, page
from tests.support.server import Answer

YOUTUBE = "https://www.youtube.com/embed/aB3dE5fG7_-"


def film(name):
    return f'<video controls src="/v/{name}.mp4" poster="/t/{name}.png"></video>'


def framing(url, title="Bowline"):
    return page(f'<iframe src="{url}" height="400"></iframe>', title)


@pytest.fixture
def crawl(site, out, tmp_path):
    def run(pages):
        for path, answer in pages.items():
            site[path] = answer
        state = tmp_path / "state"
        vidmap.crawl(site.url, out=out, state=state, no_check=True, no_external=True, force=True)
        return listed(out, site.url)

    return run


def urls(entries):
    return {
        path: [(one.get("content_loc") or one["player_loc"]).rpartition("/")[2] for one in videos]
        for path, videos in entries.items()
    }


@pytest.mark.parametrize("inner", ["/inner.html", "/video/embed/1"])
def test_the_framing_page_is_listed_and_follows_the_framed_one(crawl, inner):
    home = page(links("/w/a", "/w/b"))
    other = page(film("hitch"), "Hitch")
    entries = crawl({"/": home, "/w/a": framing(inner), "/w/b": other, inner: page(film("a"))})
    assert urls(entries) == {"/w/a": ["a.mp4"], "/w/b": ["hitch.mp4"]}
    assert entries["/w/a"][0]["title"] == "Bowline"
    assert entries["/w/a"][0]["thumbnail_loc"].endswith("/t/a.png")
    assert crawl({}) == entries
    assert urls(crawl({inner: page(film("b") + film("c"))}))["/w/a"] == ["b.mp4", "c.mp4"]
    unframed = crawl({"/w/a": page(links(inner))})
    assert (list(unframed).count(inner), "/w/a" in unframed) == (1, False)


def test_iframes_are_followed_through_redirects_nesting_and_circles(crawl):
    entries = crawl(
        {
            "/": framing("/old"),
            "/old": Answer("", 301, {"Location": "/outer"}),
            "/outer": page('<iframe data-src="/inner"></iframe>'),
            "/inner": page(f'<iframe src="{YOUTUBE}"></iframe><iframe src="/inner?again">'),
            "/inner?again": page('<iframe src="/outer"></iframe>'),
        }
    )
    assert urls(entries) == {"/": ["aB3dE5fG7_-"]}


def test_a_watch_page_that_the_home_page_frames_keeps_its_video(crawl):
    home = page(links("/w/a") + '<iframe src="/w/a"></iframe>', "Home")
    assert list(crawl({"/": home, "/w/a": page(film("a") + links("/"), "Bowline")})) == ["/w/a"]


def test_an_iframe_is_no_link_that_nofollow_could_close(crawl):
    home = page('<iframe src="/inner"></iframe>', "Home", '<meta name="robots" content="nofollow">')
    assert urls(crawl({"/": home, "/inner": page(film("a"))})) == {"/": ["a.mp4"]}


def test_a_framed_menu_gives_links_and_a_hidden_iframe_nothing(crawl, site):
    home = page('<iframe src="menu" height="40"></iframe><iframe src="/t" width="0" height="0">')
    entries = crawl({"/": home, "/menu": page(links("/w/a")), "/w/a": page(film("a"), "Knot")})
    assert (urls(entries), "/t" in site.paths()) == ({"/w/a": ["a.mp4"]}, False)


def test_a_menu_that_a_script_loads_gets_advice(vidmap, site):
    site["/"] = page('<p>Knots</p><div id="menu"></div><script src="/menu.js"></script>')
    assert "--render" in vidmap("crawl", site.url, "--no-external", status=3).stderr
