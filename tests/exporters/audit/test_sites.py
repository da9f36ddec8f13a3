"""Whole audits through the command line, and an example of every rule."""

import json
import re
from pathlib import Path

import pytest

from pipelines.model.fault import Fault
from pipelines.model.page import Outcome, Page, PageFacts
from pipelines.model.sighting import MARK, Syntax
from pipelines.rules import RULES
from tests.conftest import Program
from tests.exporters.audit.pages import MP4, VideoSite, html, png
from tests.exporters.audit.planted import plant
from tests.exporters.audit.stored import SITE, StoredSite, faults, video_page
from tests.exporters.validate.samples import index
from tests.support.server import Answer, Site

TESTS = Path(__file__).parents[2]
ELSEWHERE = {"crawl-trap": "/w/calendar/1" + "/next" * 4, "checks-not-sent": "/"}


def long_unreachable():
    page = video_page("a")
    page.last_error, page.unknown_since = Fault("page-unreachable", "HTTP 503"), 1
    return page


def markup_without_player():
    page = video_page("a")
    sighting = page.videos[0].sightings[0]
    sighting.syntax, page.facts = Syntax.JSON_LD, PageFacts(scriptless=True)
    sighting.raw = {"name": "Knot", "thumbnailUrl": "/t/a.png", "uploadDate": "2024-03-05"}
    return page


STORED = {
    "long-unreachable": long_unreachable(),
    "markup-without-player": markup_without_player(),
    "url-too-long": video_page("a", folder="w" * 2048),
    "not-rendered": Page(f"{SITE}a", facts=PageFacts(faults=[Fault("not-rendered", "a timeout")])),
    "unreadable-page": Page(
        f"{SITE}a", Outcome.OK, last_error=Fault("unreadable-page", "ValueError")
    ),
}
_PLANTER = Path(__file__).with_name("planted.py").read_text(encoding="utf-8")
PLANTED = [rule for rule in RULES if rule in ELSEWHERE or re.search(f'["/]{rule}["<]', _PLANTER)]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """Each finding of the planted site, as its rule and path."""
    folder, server = tmp_path_factory.mktemp("planted"), Site()
    site = VideoSite(server)
    plant(site)
    try:
        done = Program(folder)(*site.publish(folder), status=1)
    finally:
        server.close()
    assert done.stdout == (folder / "vidmap-audit/audit.json").read_text(encoding="utf-8")
    findings = json.loads(done.stdout)["findings"]
    return [(finding["rule"], finding["url"].removeprefix(server.url)) for finding in findings]


@pytest.mark.parametrize("rule", PLANTED)
def test_each_planted_fault_is_reported_once_at_its_page(planted, rule):
    assert planted.count((rule, ELSEWHERE.get(rule, f"/w/{rule}"))) == 1


def test_no_planted_fault_raises_another_alarm(planted):
    others = [
        (rule, path)
        for rule, path in planted
        if RULES[rule].severity != "note" and not path.startswith(f"/w/{rule}")
    ]
    # The sitemap lists that file too.
    assert others == [("listed-media-format", "/w/media-format")]


@pytest.mark.parametrize(("rule", "page"), STORED.items())
def test_faults_planted_in_the_state(tmp_path, rule, page):
    stored = StoredSite(tmp_path)
    stored.put(page)
    assert (rule, page.url) in [(each["rule"], each["url"]) for each in stored.audit()["findings"]]


def test_every_other_rule_is_named_by_some_test():
    """They take several runs, an option, a browser or another kind of site."""
    sources = "".join(path.read_text(encoding="utf-8") for path in TESTS.rglob("*.py"))
    spellings = {rule: (rule, rule.upper().replace("-", "_")) for rule in RULES}
    untested = [rule for rule, names in spellings.items() if not any(x in sources for x in names)]
    assert " ".join(untested) == ""


@pytest.fixture
def clean(site):
    """Watch pages, and everything that a sound site does on purpose."""
    pages = VideoSite(site)
    site["/v/hero.mp4"], site["/t/hero.png"] = MP4, png()
    hero = '<video autoplay muted loop playsinline src="/v/hero.mp4"></video>'
    for name in "abc":
        pages.video(name, body=hero + '<a href="/gone">An old link</a>')
    embeds = {name: pages.embed(name) for name in ("post", "aside")}
    pages.page(
        "post", html("A post", "".join(f'<iframe src="{u}"></iframe>' for u in embeds.values()))
    )
    for name, url in embeds.items():
        markup = {
            "embedUrl": url,
            "name": f"Knot {name}",
            "thumbnailUrl": f"{site.url}/t/{name}.png",
        }
        pages.list("post", markup)
    # One entry holds both of the post's videos.
    second = pages.entries.pop().partition("</loc>")[2]
    pages.entries[-1] = pages.entries[-1].replace("</url>\n", second)
    players = "".join(f'<video controls src="/v/{name}.mp4"></video>' for name in "abc")
    pages.page("category/knots/", html("Knots", players))
    pages.page("tag/rope/", html("Rope", players, '<meta name="robots" content="noindex">'))
    copy = site.routes["/w/a"].replace("</head>", '<link rel="canonical" href="/w/a"></head>')
    pages.page("a/amp", copy)
    pages.page("account", Answer("", 401))
    return pages


def test_a_clean_site_gives_no_error_or_warning(vidmap, clean):
    done = vidmap(*clean.publish(vidmap.folder), "--fail-on", "warning")
    report = json.loads(done.stdout)
    assert faults(report["findings"]) == []
    assert report["reconciliation"]["right"] == report["video_counts"]["indexable"] == 5
    assert report["video_counts"]["held-back"] == 0
    assert not (vidmap.folder / "video-sitemap.xml").exists()


def test_the_sitemap_that_vidmap_writes_passes_its_own_audit(vidmap, clean, site):
    _, *arguments = clean.publish(vidmap.folder)
    # The site's own sitemap has two descriptions that its pages lack.
    vidmap("crawl", *arguments, "--format", "sitemap", "--format", "mrss", "--force")
    for name in ("video-sitemap.xml", "video-feed.xml"):
        assert json.loads(vidmap("validate", name, "--json").stdout)["findings"] == []
        site[f"/{name}"] = (vidmap.folder / name).read_bytes()
    report = json.loads(vidmap("audit", *arguments, "--fail-on", "warning").stdout)
    assert (report["reconciliation"]["right"], len(report["video_sitemaps"])) == (5, 2)


def test_a_title_and_thumbnail_that_all_the_markup_shares_are_reported(vidmap, site):
    pages, site["/logo.png"] = VideoSite(site), png()
    for name in "abcde":
        shared = {"name": "Knots", "thumbnailUrl": f"{site.url}/logo.png"}
        poster = f'<video controls src="/v/{name}.mp4" poster="/t/{name}.png"></video>'
        pages.video(name, player=poster, **shared)
    report = json.loads(vidmap(*pages.publish(vidmap.folder)).stdout)
    rules = [rule for rule, _ in faults(report["findings"])]
    assert (rules.count("duplicate-title"), rules.count("duplicate-thumbnail")) == (5, 5)


def test_a_frame_in_injected_markup_counts_as_the_thumbnail(vidmap, site):
    pages, frame = VideoSite(site), f"{site.url}/video-thumbnails/a.jpg"
    pages.video("a", thumbnailUrl=frame, listed=False, **MARK)
    pages.video("b")
    report = json.loads(vidmap(*pages.publish(vidmap.folder)).stdout)
    assert faults(report["findings"]) == []
    assert report["eligible"] == 2


def test_an_ignored_error_passes_ci_and_its_repair_is_noticed(vidmap, clean, site):
    arguments = clean.publish(vidmap.folder)
    del site["/t/b.png"]
    vidmap(*arguments, "--ignore", "thumbnail-dead:/w/*")
    site["/t/b.png"] = png()
    assert faults(json.loads(vidmap(*arguments).stdout)["fixed"]) == [("thumbnail-dead", "/w/b")]


def test_an_index_that_lists_itself_is_fetched_once(vidmap, clean, site):
    arguments = clean.publish(vidmap.folder)
    site["/video-1.xml"] = site.routes["/video-sitemap.xml"]
    site["/video-sitemap.xml"] = index(f"{site.url}/video-sitemap.xml", f"{site.url}/video-1.xml")
    report = json.loads(vidmap(*arguments, status=1).stdout)
    assert faults(report["findings"]) == [("nested-index", "/video-sitemap.xml")]
    assert report["reconciliation"]["right"] == 5
    assert [site.paths().count(path) for path in ("/video-sitemap.xml", "/video-1.xml")] == [1, 1]
