"""What only a whole crawl shows: translations, feeds, borrowed dates and framed galleries."""

import pytest

from tests.support.pages import gallery, links, page, show, urlset, video_page
from tests.support.server import Answer


@pytest.mark.parametrize(
    "header",
    [
        '</sv/knop>; rel="alternate"; hreflang="sv"',
        "</a.css>; rel=preload; as=style, </sv/knop>; hreflang=sv; rel=alternate",
    ],
)
def test_a_link_header_leads_to_a_translation(site, runs, header):
    show(site, {"/knot": Answer(video_page("a"), headers={"Link": header})})
    site["/sv/knop"] = video_page("a").replace('"en"', '"sv"').replace("Knot", "Knop")
    runs.crawl()
    assert sorted(runs.listed()) == ["/knot", "/sv/knop"]
    assert "/a.css" not in site.paths()


def test_a_sitemap_leads_to_a_translation(site, runs):
    link = f'<link xmlns="http://www.w3.org/1999/xhtml" hreflang="sv" href="{site.url}/sv/knop"/>'
    show(site, {})
    site["/sitemap.xml"] = urlset(f"{site.url}/knot").replace("</loc>", f"</loc>{link}")
    site["/knot"], site["/sv/knop"] = page("<p>Filmed only in Swedish.</p>"), video_page("a")
    runs.crawl()
    assert list(runs.listed()) == ["/sv/knop"]


@pytest.mark.parametrize(
    "prologue",
    ["", '\ufeff<?xml version="1.0"?>\n<?xml-stylesheet href="/a.xsl"?>\n<!-- mirrored -->\n'],
)
def test_a_feed_that_is_served_as_a_page_is_not_listed(site, runs, prologue):
    entry = '<entry><content><video controls src="/v/b.mp4" poster="/t/b.png"/></content></entry>'
    feed = f'{prologue}<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title>{entry}</feed>'
    show(site, {"/knot": video_page("a"), "/atom/index.html": feed})
    runs.crawl()
    assert "/atom/index.html" in site.paths(200)
    assert list(runs.listed()) == ["/knot"]


@pytest.mark.parametrize("source", ["sitemap", "feed"])
def test_markup_borrows_a_date_that_the_page_lacks(site, runs, source):
    show(site, {"/knot": video_page("a")})
    if source == "sitemap":
        site["/sitemap.xml"] = urlset((f"{site.url}/knot", "2024-05-03"))
    else:
        entry = f'<entry><link href="{site.url}/knot"/><updated>2024-05-03</updated></entry>'
        site["/atom.xml"] = f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>'
        site["/robots.txt"] = f"Sitemap: {site.url}/atom.xml"
    [video] = runs.audit().videos
    assert "2024-05-03" in str(video.markup)
    assert not video.markup_lacks


@pytest.mark.parametrize(("framers", "is_on_gallery"), [(1, False), (3, False), (4, True)])
def test_a_gallery_that_many_pages_frame_keeps_its_videos(site, runs, framers, is_on_gallery):
    body = '<iframe src="/reel" width="900" height="700"></iframe>' + links("/")
    show(site, {f"/news/{n}": page(body, f"News {n}") for n in range(framers)})
    site["/reel"] = gallery("abc")
    runs.crawl()
    found = runs.listed()
    assert found
    assert len(found.get("/reel", [])) == 3 * is_on_gallery
    assert (list(found) == ["/reel"]) is is_on_gallery
