import asyncio
import threading
import time
from itertools import pairwise

import pytest

from crawler.net.messages import FetchResult
from crawler.net.throttle import Throttle
from tests.support.pages import add_videos, video_page
from tests.support.server import Answer, redirect


def watch(site, paths, seconds=0.0, crowd=1):
    """Records when each request for `paths` came, and how many were in flight then.

    None is answered until `crowd` have been in flight together, however slowly they are sent.
    """
    arrivals, in_flight, lock, gathered = [], set(), threading.Lock(), threading.Event()

    def answer(hit):
        with lock:
            in_flight.add(hit.path)
            arrivals.append((time.monotonic(), len(in_flight)))
            if len(in_flight) >= crowd:
                gathered.set()
        gathered.wait(20)
        gathered.set()
        time.sleep(seconds)
        in_flight.discard(hit.path)
        return video_page(hit.path[3:])

    site.routes |= dict.fromkeys(paths, answer)
    return arrivals


def test_robots_rules_for_vidmap_are_obeyed(crawl, site):
    add_videos(site, 3)
    site["/robots.txt"] = "User-agent: vidmap\nDisallow: /w/\nAllow: /w/1$\n"
    assert list(crawl()) == ["/w/1"]
    assert "/w/0" not in site.paths()


@pytest.mark.parametrize("robots", [Answer("", 503), Answer("User-agent: *\nDisallow: /")])
def test_no_page_is_requested_against_robots(crawl, site, robots):
    add_videos(site, 1)
    site["/robots.txt"] = robots
    assert crawl(status=3) is None
    assert "robots.txt" in crawl.done.stderr
    assert set(site.paths()) == {"/robots.txt"}


def test_a_forbidden_robots_file_allows_everything(crawl, site):
    add_videos(site, 1)
    site["/robots.txt"] = Answer("User-agent: *\nDisallow: /", 403)
    assert list(crawl()) == ["/w/0"]


def test_at_most_eight_requests_are_in_flight(crawl, site):
    arrivals = watch(site, add_videos(site, 40), 0.1, crowd=2)
    crawl()
    assert 1 < max(count for _, count in arrivals) <= 8


@pytest.mark.parametrize(
    ("robots", "flags"), [("User-agent: *\nCrawl-delay: 0.2", ()), ("", ("--rate", "5"))]
)
def test_requests_are_spaced(crawl, site, robots, flags):
    arrivals = watch(site, add_videos(site, 7))
    # A request may be noticed late, but no page is asked for before the sitemap is answered.
    began = []
    site["/sitemap.xml"] = lambda hit: began.append(time.monotonic()) or Answer("", 404)
    site["/robots.txt"] = robots
    crawl(*flags)
    assert [at - began[0] >= 0.2 * place for place, (at, _) in enumerate(arrivals)] == [True] * 7


def test_retry_after_holds_back_the_whole_host(crawl, site):
    paths = add_videos(site, 4)
    times = []

    def busy_once(hit):
        times.append(time.monotonic())
        busy = len(times) == 1
        return Answer("", 429, {"Retry-After": "1"}) if busy else video_page(hit.path[3:])

    site.routes |= dict.fromkeys(paths, busy_once)
    assert list(crawl("--concurrency", 1)) == paths
    assert next(after - before for before, after in pairwise(times)) >= 1


@pytest.mark.parametrize("trouble", [{"status": 503}, {"seconds": 3.0}])
def test_a_site_in_trouble_gets_fewer_requests_at_once(trouble):
    async def turns_granted():
        throttle = Throttle(8, 0, 60)
        throttle.note(FetchResult("", 200, seconds=0.1))
        throttle.note(FetchResult("", **{"status": 200, "seconds": 0.1} | trouble))
        turns = [asyncio.create_task(throttle.__aenter__()) for _ in range(8)]
        return len((await asyncio.wait(turns, timeout=0.05))[0])

    assert asyncio.run(turns_granted()) == 4


def test_one_page_that_asks_for_a_day_does_not_end_the_run(crawl, site):
    paths = add_videos(site, 4)
    site["/w/0"] = Answer("", 503, {"Retry-After": "86400"})
    assert list(crawl("--concurrency", 1)) == paths[1:]
    assert site.paths().count("/w/0") == 1


def test_a_site_that_asks_for_a_day_is_left_alone(crawl, site):
    add_videos(site, 100)
    home = site.routes["/"]
    site.routes.clear()
    site["/robots.txt"] = ""
    site["/sitemap.xml"] = Answer("", 404)
    site.fallback = Answer("", 429, {"Retry-After": "86400"})
    site["/"] = lambda hit: home if site.paths().count("/") == 1 else site.fallback
    crawl("--concurrency", 2, status=3)
    assert len(site.hits) < 12


def test_a_site_reached_by_a_redirect_has_a_sites_pace(vidmap, site, serve, out):
    arrivals = watch(site, add_videos(site, 40), 0.1, crowd=5)
    former = serve()
    former.fallback = lambda hit: redirect(site.url + hit.path)
    vidmap("crawl", former.url, "-o", out, "--no-check")
    assert 4 < max(count for _, count in arrivals) <= 8


@pytest.mark.parametrize("text", ["soon", "Mon, 1 Jan 99999999999999999999 00:00:00 GMT"])
def test_a_retry_after_that_is_no_time_is_passed_over(crawl, site, text):
    paths = add_videos(site, 5)
    site["/w/0"] = Answer("", 503, {"Retry-After": text})
    assert list(crawl()) == paths[1:]
