"""Audits of served sites whose sitemaps are written as other tools write them."""

import json

import pytest

from tests.exporters.audit.stored import faults
from tests.exporters.validate.samples import entry, urlset
from tests.support.pages import MP4, OFFLINE, json_ld, links, listed, page, png, video_page
from tests.support.server import Answer


@pytest.fixture
def audit(vidmap, site):
    site.fallback = lambda hit: {"/t/": png(), "/v/": MP4}.get(hit.path[:3], Answer("", 404))

    def run(*arguments):
        flags = ("--json", "--no-external", "--fail-on", "never")
        return json.loads(vidmap("audit", site.url, *flags, *arguments).stdout)

    return run


def listing(site, name, path=None, **tags):
    tags = {
        "thumbnail_loc": f"{site.url}/t/{name}.png",
        "title": f"Knot {name}",
        "description": "Tie it.",
        "content_loc": f"{site.url}/v/{name}.mp4",
    } | tags
    text = "".join(f"<video:{tag}>{value}</video:{tag}>\n" for tag, value in tags.items())
    return entry(text, site.url + (path or f"/{name}"))


def publish(site, pages, *listings):
    site["/"] = page(links(*pages), "Home")
    site["/sitemap.xml"] = urlset(*listings)
    site.routes |= pages


def test_escapes_are_no_difference_but_a_tracked_loc_is(audit, site):
    pages = {"/caf%C3%A9": video_page("a"), "/b": video_page("b")}
    publish(site, pages, listing(site, "a", "/caf%c3%a9"), listing(site, "b", "/b?utm_source=map"))
    assert faults(audit()["findings"]) == [("listed-on-wrong-page", "/b")]


def test_urls_that_only_the_sitemap_gives_are_checked(audit, site):
    pages = {f"/{x}": page(f'<video controls src="/v/{x}.mp4"></video>', f"Knot {x}") for x in "ab"}
    dead = listing(site, "b", thumbnail_loc=f"{site.url}/gone.png")
    publish(site, pages, listing(site, "a"), dead)
    assert faults(audit()["findings"]) == [
        ("missing-thumbnail", "/b"),
        ("only-in-sitemap", "/a"),
        ("thumbnail-dead", "/b"),
    ]


def test_a_listed_page_that_is_closed_to_everyone(audit, site):
    publish(site, {"/a": video_page("a")}, listing(site, "a"))
    site["/robots.txt"] = "User-agent: *\nDisallow: /a"
    assert faults(audit()["findings"]) == [("listed-on-wrong-page", "/a")]


def test_what_is_no_fault_of_a_video_sitemap(audit, site):
    players = "".join(
        f'<video controls src="/v/{x}.mp4" poster="/t/{x}.png"></video>' for x in "bc"
    )
    markup = json_ld(
        name="Knot a",
        thumbnailUrl=f"{site.url}/t/a.png",
        contentUrl=f"{site.url}/v/a.mp4",
        embedUrl=f"{site.url}/player/a",
        uploadDate="2024-03-05T10:00:00Z",
    )
    pages = {
        "/a": page('<iframe src="/player/a"></iframe>', "Knot a", markup),
        "/player/a": video_page("a2", head='<meta name="robots" content="noindex">'),
        "/talks": page(players, "Talks"),
    }
    both = listing(site, "b", "/talks").replace("</url>", "")
    publish(site, pages, listing(site, "a"), both + listing(site, "c").partition("</loc>")[2])
    site["/"] = page(links(*pages), head="<link rel=alternate type=application/rss+xml href=/feed>")
    site["/feed"] = f"""
        <rss xmlns:m="http://search.yahoo.com/mrss/"><channel><item><link>{site.url}/a</link>
        <m:content url="{site.url}/v/a.mp4" medium="video"/></item></channel></rss>"""
    site["/robots.txt"] = f"Sitemap: {site.url}/guarded.xml"
    site["/guarded.xml"] = "<html><title>Just a moment...</title></html>"
    assert faults(audit()["findings"]) == []


def test_entries_after_a_forbidden_character_still_count(audit, site):
    spoiled = listing(site, "a", description="Tie it &#xD83D;&#xDE00;&#8;")
    publish(site, {"/a": video_page("a"), "/b": video_page("b")}, spoiled, listing(site, "b"))
    report = audit()
    assert set(faults(report["findings"])) == {("malformed-xml", "/sitemap.xml")}
    assert report["reconciliation"]["right"] == 2


def test_each_finding_is_fixed_by_itself_and_none_by_exclusion(audit, site):
    def described(**more):
        markup = json_ld(name="Knot a", contentUrl="/v/a.mp4", thumbnailUrl="/t/a.png", **more)
        return video_page("a", head=markup)

    publish(site, {"/a": described(duration="long", expires="soon")}, listing(site, "a"))
    audit()
    assert audit("--exclude", "/a")["fixed"] == []
    site["/a"] = described(duration="long")
    report = audit()
    assert ["soon" in finding["message"] for finding in report["fixed"]] == [True]
    assert report["new_count"] == 0


def test_a_sitemap_given_to_an_audit_does_not_seed_the_crawl(audit, vidmap, site, out):
    publish(site, {"/a": video_page("a")}, listing(site, "a"))
    site["/draft"], site["/draft.xml"] = video_page("draft"), urlset(listing(site, "draft"))
    vidmap("crawl", site.url, "-o", out, *OFFLINE)
    assert audit("--sitemap", "/draft.xml")["reconciliation"]["right"] == 2
    vidmap("crawl", site.url, "-o", out, *OFFLINE)
    assert list(listed(out, site.url)) == ["/a"]


def test_the_markup_to_paste_keeps_what_a_sitemap_has_no_room_for(audit, site):
    clip = {"@type": "Clip", "name": "The turn", "startOffset": 5, "url": f"{site.url}/a?t=5"}
    kept = {"name": "A long knot " * 10 + "end", "hasPart": [clip]}
    publish(site, {"/a": video_page("a", head=json_ld(contentUrl="/v/a.mp4", **kept))})
    assert kept.items() <= audit()["videos"][0]["markup"].items()
