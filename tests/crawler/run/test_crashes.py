import random
import resource
import signal
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing

import pytest

from tests.support.pages import OFFLINE, add_videos, contents, listed, video_page


def wait_until(condition, process):
    while not condition() and process.poll() is None:
        time.sleep(0.001)


def pages_saved(state):
    with closing(sqlite3.connect(state)) as db:
        return db.execute("SELECT count(*) FROM pages").fetchone()[0]


def test_twenty_kills_end_as_an_unbroken_run_does(vidmap, site, out, tmp_path):
    paths = add_videos(site, 400)
    formats = ("--format", "sitemap,mrss,jsonl", *OFFLINE)
    command = ("crawl", site.url, "-o", out, "--state", "killed.sqlite", *formats)
    vidmap(*command)
    old = contents(out)
    for number, path in enumerate(paths):
        site[path] = video_page(number).replace("Knot", "Hitch")
    vidmap("crawl", site.url, "-o", "unbroken", "--state", "unbroken.sqlite", *formats)
    new = contents(tmp_path / "unbroken")

    chance = random.Random(4)
    site.hits.clear()
    for kill in range(20):
        process = vidmap.start(*command)
        if kill < 13:
            goal = len(site.hits) + chance.randint(1, 40)
            wait_until(lambda goal=goal: len(site.hits) >= goal, process)
        else:
            # All pages are in, so the export has begun.
            before = len(site.hits)
            wait_until(
                lambda b=before: len(site.hits) > b + 1 and set(site.paths()) >= set(paths), process
            )
            time.sleep(chance.uniform(0, 0.02 * (kill - 12)))
        process.kill()
        process.communicate()
        for name in old:
            assert (out / name).read_bytes() in (old[name], new[name])
    vidmap(*command)
    assert contents(out) == new
    fetched = Counter(path for path in site.paths(200) if path in paths)
    assert fetched.total() - len(paths) <= 20 * 16


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_resumes(vidmap, site, out, tmp_path, number):
    paths = add_videos(site, 100)
    release = threading.Event()
    site["/w/60"] = lambda hit: release.wait(120) and video_page(60)
    command = ("crawl", site.url, "-o", out, "--timeout", 120, *OFFLINE)
    process = vidmap.start(*command)
    wait_until(lambda: set(site.paths()) >= set(paths), process)
    [state] = (tmp_path / "state").rglob("*.sqlite")
    # The start page, and all others but the one that is held.
    wait_until(lambda: pages_saved(state) >= len(paths), process)

    for rival in (("--state", "other.sqlite"), ("-o", "other")):
        assert f"pid {process.pid}" in vidmap(*command, *rival, status=3).stderr

    process.send_signal(number)
    _, stderr = process.communicate(timeout=30)
    assert (process.returncode, "Traceback" in stderr, contents(out)) == (130, False, {})
    release.set()
    site.hits.clear()
    vidmap(*command)
    assert sorted(listed(out, site.url)) == sorted(paths)
    assert sorted(site.paths()) == ["/", "/robots.txt", "/video-sitemap.xml", "/w/60"]


@pytest.mark.parametrize("room", [10_000, 400_000])
def test_a_full_disk_loses_nothing(vidmap, crawl, site, out, room):
    add_videos(site, 5)
    crawl()
    good = contents(out)
    paths = add_videos(site, 300)
    crawl(status=3, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    assert "disk" in crawl.done.stderr
    assert contents(out) == good
    assert len(crawl()) == len(paths)
