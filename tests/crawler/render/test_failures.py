import json
import os
import signal
import threading

import psutil
import pytest

from crawler.render import installation
from pipelines.errors import UsageError
from tests.conftest import INSTALLED, Program
from tests.crawler.render.apps import add_app, data, shell
from tests.support.pages import OFFLINE, add_videos, links, listed, page
from tests.support.server import Answer
from tests.support.waiting import is_running, wait_until

NO_SUBPROCESSES = """
import asyncio, threading
start = asyncio.SelectorEventLoop._make_subprocess_transport
def refuse(*arguments, **options):
    if threading.current_thread().name == "vidmap-reactor":
        raise NotImplementedError
    return start(*arguments, **options)
asyncio.SelectorEventLoop._make_subprocess_transport = refuse
"""


def unrendered(done, site):
    findings = json.loads(done.stdout)["findings"]
    return {f["url"].removeprefix(site.url) for f in findings if f["rule"] == "not-rendered"}


@pytest.fixture
def held(site):
    """A page whose first call is kept waiting: gives `asked` and `release`."""
    asked, release = threading.Event(), threading.Event()

    def answer(hit):
        asked.set()
        release.wait(60)
        return data(video="a")

    add_app(site, [])
    site["/api/"] = answer
    yield asked, release
    release.set()


def test_the_next_night_believes_only_proof(site, crawl):
    add_app(site, "abcd")
    assert len(crawl()) == 4
    site["/api/w/a"] = data(video="changed")
    site["/api/w/b"] = data()
    site["/api/w/c"] = Answer("", 503)
    assert crawl("--json") == {
        "/w/a": ["/v/changed.mp4"],
        "/w/c": ["/v/c.mp4"],
        "/w/d": ["/v/d.mp4"],
    }
    assert site.paths(304) == []
    assert unrendered(crawl.done, site) == {"/w/c"}


def test_a_page_shown_in_part_loses_no_video(site, crawl):
    script = 'show("a"); fetch("/more").then((it) => it.ok && (app.innerHTML += player("b")))'
    site["/"] = page(links("/both", *add_videos(site, 3)))
    site["/both"], site["/more"] = shell(script), data()
    assert crawl()["/both"] == ["/v/a.mp4", "/v/b.mp4"]
    site["/more"] = Answer("", 501)
    assert crawl()["/both"] == ["/v/a.mp4", "/v/b.mp4"]


def test_an_app_whose_script_is_closed_says_so(site, crawl):
    add_app(site, ["a"])
    site["/robots.txt"] = "User-agent: *\nDisallow: /app.js"
    assert crawl(status=3) == {}
    assert "/app.js is closed by robots.txt" in crawl.done.stderr


def test_a_hung_page_costs_one_retry_even_as_the_start_page(site, crawl):
    (path,) = add_videos(site, 1)
    script = 'const call = new XMLHttpRequest(); call.open("GET", "/began", false); call.send();'
    site["/"] = page(f'{links(path)}<div id="app"></div><script>{script} for (;;);</script>')
    # The time to open a tab counts too, and must not use up the limit on a busy machine.
    assert crawl("--timeout", "8", "--json") == {path: ["/v/0.mp4"]}
    assert site.paths().count("/began") == 2
    assert unrendered(crawl.done, site) == {"/"}


@pytest.mark.parametrize("victim", ["browser", "driver"])
def test_a_crash_costs_one_retry(site, vidmap, out, held, victim):
    asked, release = held
    with vidmap.start("crawl", site.url, "-o", out, "--render", "auto", *OFFLINE) as process:
        assert asked.wait(60)
        (driver,) = psutil.Process(process.pid).children()
        for each in driver.children() if victim == "browser" else [driver]:
            each.kill()
        release.set()
        _, stderr = process.communicate(timeout=60)
    assert process.returncode == 0, stderr
    assert list(listed(out, site.url)) == ["/"]
    assert site.paths().count("/api/") == 2


def test_rendering_needs_no_subprocess_on_the_reactors_loop(site, vidmap, out, tmp_path):
    """On Windows, the selector loop that the reactor needs cannot start one."""
    (tmp_path / "sitecustomize.py").write_text(NO_SUBPROCESSES)
    site["/"] = shell('show("a")')
    arguments = ("crawl", site.url, "-o", out, "--render", "auto", *OFFLINE)
    vidmap(*arguments, env={"PYTHONPATH": str(tmp_path)})
    assert list(listed(out, site.url)) == ["/"]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_no_browser_outlives_the_run(site, vidmap, held, number, status):
    arguments = ("crawl", site.url, "--render", "auto", *OFFLINE)
    with vidmap.start(*arguments, start_new_session=True) as process:
        assert held[0].wait(60)
        started = psutil.Process(process.pid).children(recursive=True)
        # A terminal sends Ctrl-C to the whole group.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        _, stderr = process.communicate(timeout=60)
    assert process.returncode == status
    assert "Traceback" not in stderr
    assert len(started) > 2
    wait_until(lambda: not any(map(is_running, started)))


def test_a_missing_browser_is_named_before_any_request(site, vidmap, tmp_path):
    done = vidmap("crawl", site.url, "--render", "auto", env={"PATH": str(tmp_path)}, status=2)
    assert "apt install chromium" in done.stderr
    scrapy = Program(tmp_path, INSTALLED.with_name("scrapy"))
    arguments = ("-a", f"url={site.url}", "-a", "render=auto", "-a", "browser=/no/chromium")
    settings = {"SCRAPY_SETTINGS_MODULE": "crawler.settings"}
    assert "--browser" in scrapy("crawl", "videos", *arguments, env=settings, status=2).stderr
    assert site.hits == []


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(installation, "find_spec", lambda name: None)
    with pytest.raises(UsageError, match=r"vidmap\[render\]"):
        installation.find_chromium(None)


def test_a_program_that_is_no_browser(site, crawl):
    site["/"] = shell()
    crawl("--browser", "false", status=2)
    assert "did not start" in crawl.done.stderr
