"""Worker processes, on a site whose pages are made slow or deadly to read."""

import json
import os
import signal

import psutil
import pytest

from tests.support.pages import OFFLINE, add_videos, contents, listed
from tests.support.waiting import is_running, wait_until

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")

# Loaded by every process of the run. Each worker notes the pages that it reads.
SITECUSTOMIZE = """
import contextlib, os, sys, time

if "multiprocessing.resource_tracker" not in " ".join(sys.orig_argv):
    import crawler.fetch.page_responses as pages

    read_page, first_id = pages.read_page, os.getpid()

    def read_slowly(task, response, session):
        if os.getpid() != first_id or "popen_loky" in " ".join(sys.orig_argv):
            with open("read-by-workers", "a") as log:
                print(task.url, file=log)
            if not os.path.exists("victim") and os.environ.get("FATE"):
                # A link appears whole, and only for the first of several workers.
                with open(mine := f"victim-{os.getpid()}", "w") as victim:
                    victim.write(task.url)
                with contextlib.suppress(FileExistsError):
                    os.link(mine, "victim")
            if os.path.exists("victim") and open("victim").read() == task.url:
                os._exit(1) if os.environ["FATE"] == "crash" else time.sleep(600)
        elif not os.path.exists("read-by-workers"):
            until = time.thread_time() + 0.03
            while time.thread_time() < until:
                pass
        return read_page(task, response, session)

    pages.read_page = read_slowly
"""


@pytest.fixture(params=["forked", "started anew"])
def slow_pages(request, tmp_path):
    """The variables under which reading is slow until a worker has started."""
    (tmp_path / "patch").mkdir()
    (tmp_path / "patch/sitecustomize.py").write_text(SITECUSTOMIZE)
    # With Scrapy settings of the user's, workers are not forked.
    (tmp_path / "patch/own_settings.py").write_text("DOWNLOAD_WARNSIZE = 1_000_000_000")
    own = {"SCRAPY_SETTINGS_MODULE": "own_settings"} if request.param != "forked" else {}
    return {"PYTHONPATH": str(tmp_path / "patch")} | own


def test_a_backlog_starts_workers_and_changes_no_output(vidmap, site, tmp_path, slow_pages):
    add_videos(site, 300)
    vidmap("crawl", site.url, *OFFLINE, "-o", "quick", "--state", "quick.sqlite")
    vidmap("crawl", site.url, *OFFLINE, "-o", "slow", env=slow_pages)
    assert (tmp_path / "read-by-workers").read_text().count("/w/") > 10
    assert contents(tmp_path / "slow") == contents(tmp_path / "quick")


def test_a_small_crawl_stays_one_process(vidmap, site, tmp_path, slow_pages):
    add_videos(site, 12)
    vidmap("crawl", site.url, *OFFLINE, "--workers", 2, env=slow_pages)
    assert len(listed(tmp_path)) == 12 and not (tmp_path / "read-by-workers").exists()


@pytest.mark.parametrize(("fate", "timeout"), [("crash", 30), ("hang", 6)])
def test_a_page_that_ends_its_worker_costs_one_finding(
    vidmap, site, tmp_path, slow_pages, fate, timeout
):
    add_videos(site, 300)
    arguments = ("crawl", site.url, *OFFLINE, "--json", "--timeout", timeout)
    report = json.loads(vidmap(*arguments, env=slow_pages | {"FATE": fate}).stdout)
    unread = [each["url"] for each in report["findings"] if each["rule"] == "unreadable-page"]
    assert (unread, report["listed_videos"]) == ([(tmp_path / "victim").read_text()], 299)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_no_worker_outlives_the_run(vidmap, site, tmp_path, slow_pages, ending):
    add_videos(site, 300)
    with vidmap.start("crawl", site.url, *OFFLINE, env=slow_pages | {"FATE": "hang"}) as run:
        wait_until((tmp_path / "victim").exists)
        children = psutil.Process(run.pid).children(recursive=True)
        held = [file.path for child in children for file in child.open_files()]
        connections = [each for child in children for each in child.net_connections()]
        run.send_signal(ending)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    assert children and not connections and not [path for path in held if "sqlite" in path]
    wait_until(lambda: not any(map(is_running, children)))
