import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.pages import add_videos, contents, links, listed, page, urlset, video_page
from tests.support.server import Answer, redirect

CHALLENGE = page(
    '<div id="challenge-running">Checking your browser before accessing the site.</div>'
    "<script>window._cf_chl_opt={}</script>",
    "Just a moment...",
)


def pages_fetched(site):
    return [path for path in site.paths() if path.startswith("/w/")]


def test_an_unchanged_site_transfers_no_page(crawl, site, out):
    add_videos(site, 5)
    crawl()
    before, written = contents(out), (out / "video-sitemap.xml").stat().st_mtime_ns
    crawl()
    assert site.paths(200) == []
    assert len(site.paths(304)) == 6
    assert (contents(out), (out / "video-sitemap.xml").stat().st_mtime_ns) == (before, written)
    crawl("--user-agent", "another")
    assert site.paths(304) == []


def test_a_second_run_repeats_only_the_checks_that_failed(vidmap, site, out):
    paths = add_videos(site, 3)
    poster = site.routes.pop("/t/2.png")
    vidmap("crawl", site.url, "-o", out)
    assert list(listed(out, site.url)) == paths[:2]
    site["/t/2.png"] = poster
    site.hits.clear()
    vidmap("crawl", site.url, "-o", out)
    assert list(listed(out, site.url)) == paths
    assert {path[3] for path in site.paths() if path.startswith(("/t/", "/v/"))} == {"2"}


def test_changes_behind_unchanged_pages_are_found_and_told(crawl, site):
    paths = add_videos(site, 24)
    crawl()
    site["/w/0"] = video_page(0, links("/w/new"))
    site["/w/new"] = video_page("new")
    site["/w/1"] = video_page(1).replace("Knot 1", "A better title")
    site["/w/2"] = Answer("", 410)
    site["/w/3"] = page()
    site["/w/4"] = Answer(video_page(4), headers={"X-Robots-Tag": "noindex"})
    site["/w/5"] = redirect("/w/6")
    for path, status in (("/w/7", 403), ("/w/8", 500)):
        site[path] = Answer("", status)
    site["/w/9"], site["/login"] = redirect("/login", 302), page(title="Log in")
    site["/w/10"] = CHALLENGE
    found = crawl("--json")
    assert set(found) == {*paths, "/w/new"} - {"/w/2", "/w/3", "/w/4", "/w/5"}
    report = json.loads(crawl.done.stdout)
    assert (report["added"], report["changed"], report["removed"]) == (1, 1, 4)


def test_limited_runs_cover_the_site_in_rotation(crawl, site):
    paths = add_videos(site, 12)
    visits, sizes = [], []
    for _ in range(4):
        sizes.append(len(crawl("--max-pages", 5)))
        visits.append(set(pages_fetched(site)))
    assert sizes == [4, 8, 12, 12]
    assert set.union(*visits[:3]) == set(paths)
    assert visits[3] == visits[0]


def test_the_sitemaps_lastmod_sets_the_order_and_may_be_trusted(crawl, site):
    paths = add_videos(site, 6)
    dates = dict.fromkeys(paths, "2026-01-01")
    site["/sitemap.xml"] = lambda hit: urlset(*((site.url + p, d) for p, d in dates.items()))
    crawl()
    dates["/w/4"] = "2026-02-02"
    crawl("--max-pages", 2)
    assert pages_fetched(site) == ["/w/4"]
    dates["/w/2"] = "2026-02-02"
    del dates["/w/3"]
    assert list(crawl("--trust-lastmod")) == paths
    assert sorted(pages_fetched(site)) == ["/w/2", "/w/3"]


def test_a_sitemap_that_dates_every_page_today_does_not_stop_the_rotation(crawl, site):
    paths = add_videos(site, 4)
    crawl()
    visited = set()
    for day in (1, 2):
        site["/sitemap.xml"] = urlset(*((site.url + path, f"2026-01-0{day}") for path in paths))
        crawl("--max-pages", 3)
        visited.update(pages_fetched(site))
    assert visited == set(paths)


def test_pages_that_nothing_links_to_outlive_a_bad_night(crawl, site):
    paths = add_videos(site, 6)
    crawl()
    good = site.routes | {"/": page()}
    site.routes = dict.fromkeys(["/", *paths], page("Back soon"))
    crawl(status=3)
    site.routes = good
    assert list(crawl()) == paths


def test_a_time_limit_ends_a_run_that_would_hang(crawl, site):
    add_videos(site, 400)
    # The limit includes the start, which takes seconds on a busy machine.
    assert 0 < len(crawl("--rate", 10, "--max-time", "8s")) < 80
    assert "left for the next run" in crawl.done.stdout


def fails_halfway(site, paths):
    good = dict(site.routes)
    site.routes.clear()
    site.fallback = lambda hit: (
        Answer("", 503) if len(site.hits) > 14 else good.get(hit.path, Answer("", 404))
    )


BAD_NIGHTS = {
    "503 halfway": fails_halfway,
    "503 on video pages": lambda site, paths: site.routes.update(
        dict.fromkeys(paths, Answer("", 503))
    ),
    "back soon": lambda site, paths: site.routes.update(
        dict.fromkeys(["/", *paths], page("Back soon"))
    ),
    "challenge": lambda site, paths: site.routes.update(dict.fromkeys(paths, CHALLENGE)),
    "robots": lambda site, paths: site.routes.update({"/robots.txt": "User-agent: *\nDisallow: /"}),
    "template": lambda site, paths: site.routes.update(dict.fromkeys(paths[3:], page())),
}


@pytest.mark.parametrize("spoil", BAD_NIGHTS.values(), ids=BAD_NIGHTS)
def test_a_bad_night_replaces_nothing(crawl, site, out, spoil):
    paths = add_videos(site, 30)
    crawl()
    good, routes, fallback = contents(out), dict(site.routes), site.fallback
    spoil(site, paths)
    for state in ([], ["--state", "lost.sqlite"]):
        crawl(*state, status=3)
        assert contents(out) == good
        assert len(crawl.done.stderr.splitlines()) <= 3
    site.routes, site.fallback = routes, fallback
    crawl()
    assert contents(out) == good


def test_the_guard_holds_on_every_repeat_until_forced(crawl, site):
    paths = add_videos(site, 12)
    crawl()
    site.routes |= dict.fromkeys(paths[6:], Answer("", 404))
    for _ in range(2):
        assert len(crawl(status=3)) == 12
        assert "6 of the 12" in crawl.done.stderr and "404" in crawl.done.stderr
    assert len(crawl("--force")) == 6


def test_a_lost_state_loses_no_unvisited_video(crawl, site, out):
    add_videos(site, 8)
    crawl()
    good = contents(out)
    site["/w/1"] = Answer("", 403)
    crawl("--state", "new.sqlite", "--max-pages", 6)
    assert contents(out) == good


def test_pages_that_stay_unknown_are_dropped_in_the_end(crawl, site, tmp_path):
    paths = add_videos(site, 8)
    crawl("--state", "s.sqlite")
    site["/w/0"] = Answer("", 403)
    assert list(crawl("--state", "s.sqlite")) == paths
    with closing(sqlite3.connect(tmp_path / "s.sqlite")) as db, db:
        db.execute("UPDATE pages SET unknown_since = unknown_since - 31 * 86400")
    assert list(crawl("--state", "s.sqlite", "--json")) == paths[1:]
    assert json.loads(crawl.done.stdout)["held_back"] == {"page-unknown": 1}


def test_the_state_forgets_what_the_site_has_forgotten(crawl, site, tmp_path):
    site.fallback = page("News")
    sizes = []
    for night in range(4):
        site["/"] = video_page("a", links(*(f"/news-{night}-{n}" for n in range(20))))
        crawl("--state", "s.sqlite")
        with closing(sqlite3.connect(tmp_path / "s.sqlite")) as db:
            sizes.append(db.execute("SELECT count(*) FROM tasks").fetchone()[0])
    assert len(set(sizes)) == 1


def test_the_feed_of_an_unchanged_start_page_is_read_again(crawl, site):
    site["/"] = page(head='<link rel="alternate" type="application/rss+xml" href="/feed">')
    for paths in (["/w/0"], ["/w/0", "/w/1"]):
        items = "".join(f"<item><link>{site.url}{path}</link></item>" for path in paths)
        site["/feed"] = f"<rss><channel>{items}</channel></rss>"
        site[paths[-1]] = video_page(len(paths))
        assert list(crawl()) == paths
    assert "/" in site.paths(304)


def test_a_moved_site_is_read_afresh_and_keeps_its_findings(vidmap, site, serve, out):
    add_videos(site, 1)
    site["/w/0"] = video_page(0).replace('src="/', f'src="{site.url}/')
    site["/"] = page(links("/w/0", "/w/1"))
    site["/w/1"] = page('<video controls src="/v/1.mp4"></video>')
    flags = (site.url, "--state", "s.sqlite", "--no-check", "--fail-on", "never")
    vidmap("crawl", *flags, "-o", out)
    vidmap("audit", *flags)
    moved = serve()
    moved.routes, site.routes = site.routes, {}
    site.fallback = lambda hit: redirect(moved.url + hit.path)
    assert "redirects permanently" in vidmap("crawl", *flags, "-o", out, status=3).stderr
    vidmap("crawl", *flags, "-o", out, "--force")
    assert listed(out, moved.url)["/w/0"][0]["content_loc"] == f"{site.url}/v/0.mp4"
    fixed = json.loads(vidmap("audit", *flags, "--json").stdout)["fixed"]
    assert "missing-thumbnail" not in [finding["rule"] for finding in fixed]
