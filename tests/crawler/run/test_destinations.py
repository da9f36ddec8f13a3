"""What a run writes follows from the site and its own settings, never from an earlier run's."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.pages import (
    OFFLINE,
    add_videos,
    build,
    contents,
    knots,
    links,
    listed,
    page,
    urlset,
    video_page,
)
from tests.support.server import Answer

NOINDEX = '<meta name="robots" content="noindex">'
PREVIEW = "https://preview.example.com"


@pytest.fixture
def paths(site):
    """Eight public videos, one for members, and two that no link leads to."""
    paths = add_videos(site, 8)
    site["/"] = lambda hit: page(links(*paths, *["/members"] * is_member(hit)), "Home")
    site["/members"] = lambda hit: video_page("members") if is_member(hit) else Answer("", 401)
    site["/unlinked"], site["/door"] = video_page("unlinked"), video_page("door")
    site["/more.xml"] = urlset(f"{site.url}/unlinked")
    return paths


def is_member(hit):
    return "role=member" in (hit.headers["Cookie"] or "") or bool(hit.headers["Authorization"])


@pytest.fixture
def export(vidmap):
    """`vidmap export` of the state that `runs` uses."""
    return lambda *more, **options: vidmap("export", "--state", "state.sqlite", *more, **options)


TRIALS = {
    "cookie": {"cookie": "role=member"},
    "password": {"auth": "me:secret"},
    "include": {"include": "/w/1"},
    "public URL": {"public_url": PREVIEW},
    "sitemap": {"sitemap": "/more.xml"},
    "start page": {"start": "/door"},
}


@pytest.mark.parametrize("trial", TRIALS.values(), ids=TRIALS)
def test_a_trial_elsewhere_changes_nothing_here(runs, paths, out, trial):
    runs.crawl()
    before = contents(out)
    assert runs.crawl("trial", **trial)
    assert contents(Path("trial")) != before
    assert runs.export() and runs.crawl(max_pages=2) and runs.crawl()
    assert contents(out) == before
    assert runs.site.paths(200) == []


def test_two_values_of_one_cookie_are_two_views(runs, paths):
    runs.crawl(cookie="role=guest")
    runs.crawl("trial", cookie="role=member")
    runs.crawl(cookie="role=guest")
    assert ("/members" in runs.listed("trial"), list(runs.listed())) == (True, paths)


SETTINGS = {
    "auth": {"auth": "me:secret"},
    "cookie": {"cookie": "role=member"},
    "exclude": {"exclude": "/w/1"},
    "gzip": {"gzip": True},
    "header": {"header": "X-Role: member"},
    "include": {"include": "/w/"},
    "overrides": {"overrides": "rights.csv"},
    "sitemap": {"sitemap": "/more.xml"},
    "user-agent": {"user_agent": "another"},
}


@pytest.mark.parametrize("name", SETTINGS)
def test_a_run_that_lacks_a_setting_is_refused_until_it_is_forgotten(runs, paths, out, name):
    Path("rights.csv").write_text("page,countries allowed\n/w/2,US\n")
    assert runs.crawl(**SETTINGS[name])
    before = contents(out)
    for force in (False, True):
        assert not runs.crawl(force=force)
        assert (runs.status, runs.site.hits, contents(out)) == (3, [], before)
        assert f"--{name}" in runs.error and f"--forget {name}" in runs.error
    assert runs.crawl(**SETTINGS[name]) and contents(out) == before
    assert runs.crawl(forget=name) and runs.crawl()
    assert runs.crawl("fresh", state="fresh.sqlite")
    assert contents(out)["video-sitemap.xml"] == contents(Path("fresh"))["video-sitemap.xml"]


def test_a_run_that_lacks_the_public_url_is_refused(runs, paths):
    runs.crawl(public_url=PREVIEW)
    assert not runs.crawl() and (runs.status, runs.site.hits) == (3, [])
    assert "--forget public-url" in runs.error
    assert runs.crawl(forget="public-url", force=True) and list(runs.listed()) == paths


def test_each_missing_setting_is_named_and_forgotten_by_itself(runs, paths):
    runs.crawl(exclude="/w/1", sitemap="/more.xml")
    assert not runs.crawl() and "--exclude" in runs.error and "--sitemap" in runs.error
    assert not runs.crawl(forget="exclude") and "--forget sitemap" in runs.error
    assert runs.crawl(forget="exclude", sitemap="/more.xml")
    assert list(runs.listed()) == ["/unlinked", *paths]


@pytest.mark.parametrize("name", ["excludes", "crawl"])
def test_only_a_setting_can_be_forgotten(runs, paths, name):
    runs.crawl()
    assert not runs.export(forget=name) and runs.status == 2


def test_a_variable_counts_as_its_flag(runs, paths, monkeypatch):
    monkeypatch.setenv("VIDMAP_EXCLUDE", "/w/1")
    runs.crawl()
    monkeypatch.delenv("VIDMAP_EXCLUDE")
    assert not runs.crawl() and (runs.status, runs.site.hits) == (3, [])
    assert "--forget exclude" in runs.error
    assert runs.crawl(exclude="/w/1").written == []


def test_a_new_value_replaces_the_old_one(runs, paths):
    runs.crawl(exclude="/w/1")
    assert runs.crawl(exclude="/w/2")
    assert set(paths) - set(runs.listed()) == {"/w/2"}


def test_a_line_taken_out_of_the_settings_file_is_meant(runs, paths):
    Path("vidmap.toml").write_text('exclude = ["/w/1"]\ncookie = ["role=member"]')
    assert runs.crawl() and "/members" in runs.listed()
    Path("vidmap.toml").write_text("")
    assert runs.crawl() and list(runs.listed()) == paths


def test_a_run_that_does_not_read_the_settings_file_is_refused(runs, paths):
    Path("job.toml").write_text('exclude = ["/w/1"]')
    runs.crawl(config="job.toml")
    assert not runs.crawl() and (runs.status, runs.site.hits) == (3, [])
    assert "/w/1" not in runs.listed()


def test_a_refused_run_records_no_setting(runs, paths):
    assert not runs.crawl(include="/nothing")
    assert runs.crawl()
    assert not runs.crawl(include="/w/1") and runs.status == 3
    assert runs.crawl() and list(runs.listed()) == paths


def test_a_refused_run_forgets_no_setting(runs, paths):
    runs.crawl(exclude="/w/1")
    assert not runs.crawl(forget="exclude", include="/nothing")
    assert not runs.crawl() and "--forget exclude" in runs.error


def test_a_previews_staging_never_reaches_production(runs):
    def crawl(**options):
        return runs.crawl_folder(build(Path("dist"), pages), **options)

    pages = knots(range(5)) | knots(["draft"], head=NOINDEX)
    assert crawl(staging=True).listed_videos == 6
    assert not crawl() and "--forget staging" in runs.error
    assert not Path("dist/video-sitemap.xml").exists()
    assert crawl(forget="staging").listed_videos == crawl().listed_videos == 5


def test_a_build_folder_can_change_its_domain(vidmap, tmp_path):
    def crawl(url, *more):
        build(tmp_path / "dist", knots(range(4)))
        vidmap("crawl", "dist", "-o", "dist", "--public-url", url, *OFFLINE, *more)
        return list(listed(tmp_path / "dist", url))

    crawl(PREVIEW)
    moved = crawl("https://example.org", "--force")
    assert crawl("https://example.org") == moved == [f"/w/{n}.html" for n in range(4)]


def test_the_record_follows_a_project_that_moves_with_its_state(runs, paths):
    Path("old").mkdir()
    Path("old/rights.csv").write_text("page,exclude\n/w/5,yes\n")
    runs.crawl("old/public", state="old/state.sqlite", overrides="old/rights.csv")
    shutil.move("old", "new")
    assert not runs.crawl("new/public", state="new/state.sqlite")
    assert "--forget overrides" in runs.error
    assert runs.export("new/public", state="new/state.sqlite"), runs.error
    assert set(paths) - set(runs.listed("new/public")) == {"/w/5"}


@pytest.mark.parametrize("name", ["mrss", "csv"])
def test_an_export_beside_the_sitemap_never_affects_it(runs, paths, out, name):
    runs.crawl()
    sitemap = contents(out)
    assert runs.export(format=name, include="/w/3").listed_videos == 1
    both = contents(out)
    assert len(both) == 2 and both.items() > sitemap.items()
    for command in (runs.crawl, runs.export):
        assert command().removed == 0 and contents(out) == both


def test_each_file_is_held_to_its_own_settings(runs, paths, out):
    runs.crawl()
    runs.export(format="mrss", exclude="/w/3")
    before = contents(out)
    assert not runs.export(format="mrss") and "--forget exclude" in runs.error
    assert not runs.crawl(format=["sitemap", "mrss"]) and "--forget exclude" in runs.error
    assert (runs.status, runs.site.hits, contents(out)) == (3, [], before)
    assert runs.export(format="mrss", forget="exclude").listed_videos == 8


def test_an_export_takes_the_only_crawl_with_its_settings(runs, paths, out):
    Path("rights.csv").write_text("page,countries allowed\n/w/2,US\n")
    runs.crawl(exclude="/w/1", overrides="rights.csv", public_url=PREVIEW)
    runs.audit()
    runs.site.hits.clear()
    assert runs.export("copy") and runs.export("copy")
    assert (contents(Path("copy")), runs.site.hits) == (contents(out), [])


def test_an_export_under_another_public_url_moves_only_itself(runs, paths, out):
    runs.crawl()
    before = contents(out)
    assert runs.export("trial", public_url=PREVIEW)
    assert list(listed(Path("trial"), PREVIEW)) == paths
    assert runs.export("new") and runs.crawl()
    assert contents(out) == contents(Path("new")) == before


def test_an_export_puts_its_own_settings_on_top_of_the_crawls(runs, paths):
    for number in (1, 2):
        Path(f"{number}.csv").write_text(f"page,exclude\n/w/{number},yes\n")
    runs.crawl(overrides="1.csv", exclude="/w/3")
    assert runs.export("feed", exclude="/w/4")
    assert set(paths) - set(runs.listed("feed")) == {"/w/1", "/w/3", "/w/4"}
    runs.crawl(overrides="2.csv", forget="exclude")
    assert runs.export("feed", exclude="/w/4")
    assert set(paths) - set(runs.listed("feed")) == {"/w/2", "/w/4"}


def test_an_export_is_held_to_its_own_flag_though_its_crawl_has_one_too(runs, paths):
    runs.crawl(exclude="/w/3")
    runs.export("partner", exclude="/w/5")
    assert not runs.export("partner") and "--forget exclude" in runs.error


def test_an_export_takes_the_crawl_that_published_to_its_folder(runs, paths, site):
    runs.crawl()
    runs.crawl("trial", cookie="role=member")
    Path("out/sitemap.xml").write_text(urlset(f"{site.url}/"))
    assert runs.export(merge_into="out/sitemap.xml").listed_videos == 8
    assert runs.export(format="jsonl").listed_videos == 8
    assert not any(b"/members" in data for data in contents(Path("out")).values())
    assert runs.export("trial", format="jsonl").listed_videos == 9


def test_an_export_in_doubt_lists_the_crawls(runs, paths, export):
    runs.crawl("webroot")
    runs.crawl("rehearsal", cookie="role=member")
    for force in (False, True):
        assert not runs.export("feed", force=force) and runs.status == 2
        assert all(word in runs.error for word in ("--from", "webroot", "rehearsal"))
    export("-o", "feed", "--from", "nowhere", status=2)
    assert not contents(Path("feed"))
    for source in ("webroot", "rehearsal"):
        export("-o", f"{source}-copy", "--from", source)
        assert contents(Path(f"{source}-copy")) == contents(Path(source))


def test_an_export_follows_its_crawl_and_no_trial(runs, paths, export):
    runs.crawl(exclude="/w/1")
    runs.export("feed")
    runs.crawl(exclude=["/w/1", "/w/2"], user_agent="another")
    runs.crawl("trial", cookie="role=member")
    assert json.loads(export("-o", "feed", "--from", "out", "--json").stdout)["removed"] == 1
    assert runs.listed("feed") == runs.listed()


def test_the_export_of_a_refused_crawl_is_refused(runs, paths, site, export):
    runs.crawl()
    runs.crawl("trial", cookie="role=member")
    site.routes |= dict.fromkeys(paths[2:], Answer("", 404))
    assert not runs.crawl()
    assert not runs.export(format="csv") and runs.status == 3
    export("-o", "new", "--from", "out", status=3)
    assert runs.export("trial", format="csv").listed_videos == 9


def test_what_credentials_showed_serves_one_destination(runs, paths, site):
    runs.crawl(cookie="role=member")
    assert runs.crawl("other", cookie="role=member")
    assert "/members" in site.paths(200) and site.paths(304) == []


def test_one_destinations_entries_never_stand_in_at_another(runs, paths):
    runs.crawl("trial", cookie="role=member")
    runs.crawl()
    runs.lose_state()
    runs.crawl()
    runs.crawl("trial")
    assert runs.export() and list(runs.listed()) == paths
    assert runs.crawl() and list(runs.listed()) == paths


def test_an_audit_takes_no_setting_from_a_crawl(runs, paths):
    runs.crawl(public_url=PREVIEW, exclude="/w/1")
    report = runs.audit()
    assert (report.site, report.funnel.found) == (f"{runs.site.url}/", 8)


def test_what_an_old_trial_saw_is_deleted(runs, paths, pass_days):
    def is_stored():
        return any(b"/members" in file.read_bytes() for file in Path().glob("state.sqlite.view-*"))

    runs.crawl()
    runs.crawl("trial", cookie="role=member")
    assert is_stored()
    pass_days(15)
    runs.crawl()
    assert not is_stored()


def test_a_build_folder_is_held_to_the_live_sitemap(runs, site):
    def crawl(count):
        runs.lose_state()
        pages = dict.fromkeys(knots(range(8)), page()) | knots(range(count))
        return runs.crawl_folder(build(Path("dist"), pages), public_url=site.url, no_external=False)

    crawl(8)
    site["/video-sitemap.xml"] = Path("dist/video-sitemap.xml").read_bytes()
    assert crawl(7).removed == 1
    assert not crawl(2) and runs.status == 3


def test_an_export_keeps_the_entries_of_pages_that_no_run_has_reached(runs, paths):
    runs.crawl()
    runs.lose_state()
    runs.crawl(max_pages=2)
    runs.crawl("trial", max_pages=2)
    assert runs.export() and list(runs.listed()) == paths


def test_what_lies_behind_an_excluded_page_stays_with_the_run_that_saw_it(runs, paths):
    runs.site["/w/1"] = page(links("/door"))
    runs.crawl(exclude="/w/1")
    before = runs.listed()
    for _ in range(2):
        assert runs.audit(exclude="/w/1") and runs.audit()
        assert runs.crawl(exclude="/w/1") and runs.listed() == before
        assert runs.crawl("trial") and "/door" in runs.listed("trial")
        assert runs.export() and runs.listed() == before
