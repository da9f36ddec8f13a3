import csv

import pytest

from exporters.audit.findings_store import pattern_of
from exporters.xmlio.writing import SIGNATURE
from pipelines.checks.robots import read_robots
from pipelines.model.answers import Check, FetchResult, State
from pipelines.model.fault import Fault
from pipelines.model.page import Outcome, Page, PageFacts
from pipelines.model.sighting import Hidden, Syntax
from pipelines.model.tasks import Kind
from pipelines.model.video import VideoUrl
from tests.exporters.audit.stored import SITE, StoredSite, faults, listing, video_page
from tests.exporters.validate.samples import feed, index, urlset

OUTAGE = Fault("page-unreachable", "503")


@pytest.fixture
def stored(tmp_path):
    return StoredSite(tmp_path / "report")


def counts(report):
    return {state: count for state, count in report["reconciliation"].items() if count}


def test_the_four_states(stored):
    stored.put(*map(video_page, "abc"), Page(f"{SITE}w/d", Outcome.GONE, 404))
    stored.sitemap(urlset(listing("a"), listing("b", title="Old name"), listing("d")))
    report = stored.audit()
    assert counts(report) == {"right": 1, "different": 1, "unlisted": 1, "gone": 1}
    assert faults(report["findings"]) == [
        ("listed-but-gone", "/w/d"),
        ("listed-differently", "/w/b"),
        ("not-in-sitemap", "/w/c"),
    ]
    assert [video["listing"] for video in report["videos"]] == ["right", "different", "unlisted"]


@pytest.mark.parametrize(
    "tags",
    [
        {"title": "KNOT a | Example"},
        {"title": "Knot&amp;nbsp;a…"},
        {"description": "How to tie a bowline"},
        {"content_loc": f"{SITE}v/a.mp4?Expires=1&amp;Signature=x"},
        {"duration": 61},
        {"publication_date": "2024-03-04T23:30:00-02:00"},
        {"view_count": 9},
    ],
)
def test_another_spelling_is_no_difference(stored, tags):
    values = {"duration": 60, "publication_date": "2024-03-05", "view_count": 5}
    stored.put(video_page("a", description="Tie a bowline fast.", **values))
    stored.sitemap(urlset(listing("a", **tags)))
    assert counts(stored.audit()) == {"right": 1}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("title", "Reef knot"),
        ("title", "Knot ab"),
        ("title", "Old knot a"),
        ("description", "Buy our rope today"),
        ("thumbnail_loc", f"{SITE}t/old.png"),
        ("content_loc", f"{SITE}v/old.mp4"),
        ("duration", 90),
        ("publication_date", "2024-03-06"),
    ],
)
def test_a_difference_quotes_the_field_and_value(stored, field, value):
    values = {"duration": 60, "publication_date": "2024-03-05"}
    stored.put(video_page("a", description="Tie it fast.", **values))
    stored.sitemap(urlset(listing("a", **{field: value})))
    [finding] = [each for each in stored.audit()["findings"] if each["severity"] != "note"]
    assert finding["rule"] == "listed-differently"
    assert f"{field} is " in finding["message"] and str(value) in finding["message"]


def test_a_watch_url_and_an_embed_are_one_video(stored):
    page = video_page("a")
    seen = page.videos[0]
    seen.keys, seen.files, seen.provider = ["youtube:AAAAAAAAAAA"], [], "youtube"
    seen.players = [VideoUrl("https://www.youtube-nocookie.com/embed/AAAAAAAAAAA", Syntax.ELEMENT)]
    stored.put(page)
    text = urlset(listing("a", content_loc="https://www.youtube.com/embed/AAAAAAAAAAA?rel=0"))
    stored.sitemap(text.replace("content_loc", "player_loc"))
    assert counts(stored.audit()) == {"right": 1}
    stored.sitemap(text.replace("content_loc", "player_loc").replace("AAAAA", "BBBBB"))
    assert counts(stored.audit()) == {"gone": 1, "unlisted": 1}


@pytest.mark.parametrize(
    "page",
    [
        Page(f"{SITE}elsewhere", Outcome.OK, 200),
        Page(f"{SITE}w/a", last_error=OUTAGE),
        Page(f"{SITE}w/a", Outcome.OK, 200, last_error=OUTAGE),
        Page(f"{SITE}w/a", Outcome.OK, 200, facts=PageFacts(script_built=True)),
        Page(f"{SITE}w/a", Outcome.MOVED, 301, f"{SITE}unvisited"),
    ],
)
def test_a_page_that_was_not_seen_is_not_gone(stored, page):
    stored.put(page)
    stored.sitemap(urlset(listing("a")))
    report = stored.audit()
    assert counts(report) == {"unchecked": 1}
    assert faults(report["findings"]) == []


def test_a_listing_that_redirects_is_one_fault(stored):
    stored.put(video_page("a"), Page(f"{SITE}old", Outcome.MOVED, 301, f"{SITE}w/a"))
    stored.sitemap(urlset(listing("a", f"{SITE}old")))
    assert faults(stored.audit()["findings"]) == [("listed-on-wrong-page", "/old")]


def test_a_gallery_that_many_listings_redirect_to_is_matched_with_each(stored):
    gallery = Page(f"{SITE}all", Outcome.OK, 200, videos=[video_page(n).videos[0] for n in "abcde"])
    stored.put(gallery, *(Page(f"{SITE}w/{n}", Outcome.MOVED, 301, gallery.url) for n in "abcdef"))
    stored.sitemap(urlset(*map(listing, "abcdef")))
    assert faults(stored.audit()["findings"]) == [
        ("listed-but-gone", "/w/f"),
        *(("listed-on-wrong-page", f"/w/{n}") for n in "abcde"),
    ]


def test_a_sitemap_that_gave_no_answer_makes_nothing_unlisted(stored):
    stored.put(video_page("a"))
    stored.sitemap(status=503, fault=OUTAGE)
    report = stored.audit()
    assert counts(report) == {"unchecked": 1}
    assert faults(report["findings"]) == []


def test_a_malformed_child_costs_only_itself(stored):
    stored.put(*map(video_page, "ab"))
    stored.sitemap(index(f"{SITE}video-sitemap.xml", f"{SITE}1.xml", f"{SITE}2.xml"))
    stored.sitemap(urlset(listing("a")), "1.xml")
    stored.sitemap(urlset(listing("b"))[:300], "2.xml")
    assert faults(stored.audit()["findings"]) == [
        ("malformed-xml", "/2.xml"),
        ("nested-index", "/video-sitemap.xml"),
        ("not-in-sitemap", "/w/b"),
    ]


def test_another_tools_sitemap_can_supply_the_thumbnail(stored):
    stored.put(video_page("a", thumbnail=False))
    stored.sitemap(urlset(listing("a")))
    report = stored.audit()
    assert faults(report["findings"]) == [("only-in-sitemap", "/w/a")]
    assert report["video_counts"]["indexable"] == 1
    stored.sitemap(urlset(listing("a")).replace("<urlset", f"{SIGNATURE}<urlset"))
    assert faults(stored.audit()["findings"]) == [("missing-thumbnail", "/w/a")]


def test_a_sitemap_that_the_site_keeps_on_another_host_is_its_own(stored):
    stored.put(video_page("a"))
    stored.sitemap(index("https://cdn.example.net/1.xml"), "https://cdn.example.net/index.xml")
    stored.sitemap(urlset(listing("a")), "https://cdn.example.net/1.xml")
    assert faults(stored.audit()["findings"]) == []


def test_noindex_is_a_fault_only_on_the_page_that_a_video_depends_on(stored):
    archive, watch_page = video_page("a", folder="tag"), video_page("b")
    archive.facts.noindex = watch_page.facts.noindex = True
    watch_page.videos[0].sightings[0].syntax = Syntax.JSON_LD
    stored.put(archive, video_page("a"), watch_page, video_page("b", folder="tag"))
    report = stored.audit("not-in-sitemap")
    assert faults(report["findings"]) == [("noindex", "/w/b")]
    assert [x["loc"] for x in report["videos"] if x["status"] == "held-back"] == [f"{SITE}w/b"]


def test_a_blog_feed_is_no_video_sitemap(stored):
    stored.put(video_page("a"))
    stored.sitemap(feed(f"<item><link>{SITE}w/a</link></item>"), "feed")
    report = stored.audit()
    assert faults(report["findings"]) == [("not-in-sitemap", "/")]
    assert "no-video-sitemap" in [finding["rule"] for finding in report["findings"]]


def test_fixes_are_ranked_by_videos_affected(stored):
    stored.put(*(video_page(name, hidden=Hidden.CONSENT) for name in "ab"))
    stored.put(video_page("c", thumbnail=False))
    fixes = stored.audit("not-in-sitemap")["fixes"]
    assert [(fix["rule"], fix["videos"]) for fix in fixes] == [
        ("consent-gate", 2),
        ("missing-thumbnail", 1),
    ]
    assert fixes[1]["urls"] == [f"{SITE}w/c"]


def test_checks_that_were_not_sent_are_not_passed(stored):
    stored.put(video_page("a"))
    report = stored.audit()
    assert report["unverified"] == 1
    [note] = [finding for finding in report["findings"] if finding["rule"] == "checks-not-sent"]
    assert note["unchecked"]


def test_a_players_unreadable_robots_txt_is_not_passed(stored):
    page, robots = video_page("a"), "https://player.example.net/robots.txt"
    page.videos[0].players = [VideoUrl("https://player.example.net/a", Syntax.ELEMENT)]
    stored.put(page)
    stored.store.checks.put(Kind.ROBOTS, robots, read_robots(FetchResult(robots, 503, {}, b"")))
    assert "robots-unknown" in [finding["rule"] for finding in stored.audit()["findings"]]


def test_the_csv_holds_no_formula(stored):
    stored.sitemap(urlset(listing("a", title="=1+1", content_loc="=HYPERLINK(1)")))
    stored.put(Page(f"{SITE}w/a", Outcome.GONE, 404))
    stored.audit()
    assert (stored.out / "audit.csv").read_bytes().startswith(b"\xef\xbb\xbfseverity,")
    with (stored.out / "audit.csv").open(encoding="utf-8-sig", newline="") as lines:
        cells = [cell for row in csv.reader(lines) for cell in row]
    assert any("HYPERLINK" in cell for cell in cells)
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


@pytest.mark.parametrize(
    ("path", "pattern"),
    [
        ("", "/"),
        ("about/", "/*"),
        ("blog/knots?page=2", "/blog/*"),
        ("2024/03/knots/", "/*"),
        ("de/videos/knoten", "/de/videos/*"),
    ],
)
def test_url_patterns_can_be_ignored(stored, path, pattern):
    assert pattern_of(SITE + path) == pattern
    stored.put(Page(SITE + path, last_error=OUTAGE))
    assert stored.audit(f"page-unreachable:{pattern}")["ignored"] == 1


@pytest.mark.parametrize(
    ("robots", "guessed", "unannounced"),
    [
        ("", ["videos.xml"], ["videos.xml"]),
        ("", ["videos.xml", "index.xml"], ["index.xml"]),
        ("", ["index.xml"], ["index.xml"]),
        (f"Sitemap: {SITE}index.xml", ["videos.xml"], []),
        (f"Sitemap: {SITE}videos.xml", ["index.xml"], []),
    ],
)
def test_a_sitemap_that_nothing_announces(stored, robots, guessed, unannounced):
    stored.put(video_page("a"))
    stored.store.checks.put(Kind.ROBOTS, f"{SITE}robots.txt", Check(State.OK, text=robots))
    stored.sitemap(urlset(listing("a")), "videos.xml", declared="videos.xml" not in guessed)
    if "index.xml" in robots or "index.xml" in guessed:
        stored.sitemap(index(f"{SITE}videos.xml"), "index.xml", declared="index.xml" not in guessed)
    found = [each for each in stored.audit()["findings"] if each["rule"] == "sitemap-not-announced"]
    assert [each["url"].removeprefix(SITE) for each in found] == unannounced
