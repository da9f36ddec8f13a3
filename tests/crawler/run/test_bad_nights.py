"""The guard at the end of real crawls: its baselines, and what it must and must not refuse."""

import gzip
import itertools
import shutil
import time
from pathlib import Path

import brotli
import pytest

import vidmap
from exporters.xmlio import namespaces
from tests.support.pages import MP4, add_videos, contents, knots, links, page, png, show, video_page
from tests.support.server import Answer, redirect


def spoil(site, paths, answer=None):
    site.routes |= dict.fromkeys(paths, answer or page("Back soon"))


def test_a_rebuilt_folder_is_held_to_the_record(runs, site):
    paths = add_videos(site, 10)
    runs.crawl()
    shutil.rmtree("out")
    assert runs.crawl().added == 0
    shutil.rmtree("out")
    spoil(site, paths[3:])
    assert not runs.crawl() and "7 of the 10" in runs.error


def test_with_no_files_and_no_state_the_live_sitemap_counts(runs, site):
    paths = add_videos(site, 10)
    runs.crawl()
    site["/maps/video-sitemap.xml"] = Path("out/video-sitemap.xml").read_bytes()
    shutil.rmtree("out")
    runs.lose_state()
    spoil(site, paths[3:])
    assert not runs.crawl(output_url=f"{site.url}/maps") and "7 of the 10" in runs.error
    assert not runs.export() and "was refused" in runs.error


@pytest.mark.parametrize("answer", [None, Answer("", 403)], ids=["emptied", "outage"])
def test_an_export_does_not_publish_what_the_crawl_refused(runs, site, answer):
    paths = add_videos(site, 30)
    runs.crawl()
    spoil(site, paths, answer)
    assert not runs.crawl(max_pages=7)
    assert not runs.export() and not runs.export("new")
    assert runs.export(force=True) and runs.export()


def test_losses_add_up_over_a_week_and_warn_beyond_it(runs, site, pass_days):
    paths = add_videos(site, 20)
    runs.crawl()
    spoil(site, paths[:4])
    assert runs.crawl()
    spoil(site, paths[:8])
    assert not runs.crawl() and "that is 8 of 20" in runs.error
    pass_days(8)
    assert runs.crawl().totals["slow-erosion"] == 1
    spoil(site, paths[:12])
    assert not runs.crawl() and runs.crawl(force=True)
    spoil(site, paths[:13])
    assert runs.crawl().totals["slow-erosion"] == 0


def test_videos_that_come_and_go_are_no_decline(runs, site):
    paths = add_videos(site, 20)
    for _ in range(3):
        add_videos(site, 20)
        assert runs.crawl()
        spoil(site, paths[:4])
        assert runs.crawl()


def test_the_users_own_values_are_no_boilerplate(runs, site):
    add_videos(site, 8)
    runs.crawl()
    Path("all.csv").write_text("page,thumbnail,description\n/w/*,/logo.png,Our knots.\n")
    assert runs.crawl(overrides="all.csv").changed == 8


def test_a_video_that_expired_may_take_its_page_along(runs, site, pass_days):
    paths = add_videos(site, 8)
    tomorrow = time.strftime("%Y-%m-%d", time.gmtime(time.time() + 86400))
    Path("dates.csv").write_text("page,expires\n" + "".join(f"{p},{tomorrow}\n" for p in paths[1:]))
    runs.crawl(overrides="dates.csv")
    pass_days(3)
    spoil(site, paths[1:], Answer("", 410))
    assert runs.crawl(overrides="dates.csv").removed == 7


def test_a_regenerated_sitemap_with_videos_of_its_own_is_held_to_the_record(runs, site):
    paths = add_videos(site, 10)
    video = "<v:video><v:title>Theirs</v:title><v:content_loc>/t.mp4</v:content_loc></v:video>"
    theirs = (
        f'<urlset xmlns="{namespaces.SITEMAP}" xmlns:v="{namespaces.VIDEO}">'
        f"<url><loc>{site.url}/theirs</loc>{video}</url></urlset>"
    ).encode()
    sitemap = Path("sitemap.xml")
    sitemap.write_bytes(theirs)
    Path("sitemap.xml.gz").write_bytes(gzip.compress(theirs))
    Path("sitemap.xml.br").write_bytes(brotli.compress(theirs))
    Path("sitemap.xml.zst").write_bytes(b"something else")
    assert runs.crawl(merge_into=sitemap)
    assert gzip.decompress(Path("sitemap.xml.gz").read_bytes()) == sitemap.read_bytes() != theirs
    assert brotli.decompress(Path("sitemap.xml.br").read_bytes()) == sitemap.read_bytes()
    assert Path("sitemap.xml.zst").read_bytes() == b"something else"
    site["/sitemap.xml"] = sitemap.read_bytes()
    spoil(site, paths[2:])
    for _ in ("the record", "the live sitemap"):
        sitemap.write_bytes(theirs)
        assert not runs.crawl(merge_into=sitemap) and "8 of the 10" in runs.error
        runs.lose_state()


ROTATIONS = {
    "cache-buster": lambda count: f"v={1_700_000_000 + count}",
    "deadline": lambda count: f"Expires={int(time.time()) + 3600 + count}&Signature=s{count}",
    "opaque token": lambda count: f"token=a1b2c3d4e5f6a7b8{count:04}",
}


@pytest.mark.parametrize("query", ROTATIONS.values(), ids=ROTATIONS)
def test_a_published_url_stays_for_as_long_as_it_works(runs, site, out, query):
    counter, revoked = itertools.count(), set()
    site["/"] = page(links("/w"))
    site["/w"] = lambda hit: video_page("knot").replace('.mp4"', f'.mp4?{query(next(counter))}"')
    site["/v/knot.mp4"] = lambda hit: Answer("", 403) if hit.path in revoked else MP4
    site["/t/knot.png"] = png()
    runs.crawl(no_check=False)
    before, url = contents(out), runs.listed()["/w"][0]["content_loc"]
    shutil.rmtree(out)
    assert runs.crawl(no_check=False).changed == 0
    runs.lose_state()
    assert runs.crawl(no_check=False) and runs.export()
    assert contents(out) == before
    revoked.add(url.removeprefix(site.url))
    assert runs.crawl(no_check=False).changed == 1


def test_a_signature_is_renewed_before_it_runs_out(runs, site, pass_days):
    site["/"] = lambda hit: video_page("knot").replace(
        '.mp4"', f'.mp4?Expires={int(time.time()) + 10 * 86400}&Signature=s"'
    )
    changes = []
    for _ in range(5):
        changes.append(runs.crawl().changed)
        pass_days(1.1)
    assert changes == [0, 0, 0, 1, 0]


def test_pages_and_their_files_may_move_together(runs, site):
    paths = add_videos(site, 10)
    runs.crawl()
    for number, path in enumerate(paths):
        site[path] = redirect(f"/watch/{number}")
        site[f"/watch/{number}"] = video_page(f"new-{number}")
    assert runs.crawl().listed_videos == 10


@pytest.mark.parametrize(
    ("file", "cause"), [("{}", "thumbnail fell back"), ("other-{}", "page loads without it")]
)
def test_the_logo_is_boilerplate_on_any_file_and_under_any_cache_buster(runs, site, file, cause):
    paths = add_videos(site, 10)
    runs.crawl()
    for number, path in enumerate(paths):
        name = file.format(number)
        site[path] = video_page(name).replace(f"/t/{name}.png", f"/logo.png?v={number}")
    assert not runs.crawl() and f"10: {cause}" in runs.error


def test_checks_are_repeated_after_the_site_has_moved(runs, site, serve):
    add_videos(site, 3)
    runs.crawl(no_check=False)
    moved = serve()
    moved.routes, site.routes = site.routes, {}
    site.fallback = lambda hit: redirect(moved.url + hit.path)
    runs.crawl(no_check=False, force=True)
    moved.hits.clear()
    vidmap.audit(site.url, state="state.sqlite", no_external=True, max_time=60)
    assert "/t/0.png" in moved.paths()


@pytest.mark.parametrize("kind", ["text/plain", "application/json"])
def test_an_error_that_is_not_html_removes_nothing(runs, site, kind):
    add_videos(site, 6)
    runs.crawl()
    site["/w/0"] = Answer('{"error": "no database"}', headers={"Content-Type": kind})
    assert runs.crawl().removed == 0 and "/w/0" in runs.listed()


def test_with_no_state_closed_watch_pages_are_still_a_loss(runs, site):
    story = "<p>" + "Lay the rope over the rail, and take a turn. " * 90 + "</p>"
    players = {n: f'<video controls src="/v/{n}.mp4" poster="/t/{n}.png"></video>' for n in "abcd"}
    articles = {f"/blog/{n}": page(story + each, f"Story {n}") for n, each in players.items()}
    show(site, articles | knots(players))
    assert runs.crawl()
    runs.lose_state()
    show(site, articles | knots(players, head='<meta name="robots" content="noindex">'))
    assert not runs.crawl() and "lost its watch page" in runs.error
