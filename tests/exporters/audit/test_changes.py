"""What a second audit calls lost, fixed, new and first seen."""

import json
import re
import shutil
from mimetypes import guess_type
from pathlib import Path

import pytest

import vidmap
from crawler import demo
from tests.support.pages import MP4, add_videos, gallery, links, page, png, video_page
from tests.support.server import Answer, redirect

NOTHING = {"lost": [], "fixed": [], "new": [], "first_seen": []}
NOINDEX = '<meta name="robots" content="noindex">'
GONE = Answer("", 404)
# Unlike a 503, it is not asked for again, so the test does not wait.
NO_ANSWER = Answer("", 403)


class Audits:
    """A site on which every thumbnail and file is sound until a test says otherwise."""

    def __init__(self, runs):
        self.runs, self.site = runs, runs.site
        self.pages = {}
        self.site.fallback = lambda hit: {"png": png(), "mp4": MP4}.get(hit.path[-3:], GONE)

    def put(self, folder="w", **pages):
        self.pages |= {f"/{folder}/{name}": answer for name, answer in pages.items()}
        self.site.routes |= self.pages | {"/": page(links(*self.pages), "Home")}

    def sitemap(self, *listings, answer=None):
        self.site["/robots.txt"] = f"Sitemap: {self.site.url}/video-sitemap.xml"
        self.site["/video-sitemap.xml"] = answer or (
            '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'
            ' xmlns:video="http://www.google.com/schemas/sitemap-video/1.1">'
            f"{''.join(listings)}</urlset>"
        )

    def listing(self, name, path=None, **tags):
        url = self.site.url
        tags = {
            "thumbnail_loc": f"{url}/t/{name}.png",
            "title": f"Knot {name}",
            "description": f"All about Knot {name}.",
            "content_loc": f"{url}/v/{name}.mp4",
        } | tags
        video = "".join(f"<video:{tag}>{value}</video:{tag}>" for tag, value in tags.items())
        return (
            f"<url><loc>{url}{path or f'/w/{name}'}</loc><video:video>{video}</video:video></url>"
        )

    def __call__(self, *ignore):
        assert self.runs.audit(out="report", no_check=False, ignore=list(ignore)), self.runs.error
        return json.loads(Path("report/audit.json").read_bytes())

    def alarm(self, vidmap, status):
        """Audit with `--fail-on new`, and give the report and what the command said."""
        where = "-o", "report", "--state", "state.sqlite", "--no-external"
        done = vidmap("audit", self.site.url, *where, "--fail-on", "new", "--json", status=status)
        return json.loads(done.stdout), done.stderr


@pytest.fixture
def audit(runs):
    return Audits(runs)


def path_of(url):
    return "/" + url.split("/", 3)[3]


def faults(findings):
    """Each error or warning as its rule and path."""
    grave = (each for each in findings if each["severity"] != "note")
    return sorted((each["rule"], path_of(each["url"])) for each in grave)


def changes(report):
    found = {
        "lost": sorted(path_of(video["loc"]) for video in report["lost"]),
        "fixed": faults(report["fixed"]),
        "new": faults(each for each in report["findings"] if each.get("new")),
        "first_seen": faults(each for each in report["findings"] if each.get("first_seen")),
    }
    assert all(report[f"{name}_count"] == len(rows) for name, rows in found.items())
    return found


def behind_a_click(name, head=""):
    opener = f'<a href="/v/{name}.mp4" data-fancybox><img src="/t/{name}.png" alt=""></a>'
    return page(opener, f"Knot {name}", head)


def without_thumbnail(name):
    return video_page(name).replace(f' poster="/t/{name}.png"', "")


@pytest.mark.parametrize(
    ("now", "why"),
    [
        (page("The film is gone.", "Knot a"), "loads without it"),
        (page('<div class="video-js"></div><video controls></video>', "Knot a"), "without"),
        (Answer("", 410), "answers 410"),
        (redirect("/"), "redirects"),
        (video_page("a", head=NOINDEX), "not to index"),
        (without_thumbnail("a"), "thumbnail"),
    ],
    ids=["emptied", "empty player", "410", "redirect", "noindex", "no thumbnail"],
)
def test_a_lost_video_fixes_nothing(audit, now, why):
    audit.put(a=behind_a_click("a"), b=video_page("b"))
    assert ("click-to-load", "/w/a") in faults(audit()["findings"])
    audit.put(a=now)
    report = audit()
    [lost] = report["lost"]
    assert (path_of(lost["loc"]), lost["title"], report["fixed"]) == ("/w/a", "Knot a", [])
    assert why in lost["why"]
    assert (report["previous_totals"]["funnel"]["listed"], report["funnel"]["listed"]) == (2, 1)
    assert changes(audit()) == NOTHING


def test_removing_a_broken_video_is_neither_a_loss_nor_a_fix(audit):
    audit.put(a=without_thumbnail("a"))
    assert faults(audit()["findings"]) == [("missing-thumbnail", "/w/a")]
    audit.put(a=page("The film is gone.", "Knot a"))
    assert changes(audit()) == NOTHING


def test_a_fault_that_hides_another_does_not_fix_it(audit, site):
    audit.put(a=video_page("a"))
    site["/t/a.png"] = GONE
    audit()
    site["/v/a.mp4"] = GONE
    assert changes(audit()) == NOTHING | {"new": [("media-dead", "/w/a")]}
    del site["/v/a.mp4"]
    assert changes(audit()) == NOTHING | {"fixed": [("media-dead", "/w/a")]}


def test_what_a_repair_uncovers_is_not_new(audit, vidmap):
    audit.put(a=behind_a_click("a", NOINDEX), b=without_thumbnail("b"))
    audit()
    audit.put(a=behind_a_click("a"), b=video_page("b"))
    found = changes(audit.alarm(vidmap, status=0)[0])
    assert found["fixed"] == [("missing-thumbnail", "/w/b"), ("noindex", "/w/a")]
    assert (found["new"], found["first_seen"]) == (
        [],
        [("click-to-load", "/w/a"), ("not-in-sitemap", "/")],
    )


def test_a_failed_check_leaves_only_its_own_rules_open(audit, site):
    audit.put(a=video_page("a", head=NOINDEX))
    audit()
    audit.put(a=video_page("a").replace("/t/a.png", "/t/new.png"))
    site["/t/new.png"] = Answer("", 500)
    report = audit()
    assert "thumbnail-unknown" in [each["rule"] for each in report["findings"]]
    assert changes(report)["fixed"] == [("noindex", "/w/a")]


def test_a_video_that_moves_is_not_lost(audit, site):
    audit.put(a=video_page("a"), b=video_page("b"))
    site["/v/b.mp4"] = GONE
    audit()
    audit.put(a=redirect("/films/a"), b=video_page("b").replace("/b.", "/b2."))
    audit.put("films", a=video_page("a"))
    assert changes(audit()) == NOTHING | {"fixed": [("media-dead", "/w/b")]}


def test_a_page_that_redirects_to_its_twin_loses_nothing(audit):
    audit.put(a=video_page("a"))
    audit.put("films", a=video_page("a", "<p>As shown at the boat show.</p>"))
    audit()
    audit.put(a=redirect("/films/a"))
    assert changes(audit())["lost"] == []


def test_a_video_that_another_replaces_is_lost(audit):
    audit.put(a=video_page("a"))
    audit()
    audit.put(a=video_page("z"))
    assert changes(audit())["lost"] == ["/w/a"]


def test_a_video_is_lost_only_once_its_page_answers(audit):
    audit.put(a=behind_a_click("a"))
    audit()
    audit.put(a=NO_ANSWER)
    assert changes(audit()) == NOTHING
    audit.put(a=GONE)
    assert changes(audit()) == NOTHING | {"lost": ["/w/a"]}


def test_a_video_that_needs_the_sitemap_survives_its_outage(audit):
    audit.put(a=without_thumbnail("a"))
    audit.sitemap(audit.listing("a"))
    assert audit()["funnel"]["listed"] == 1
    audit.sitemap(answer=Answer("", 500))
    assert changes(audit()) == NOTHING
    audit.sitemap(audit.listing("a"))
    assert changes(audit()) == NOTHING


def test_taking_an_entry_out_of_the_sitemap_does_not_fix_it(audit):
    audit.put(a=video_page("a"), b=video_page("b"))
    audit.sitemap(audit.listing("a", title="Old name"), audit.listing("b"))
    assert faults(audit()["findings"]) == [("listed-differently", "/w/a")]
    audit.sitemap(audit.listing("b"))
    assert changes(audit()) == NOTHING | {"new": [("not-in-sitemap", "/w/a")]}


def test_a_new_pages_error_is_new_and_raises_the_alarm(audit, vidmap):
    audit.put(a=video_page("a"), b=page("A film will follow.", "Knot b"))
    audit()
    audit.put(b=without_thumbnail("b"), c=without_thumbnail("c"))
    report, said = audit.alarm(vidmap, status=1)
    assert changes(report) == NOTHING | {
        "new": [("missing-thumbnail", "/w/b"), ("missing-thumbnail", "/w/c")]
    }
    assert "2 new problems" in said


def test_fixed_and_new_since_the_last_audit(audit):
    audit.sitemap(*map(audit.listing, "abc"))
    audit.put(a=behind_a_click("a"), b=video_page("b"), c=video_page("c"))
    first = audit()
    assert (first["previous_audit"], first["fixed"], first["new_count"]) == (None, [], 0)
    audit.put(a=video_page("a"), b=behind_a_click("b"))
    found = changes(audit())
    assert found["fixed"] == [("click-to-load", "/w/a")]
    assert found["new"] == [("click-to-load", "/w/b")]


def test_what_was_not_checked_or_is_ignored_is_not_fixed(audit):
    audit.put(a=behind_a_click("a"), b=GONE)
    audit.sitemap(audit.listing("a", duration=0), audit.listing("b"))
    assert len(faults(audit()["findings"])) == 3
    audit.sitemap(answer=Answer("", 500))
    blind = audit("click-to-load")
    assert (faults(blind["findings"]), blind["fixed"], blind["ignored"]) == ([], [], 1)
    audit.sitemap(audit.listing("a"))
    last = audit()
    assert faults(last["fixed"]) == [("invalid-tag-value", "/w/a"), ("listed-but-gone", "/w/b")]
    assert last["new_count"] == 0


def test_each_video_of_a_gallery_has_its_own_history(audit):
    audit.put(first=video_page("first"))
    audit.sitemap(audit.listing("first"))
    audit()
    audit.put(all=gallery(range(50)))
    assert audit()["new_count"] >= 50
    audit.sitemap(*(audit.listing(n, "/w/all") for n in range(50)))
    assert audit()["fixed_count"] >= 50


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
    limited = vidmap.audit(site.url, max_pages=3, **options)
    assert [video.status for video in limited.videos] == ["indexable"] * 2
    report = vidmap.audit(site.url, **options)
    assert sum(video.status == "indexable" for video in report.videos) < 2
    assert (report.lost, report.fixed) == ([], [])


def test_a_fault_that_rests_on_a_page_first_reached_is_not_new(site, tmp_path):
    site["/"] = page(links("/a"), "Home")
    site["/a"] = video_page("a", head='<link rel="canonical" href="/gone">')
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
        html = (files / f"knots/{knot}/index.html").read_text(encoding="utf-8")
        html = re.sub(r"(?s)<main.*</main>", "<main><h1>The film is gone</h1></main>", html)
        site[f"/knots/{knot}/"] = re.sub(r"(?s)<script.*</script>", "", html)
    where = {"out": tmp_path, "state": tmp_path / "state.sqlite", "public_url": demo.PUBLIC_URL}
    report = vidmap.audit(site.url, no_external=True, **where)
    assert [video.loc.split("/")[-2] for video in report.lost] == ["bowline", "round-turn"]
    assert report.fixed == []
