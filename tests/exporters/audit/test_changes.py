"""What a second audit calls lost, fixed, new and first seen."""

import shutil
from mimetypes import guess_type
from pathlib import Path

import pytest

import vidmap
from crawler import demo
from pipelines.model.checks import Check, State
from pipelines.model.fault import Fault
from pipelines.model.page import Outcome, Page, PageFacts
from pipelines.model.sighting import Hidden
from pipelines.model.tasks import Kind
from tests.exporters.audit.stored import SITE, StoredSite, faults, listing, video_page
from tests.exporters.validate.samples import urlset
from tests.support.pages import add_videos, links, page
from tests.support.pages import video_page as served_video_page
from tests.support.server import Answer

OUTAGE = Fault("page-unreachable", "HTTP 503")
NOTHING = {"lost": [], "fixed": [], "new": [], "first_seen": []}


@pytest.fixture
def stored(tmp_path):
    return StoredSite(tmp_path / "report")


def changes(report):
    found = {
        "lost": sorted("/" + video["loc"].split("/", 3)[3] for video in report["lost"]),
        "fixed": faults(report["fixed"]),
        "new": faults(each for each in report["findings"] if each.get("new")),
        "first_seen": faults(each for each in report["findings"] if each.get("first_seen")),
    }
    assert all(report[f"{name}_count"] == len(rows) for name, rows in found.items())
    return found


def check(stored, kind, name, rule=None):
    url = f"{SITE}t/{name}.png" if kind is Kind.THUMBNAIL else f"{SITE}v/{name}.mp4"
    result = Check(State.BROKEN, Fault(rule, url, "it answers 404")) if rule else Check(State.OK)
    stored.store.checks.put(kind, url, result)


def noindex(name, **more):
    closed = video_page(name, **more)
    closed.facts.noindex = True
    return closed


@pytest.mark.parametrize(
    ("now", "why"),
    [
        (Page(f"{SITE}w/a", Outcome.OK, 200), "loads without it"),
        (Page(f"{SITE}w/a", Outcome.OK, 200, facts=PageFacts(unresolved_player=True)), "without"),
        (Page(f"{SITE}w/a", Outcome.GONE, 410), "answers 410"),
        (Page(f"{SITE}w/a", Outcome.MOVED, 301, SITE), "redirects"),
        (noindex("a"), "not to index"),
        (video_page("a", thumbnail=False), "thumbnail"),
    ],
)
def test_a_lost_video_fixes_nothing(stored, now, why):
    stored.put(video_page("a", hidden=Hidden.CLICK), video_page("b"))
    stored.audit()
    stored.put(now)
    report = stored.audit()
    [lost] = report["lost"]
    assert (lost["loc"], lost["title"], report["fixed"]) == (f"{SITE}w/a", "Knot a", [])
    assert why in lost["why"]
    assert (report["previous_totals"]["funnel"]["listed"], report["funnel"]["listed"]) == (2, 1)
    assert changes(stored.audit()) == NOTHING


def test_removing_a_broken_video_is_neither_a_loss_nor_a_fix(stored):
    stored.put(video_page("a", thumbnail=False))
    stored.audit()
    stored.put(Page(f"{SITE}w/a", Outcome.OK, 200))
    assert changes(stored.audit()) == NOTHING


def test_a_fault_that_hides_another_does_not_fix_it(stored):
    stored.put(video_page("a"))
    check(stored, Kind.THUMBNAIL, "a", "thumbnail-dead")
    stored.audit()
    check(stored, Kind.MEDIA, "a", "media-dead")
    assert changes(stored.audit()) == NOTHING | {"new": [("media-dead", "/w/a")]}
    check(stored, Kind.MEDIA, "a")
    assert changes(stored.audit()) == NOTHING | {"fixed": [("media-dead", "/w/a")]}


def test_what_a_repair_uncovers_is_not_new(stored):
    stored.put(noindex("a", hidden=Hidden.CLICK), video_page("b", thumbnail=False))
    stored.audit()
    stored.put(video_page("a", hidden=Hidden.CLICK), video_page("b"))
    found = changes(stored.audit())
    assert found["fixed"] == [("missing-thumbnail", "/w/b"), ("noindex", "/w/a")]
    assert (found["new"], len(found["first_seen"]), stored.alarms) == ([], 3, [])


def test_a_failed_check_leaves_only_its_own_rules_open(stored):
    stored.put(noindex("a"))
    stored.audit()
    stored.put(video_page("a"))
    url = f"{SITE}t/a.png"
    stored.store.checks.put(
        Kind.THUMBNAIL, url, Check(State.UNKNOWN, Fault("thumbnail-unknown", url))
    )
    assert changes(stored.audit())["fixed"] == [("noindex", "/w/a")]


def test_a_video_that_moves_is_not_lost(stored):
    stored.put(video_page("a"), video_page("b"))
    check(stored, Kind.MEDIA, "b", "media-dead")
    stored.audit()
    renamed = video_page("b2", title="Knot b")
    renamed.url = f"{SITE}w/b"
    moved = Page(f"{SITE}w/a", Outcome.MOVED, 301, f"{SITE}films/a")
    stored.put(moved, video_page("a", folder="films"), renamed)
    check(stored, Kind.MEDIA, "b2")
    check(stored, Kind.THUMBNAIL, "b2")
    assert changes(stored.audit()) == NOTHING | {
        "fixed": [("media-dead", "/w/b")],
        "first_seen": [("not-in-sitemap", "/w/b")],
    }


def test_a_page_that_redirects_to_its_twin_loses_nothing(stored):
    stored.put(video_page("a"), video_page("a", folder="films"))
    stored.audit()
    stored.put(Page(f"{SITE}w/a", Outcome.MOVED, 301, f"{SITE}films/a"))
    assert changes(stored.audit())["lost"] == []


def test_a_video_that_another_replaces_is_lost(stored):
    stored.put(video_page("a"))
    stored.audit()
    other = video_page("z")
    other.url = f"{SITE}w/a"
    stored.put(other)
    assert changes(stored.audit())["lost"] == ["/w/a"]


def test_a_video_is_lost_only_once_its_page_answers(stored):
    stored.put(video_page("a", hidden=Hidden.CLICK))
    stored.audit()
    stored.put(Page(f"{SITE}w/a", last_error=OUTAGE))
    assert changes(stored.audit()) == NOTHING
    stored.put(Page(f"{SITE}w/a", Outcome.GONE, 404))
    assert changes(stored.audit()) == NOTHING | {"lost": ["/w/a"]}


def test_a_video_that_needs_the_sitemap_survives_its_outage(stored):
    stored.put(video_page("a", thumbnail=False))
    stored.sitemap(urlset(listing("a")))
    stored.audit()
    stored.sitemap(status=503, fault=OUTAGE)
    assert changes(stored.audit()) == NOTHING
    stored.sitemap(urlset(listing("a")))
    assert changes(stored.audit()) == NOTHING


def test_taking_an_entry_out_of_the_sitemap_does_not_fix_it(stored):
    stored.put(video_page("a"), video_page("b"))
    stored.sitemap(urlset(listing("a", title="Old name"), listing("b")))
    stored.audit()
    stored.sitemap(urlset(listing("b")))
    assert changes(stored.audit()) == NOTHING | {"new": [("not-in-sitemap", "/w/a")]}


def test_a_new_page_is_first_seen_and_raises_the_alarm(stored):
    stored.put(video_page("a"), Page(f"{SITE}w/b", Outcome.OK, 200))
    stored.audit()
    stored.put(video_page("b", thumbnail=False), video_page("c", thumbnail=False))
    assert changes(stored.audit()) == NOTHING | {
        "new": [("missing-thumbnail", "/w/b")],
        "first_seen": [("missing-thumbnail", "/w/c")],
    }
    assert len(stored.alarms) == 2


def test_limited_audits_change_nothing(site, tmp_path):
    add_videos(site, 8)

    def audit(**options):
        where = {"out": tmp_path, "state": tmp_path / "state", "no_external": True}
        report = vidmap.audit(site.url, **where, **options)
        return report.lost_count, report.fixed_count, report.new_count

    assert [audit(max_pages=3), audit(), audit(max_pages=2), audit()] == [(0, 0, 0)] * 4
    assert audit(exclude=["/w/1"]) == audit() == (0, 0, 0)
    site["/"] = page(links("/w/0"))
    del site["/w/7"]
    assert audit() == (1, 0, 0)


def test_furniture_that_a_limited_audit_took_for_content_is_not_lost(site, tmp_path):
    paths = [f"/news/{number}" for number in range(14)]
    promo = '<video controls src="/v/promo.mp4" poster="/t/promo.png"></video>'
    site.routes |= {path: page(promo, f"Story {path}") for path in paths}
    site["/"] = page(links(*paths), "Home")
    options = {"out": tmp_path, "state": tmp_path / "state", "no_external": True, "no_check": True}
    assert vidmap.audit(site.url, max_pages=3, **options).funnel.listed == 2
    report = vidmap.audit(site.url, **options)
    assert report.funnel.listed < 2 and (report.lost, report.fixed) == ([], [])


def test_a_fault_that_rests_on_a_page_first_reached_is_not_new(site, tmp_path):
    site["/"] = page(links("/a"), "Home")
    site["/a"] = served_video_page("a", head='<link rel="canonical" href="/gone">')
    options = {"out": tmp_path, "state": tmp_path / "state", "no_external": True, "no_check": True}
    assert vidmap.audit(site.url, max_pages=2, **options).funnel.listed == 1
    report = vidmap.audit(site.url, **options)
    assert [each.rule for each in report.findings if each.first_seen] == ["canonical-broken"]
    assert report.new_count == 0


def test_a_version_1_audit_is_compared_video_by_video(site, tmp_path):
    shutil.copy(Path(__file__).parents[2] / "pipelines/store/version-1/state.sqlite", tmp_path)
    files = Path(demo.__file__).with_name("site")
    for file in filter(Path.is_file, files.rglob("*")):
        path = f"/{file.relative_to(files).as_posix()}".removesuffix("index.html")
        site[path] = Answer(file.read_bytes(), headers={"Content-Type": guess_type(file)[0]})
    for knot in ("bowline", "round-turn"):
        site[f"/knots/{knot}/"] = page("The film is gone.")
    where = {"out": tmp_path, "state": tmp_path / "state.sqlite", "public_url": demo.PUBLIC_URL}
    report = vidmap.audit(site.url, no_external=True, **where)
    assert [video.loc.split("/")[-2] for video in report.lost] == ["bowline", "round-turn"]
    assert report.fixed == []


def test_a_gallery_is_not_decoded_for_each_of_its_findings(tmp_path, monkeypatch):
    stored = StoredSite(tmp_path)
    stored.put(video_page("first"))
    stored.audit()
    names = range(50)
    stored.put(Page(f"{SITE}all", Outcome.OK, 200, videos=[video_page(n).videos[0] for n in names]))
    reads, get = [], stored.store.pages.get
    monkeypatch.setattr(stored.store.pages, "get", lambda url: reads.append(url) or get(url))
    assert stored.audit()["first_seen_count"] >= 50
    stored.sitemap(urlset(*(listing(n, f"{SITE}all") for n in names)))
    assert stored.audit()["fixed_count"] >= 50
    assert reads.count(f"{SITE}all") < 10
