"""`--fail-on new` fails once for each new problem, for both commands."""

import pytest

import vidmap as api
from tests.support.pages import add_videos, page, png
from tests.support.server import Answer

ALWAYS = ("--no-external", "--fail-on", "new", "--ignore", "not-in-sitemap")


@pytest.mark.parametrize("command", ["crawl", "audit"])
def test_it_names_each_new_problem_once(vidmap, site, command):
    add_videos(site, 8)
    del site["/t/1.png"]
    assert "/t/1.png" in vidmap(command, site.url, *ALWAYS, status=1).stderr
    site["/w/2"] = site.routes["/w/2"].replace("/v/2.mp4", "/v/moved.mp4")
    second = vidmap(command, site.url, *ALWAYS, status=1)
    assert f"1 new problem:\nerror media-dead\n  {site.url}/w/2: " in second.stderr
    assert "/t/1.png" not in second.stdout + second.stderr
    third = vidmap(command, site.url, *ALWAYS)
    assert "dead" not in third.stderr and "/w/2" not in third.stdout


@pytest.mark.parametrize("command", ["crawl", "audit"])
def test_a_video_that_dies_or_vanishes_rings_once(vidmap, site, command):
    add_videos(site, 24)
    ignored = ("--ignore", "video-lost:/w/4")
    vidmap(command, site.url, *ALWAYS)
    site["/w/1"] = page(title="No film here")
    del site["/w/2"], site["/v/3.mp4"], site["/w/4"]
    site["/w/5"], site["/w/6"] = Answer("", 410), Answer("", 301, {"Location": "/"})
    said = vidmap(command, site.url, *ALWAYS, *ignored, status=1).stderr
    assert f"3 new problems:\nerror media-dead\n  {site.url}/w/3: " in said
    assert f"warning video-lost\n  {site.url}/w/1: " in said and "page answers 404." in said
    vidmap(command, site.url, *ALWAYS)


def test_an_error_that_was_never_checked_is_new_but_loses_no_video(site, tmp_path):
    add_videos(site, 3)
    del site["/t/1.png"]
    where = {"out": tmp_path, "state": tmp_path / "state", "no_external": True}
    api.audit(site.url, no_check=True, **where)
    site["/w/2"] = site.routes["/w/2"].replace("/v/2.mp4", "/v/moved.mp4")
    report = api.audit(site.url, **where)
    assert [lost.loc for lost in report.lost] == [f"{site.url}/w/2"]
    assert [each.rule for each in report.findings if each.new] == ["media-dead", "thumbnail-dead"]
    assert [(each.was, each.now) for each in report.other_changes] == [("eligible", "found")]


def test_a_skipped_page_raises_no_second_alarm(site, tmp_path):
    add_videos(site, 8)
    sound = site.routes["/w/7"]
    site["/w/7"] = broken = sound.replace("/v/7.mp4", "/v/gone.mp4")

    def crawl(**options):
        where = {"out": tmp_path / "out", "state": tmp_path / "state", "no_external": True}
        return dict(api.crawl(site.url, **where, **options).new.totals)

    once = {"media-dead": 1}
    assert [crawl(), crawl(max_pages=2), crawl(no_check=True), crawl()] == [once, {}, {}, {}]
    site["/w/7"] = Answer("", 403)
    assert crawl() == {}
    site["/w/7"] = broken
    assert crawl() == {}
    site["/w/7"] = sound
    assert crawl() == {}
    site["/w/7"] = broken
    assert crawl() == once


def test_a_new_release_folder_raises_no_second_alarm(runs, site):
    add_videos(site, 5)
    del site["/v/2.mp4"]

    def release(name):
        return dict(runs.crawl(f"releases/{name}", no_check=False, fail_on="new").new.totals)

    assert [release("monday"), release("tuesday")] == [{"media-dead": 1}, {}]
    del site["/v/3.mp4"]
    assert [release("wednesday"), release("thursday")] == [{"media-dead": 1}, {}]


def test_a_limited_run_over_a_build_folder_forgets_nothing(tmp_path):
    build = tmp_path / "site"
    build.mkdir()
    for name in "abcdefgh":
        player = f'<video controls src="/{name}.mp4" poster="/{name}.png"></video>'
        (build / f"{name}.html").write_text(f"<title>Knot {name}</title><h1>{name}</h1>{player}")
        (build / f"{name}.png").write_bytes(png())
    where = {"out": tmp_path, "state": tmp_path / "state", "public_url": "https://example.com/"}

    def audit(**options):
        report = api.audit(build, no_external=True, **where, **options)
        return report.lost_count, report.fixed_count, report.new_count, report.first_seen_count

    assert [audit(), audit(max_pages=2), audit()] == [(0, 0, 0, 0)] * 3


def test_validate_has_no_earlier_run(tmp_path):
    with pytest.raises(api.Error, match="no earlier run"):
        api.validate(tmp_path / "sitemap.xml", fail_on="new")
