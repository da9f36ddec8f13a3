"""Which page of a crawled site lists a video."""

from tests.support.pages import json_ld, links, page, video_page
from tests.support.server import Answer


def player(name, file=None):
    return f'<video controls src="/v/{file or name}.mp4" poster="/t/{name}.png"></video>'


def publish(site, pages):
    site["/"] = page(links(*pages), "Home")
    site.routes |= pages


def test_small_archives_and_accessories_yield(crawl, site):
    teaser = f'<article><h2><a href="/b">Knot b</a></h2>{player("b")}</article>'
    publish(
        site,
        {
            "/a": video_page("a"),
            "/a/embed": page(player("a"), "Player"),
            "/a/comments/": page(player("a"), "Comments"),
            "/b": video_page("b"),
            "/latest": page(teaser, "Latest"),
            "/?cat=3": page(player("b"), "Bends"),
        },
    )
    assert list(crawl()) == ["/a", "/b"]


def test_a_copy_with_another_rendition_yields_to_its_canonical(crawl, site):
    canonical = '<link rel="canonical" href="/a">'
    pages = {"/a": video_page("a"), "/m/a": page(player("a", "a-small"), "Knot a", canonical)}
    publish(site, pages | {"/other": page(player("a", "b"), "Another knot", canonical)})
    assert list(crawl()) == ["/a", "/other"]


def test_a_file_that_a_script_serves_is_no_player(crawl, site):
    markup = json_ld(name="Knot", thumbnailUrl="/t/a.png", contentUrl="/get.php?id=3")
    publish(site, {"/a": page('<video controls src="/get.php?id=3"></video>', head=markup)})
    [video] = crawl()["/a"]
    assert (video["content_loc"], video.get("player_loc")) == (f"{site.url}/get.php?id=3", None)


def test_a_query_is_sent_in_the_pages_encoding(crawl, site):
    home = '<a href="/v.php?n=узел">Knot</a>'.encode("cp1251")
    site["/"] = Answer(home, headers={"Content-Type": "text/html; charset=windows-1251"})
    site["/v.php?n=%F3%E7%E5%EB"] = video_page("a")
    assert list(crawl()) == ["/v.php?n=%F3%E7%E5%EB"]
