"""What an export may take from a crawl, and what --force settles."""

import shutil
import signal
import threading
from pathlib import Path

import pytest

import vidmap as api
from tests.support.pages import OFFLINE, add_videos, contents, links, page, video_page
from tests.support.server import Answer
from tests.support.waiting import wait_until

COOKIE = "role=member"


@pytest.fixture(autouse=True)
def paths(site):
    """Eight public videos, and one for members."""
    paths = add_videos(site, 8)
    site["/"] = page(links(*paths, "/members"), "Home")
    site["/members"] = lambda hit: (
        video_page("m", links("/held")) if hit.headers["Cookie"] else Answer("", 403)
    )
    return paths


def empty(site, paths):
    site.routes |= {path: page(f"The film of {path} is gone.") for path in paths}


def test_an_interrupted_crawl_with_a_cookie_is_not_exported(runs, site, vidmap, paths):
    runs.crawl()
    asked, release = threading.Event(), threading.Event()
    site["/held"] = lambda hit: asked.set() or (release.wait(60) and page())
    flags = "-o", "out", "--state", "state.sqlite", "--cookie", COOKIE, *OFFLINE
    with vidmap.start("crawl", site.url, *flags) as process:
        try:
            wait_until(asked.is_set)
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=60)
        finally:
            release.set()
            process.kill()
    runs.export()
    assert runs.status == 3 and "--force" in runs.error
    assert list(runs.listed()) == paths


def test_a_crawl_of_another_format_into_an_exports_folder_is_not_its_source(runs, paths):
    assert runs.crawl("data") and runs.export() and runs.crawl(format="csv", cookie=COOKIE)
    runs.export()
    assert list(runs.listed()) == paths


def test_an_export_is_refused_once_its_crawl_gains_a_cookie(runs, paths):
    assert runs.crawl("data") and runs.export(from_="data") and runs.crawl("data", cookie=COOKIE)
    runs.export(from_="data")
    assert (runs.status, list(runs.listed())) == (3, paths) and "not public" in runs.error
    assert runs.export(from_="data", force=True) and "/members" in runs.listed()


def test_an_export_cannot_forget_its_crawls_cookie(runs, paths):
    runs.crawl(cookie=COOKIE)
    runs.export(forget="cookie")
    assert runs.status == 2 and "vidmap crawl --forget cookie" in runs.error
    assert runs.crawl(forget="cookie") and runs.crawl() and runs.export("new")
    assert list(runs.listed()) == list(runs.listed("new")) == paths


def test_adding_a_format_does_not_take_the_guard_off(runs, site, paths):
    runs.crawl(format="mrss")
    before = contents(Path("out"))
    empty(site, paths[:7])
    runs.crawl(format="mrss,sitemap")
    assert (runs.status, contents(Path("out"))) == (3, before)


def test_force_overrules_a_live_sitemap_that_is_not_yet_replaced(runs, site, paths):
    runs.crawl()
    site["/video-sitemap.xml"] = Path("out/video-sitemap.xml").read_bytes()
    empty(site, paths[:4])
    assert not runs.crawl() and runs.crawl(force=True)
    shutil.rmtree("out")
    assert runs.crawl(), runs.error
    assert list(runs.listed()) == paths[4:]


def test_a_forced_outage_stays_settled_in_a_new_store(runs, site, paths):
    runs.crawl()
    site.routes |= dict.fromkeys(paths[:4], Answer("", 403))
    assert not runs.crawl() and runs.crawl(force=True)
    for options in ({}, {"exclude": "/none"}, {"exclude": "/none"}):
        assert runs.crawl(**options), runs.error


def test_a_forced_export_of_a_refused_crawl_needs_force_only_once(runs, site, paths):
    assert runs.crawl("data") and runs.export(from_="data")
    empty(site, paths[:5])
    assert not runs.crawl("data") and not runs.export(from_="data")
    assert runs.export(from_="data", force=True) and runs.export(from_="data"), runs.error
    assert not runs.export("data")
    assert runs.export("data", force=True) and runs.export("data") and runs.crawl("data")
    assert list(runs.listed()) == list(runs.listed("data")) == paths[5:]


@pytest.mark.parametrize("options", [{"out": "cdn", "from_": "out"}, {"format": "mrss"}, {}])
def test_a_trial_on_a_bad_day_does_not_reach_an_export(runs, site, paths, options):
    runs.crawl()
    empty(site, paths[:7])
    assert runs.crawl("trial")
    runs.export(**options)
    assert (runs.status, list(runs.listed()), runs.listed("cdn")) == (3, paths, {})


def test_leaving_out_one_of_two_exclusions_is_refused_and_shows_in_the_history(runs):
    runs.crawl(exclude=["/w/1", "/w/2"])
    runs.crawl(exclude=["/w/1"])
    assert runs.status == 3 and "/w/2" in runs.error and "/w/2" not in runs.listed()
    refused, first = api.history(state="state.sqlite").runs
    assert (refused.published, first.published) == (False, True) and "--exclude" in refused.error


def test_one_overrides_file_does_not_silently_replace_another(runs):
    Path("a.csv").write_text("page,exclude\n/w/1,yes\n")
    Path("b.csv").write_text("page,title\n/w/2,Better\n")
    runs.crawl(overrides=["a.csv", "b.csv"])
    runs.crawl(overrides=["b.csv"])
    assert runs.status == 3 and "a.csv" in runs.error
    assert runs.crawl("other", overrides=["a.csv"]) and runs.export("other", overrides=["b.csv"])
    assert "/w/1" not in runs.listed("other") and runs.listed("other") == runs.listed()


def test_a_flag_does_not_silently_hide_the_settings_files_exclusions(runs):
    Path("vidmap.toml").write_text('exclude = ["/w/1"]')
    runs.crawl(config="vidmap.toml")
    runs.crawl(config="vidmap.toml", exclude="/w/2")
    assert runs.status == 3 and "/w/1" not in runs.listed()


def test_an_export_does_not_bring_back_pages_that_its_crawl_left_out(runs, site):
    runs.crawl()
    Path("vidmap.toml").write_text('include = ["/w/1"]')
    assert runs.crawl(config="vidmap.toml")
    site["/w/2"] = Answer("", 410)
    Path("vidmap.toml").write_text("")
    runs.export(config="vidmap.toml")
    assert list(runs.listed()) == ["/w/1"]


def test_an_export_of_a_compressed_feed_stays_compressed(runs):
    runs.crawl(format="sitemap,mrss", gzip=True)
    before = contents(Path("out"))
    assert runs.export(format="mrss") and runs.export(format="sitemap,mrss"), runs.error
    assert contents(Path("out")) == before


def test_a_dry_run_leaves_a_damaged_state_as_it_is(runs):
    runs.crawl()
    data = Path("state.sqlite").read_bytes()
    Path("state.sqlite").write_bytes(data[:100] + b"\xff" * 9000 + data[9100:])
    before, lock = contents(Path()), {"state.sqlite.lock": b""}
    assert runs.crawl(dry_run=True), runs.error
    assert contents(Path()) | lock == before | lock
