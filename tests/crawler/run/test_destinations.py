"""A run changes only what its own destination publishes."""

import shutil
from pathlib import Path

import pytest

import vidmap
from tests.support.pages import add_videos, contents, links, listed, page, urlset, video_page
from tests.support.server import Answer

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


def test_an_export_under_another_public_url_moves_only_itself(runs, paths, out):
    runs.crawl()
    before = contents(out)
    for options in ({"public_url": PREVIEW}, {}):
        assert runs.export("trial", **options)
        assert list(listed(Path("trial"), PREVIEW)) == paths
    assert runs.export("new") and runs.crawl()
    assert contents(out) == contents(Path("new")) == before


def test_a_missing_flag_is_kept_aloud_until_it_is_forgotten(runs, paths, caplog):
    Path("rights.csv").write_text("page,countries allowed\n/w/2,US\n")
    runs.crawl(overrides="rights.csv", exclude="/w/1", sitemap="/more.xml")
    shaped = runs.listed()
    assert runs.crawl(force=True) and runs.listed() == shaped
    assert "--exclude /w/1" in caplog.text and "rights.csv" in caplog.text
    runs.crawl(forget=["exclude", "sitemap"])
    runs.crawl()
    assert (list(runs.listed()), runs.listed()["/w/2"][0]["restriction"]) == (paths, "US")
    assert not runs.crawl(forget="excludes") and "It takes" in runs.error


def test_a_line_taken_out_of_the_settings_file_is_meant(runs, paths):
    Path("job.toml").write_text('exclude = ["/w/1"]\ncookie = ["role=member"]')
    Path("other.toml").write_text("")
    runs.crawl(config="job.toml")
    for elsewhere in ({}, {"config": "other.toml"}):
        assert runs.crawl(cookie="role=member", **elsewhere)
        assert "/w/1" not in runs.listed()
    runs.crawl(config="job.toml")
    Path("job.toml").write_text("")
    assert runs.crawl(config="job.toml")
    assert list(runs.listed()) == paths


def test_missing_credentials_stop_the_run(runs, paths):
    runs.crawl(auth="me:secret")
    assert not runs.crawl() and "--forget auth" in runs.error
    assert runs.site.hits == []
    assert runs.crawl(forget="auth")
    assert list(runs.listed()) == paths


def test_a_refused_run_does_not_change_the_settings(runs, paths):
    runs.crawl()
    assert not runs.crawl(include="/nothing")
    assert runs.crawl() and list(runs.listed()) == paths


def test_settings_follow_a_project_that_moves_with_its_state(runs, paths):
    Path("old").mkdir()
    runs.crawl("old/public", state="old/state.sqlite", exclude="/w/1")
    shutil.move("old", "new")
    runs.crawl("new/public", state="new/state.sqlite")
    assert "/w/1" not in runs.listed("new/public")


def test_an_export_follows_its_crawl_and_no_trial(runs, paths):
    runs.crawl(exclude="/w/1")
    runs.export("feed")
    runs.crawl(exclude=["/w/1", "/w/2"], user_agent="another")
    runs.crawl("trial", cookie="role=member")
    assert runs.export("feed")
    assert runs.listed("feed") == runs.listed()
    runs.crawl(cookie="role=member")
    assert not runs.export("feed") and "credentials" in runs.error


def test_one_destinations_entries_never_stand_in_at_another(runs, paths):
    runs.crawl("trial", cookie="role=member")
    runs.crawl()
    runs.lose_state()
    runs.crawl()
    runs.crawl("trial")
    assert runs.export() and list(runs.listed()) == paths
    assert runs.crawl() and list(runs.listed()) == paths


def test_an_audit_takes_no_public_url_from_a_trial(runs, paths):
    runs.crawl()
    runs.crawl("trial", public_url=PREVIEW)
    assert runs.audit().site == f"{runs.site.url}/"


def test_what_an_old_trial_saw_is_deleted(runs, paths, pass_days):
    runs.crawl()
    runs.crawl("trial", cookie="role=member")
    assert list(Path().glob("state.sqlite.view-*"))
    pass_days(15)
    runs.crawl()
    assert not list(Path().glob("state.sqlite.view-*"))


def test_a_build_folder_is_held_to_the_live_sitemap(runs, site):
    def build(videos):
        shutil.rmtree("dist", ignore_errors=True)
        Path("dist").mkdir()
        for number in range(8):
            Path(f"dist/{number}.html").write_text(
                video_page(number) if number < videos else page()
            )
        runs.lose_state()
        return vidmap.crawl(
            "dist", public_url=site.url, out="dist", state="state.sqlite", no_check=True
        )

    build(8)
    site["/video-sitemap.xml"] = Path("dist/video-sitemap.xml").read_bytes()
    assert build(7).removed == 1
    with pytest.raises(vidmap.Error, match="6 of the 8"):
        build(2)


def test_the_settings_of_a_first_run_that_was_refused_are_not_kept(runs, paths):
    assert not runs.crawl(include="/nothing")
    assert runs.crawl()


def test_an_export_keeps_the_entries_of_pages_that_no_run_has_reached(runs, paths):
    runs.crawl()
    runs.lose_state()
    runs.crawl(max_pages=2)
    runs.crawl("trial", max_pages=2)
    assert runs.export() and list(runs.listed()) == paths


def test_an_export_keeps_what_it_was_given_and_takes_the_rest_afresh(runs, paths):
    for number in (1, 2):
        Path(f"{number}.csv").write_text(f"page,exclude\n/w/{number},yes\n")
    runs.crawl(overrides="1.csv", exclude="/w/3")
    runs.export("feed", exclude="/w/4")
    runs.crawl(overrides="2.csv", forget="exclude")
    for _ in range(2):
        assert runs.export("feed")
        assert set(paths) - set(runs.listed("feed")) == {"/w/2", "/w/4"}


def test_a_members_crawl_is_not_exported_over_files_that_have_no_record(runs, paths):
    runs.crawl()
    runs.lose_state()
    runs.crawl("trial", cookie="role=member")
    assert not runs.export() and "credentials" in runs.error
    assert runs.export("new")


def test_what_lies_behind_an_excluded_page_stays_with_the_run_that_saw_it(runs, paths):
    runs.site["/w/1"] = page(links("/door"))
    runs.crawl(exclude="/w/1")
    before = runs.listed()
    for _ in range(2):
        assert runs.crawl("trial") and "/door" in runs.listed("trial")
        assert runs.audit()
        assert runs.export() and runs.listed() == before
        assert runs.crawl() and runs.listed() == before


def test_an_export_can_be_tied_to_a_later_crawl(runs, paths, caplog):
    runs.crawl("monday")
    runs.export()
    runs.crawl("tuesday", exclude="/w/1")
    assert runs.export() and "/w/1" in runs.listed() and "--forget crawl" in caplog.text
    for options in ({"forget": "crawl"}, {}):
        assert runs.export(**options) and "/w/1" not in runs.listed()
