import os
import signal
import time
from itertools import pairwise

import pytest
from distributed import Security

from crawler.render.installation import find_chromium
from pipelines.errors import UsageError
from tests.crawler.media.videos import Ranged, halves, write
from tests.crawler.render.apps import add_app
from tests.crawler.workers.support import Cluster, Traffic, wait_until
from tests.support.pages import OFFLINE, add_videos, contents, listed, video_page
from tests.support.server import Answer


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Serves one run after another, as a real one does."""
    cluster = Cluster(tmp_path_factory.mktemp("shared") / "cluster", workers=2)
    try:
        cluster.await_workers(2)
        yield cluster
    finally:
        cluster.close()


@pytest.fixture
def chromium():
    try:
        find_chromium(None)
    except UsageError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


def finish(process, status=0):
    try:
        _, stderr = process.communicate(timeout=120)
    finally:
        process.kill()
    assert process.returncode == status, stderr
    assert "Traceback" not in stderr
    return stderr


def test_a_killed_worker_changes_neither_sitemap_nor_pace(vidmap, site, tmp_path, start_cluster):
    cluster = start_cluster(workers=2)
    add_videos(site, 20)
    crawl = ("crawl", site.url, "--no-external", "--concurrency", 3)
    vidmap(*crawl, "-o", "alone", "--state", "alone.sqlite")
    cluster.await_workers(2)

    site.hits.clear()
    # Slow pages press on the concurrency, and quick files on the rate.
    traffic = Traffic(site, latency=0.3, slow="/w/")
    running = vidmap.start(*crawl, "-o", "spread", "--rate", 20, "--cluster", cluster.address)
    wait_until(lambda: len(site.hits) >= 12)
    cluster.workers[0].kill()
    finish(running)

    assert len(listed(tmp_path / "spread")) == 20
    assert contents(tmp_path / "spread") == contents(tmp_path / "alone")
    assert 1 < traffic.most_in_flight <= 3
    assert traffic.most_within(1) <= 21
    assert site.paths().count("/robots.txt") == 1
    wait_until(lambda: not cluster.leftovers())


def test_crawl_delay_and_retry_after_bind_all_workers(vidmap, site, tmp_path, cluster):
    paths = add_videos(site, 10)
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 0.2"
    times = []

    def busy_once(hit):
        times.append(time.monotonic())
        busy = len(times) == 3
        return Answer("", 429, {"Retry-After": "1"}) if busy else video_page(hit.path[3:])

    site.routes |= dict.fromkeys(paths, busy_once)
    vidmap("crawl", site.url, *OFFLINE, "--cluster", cluster.address)
    gaps = [after - before for before, after in pairwise(times)]
    assert len(listed(tmp_path)) == 10
    assert max(gaps[2:4]) >= 1
    assert times[-1] - times[0] >= 2.5


def test_browser_and_decoder_requests_keep_the_pace(vidmap, site, tmp_path, cluster, chromium):
    add_app(site, "ab")
    site["/robots.txt"] = ""
    write(tmp_path / "film.mp4", [halves() for _ in range(10)])
    site["/v/a.mp4"] = site["/v/b.mp4"] = Ranged(tmp_path / "film.mp4")
    site["/t/a.png"] = site["/t/b.png"] = Answer("", 404)
    traffic = Traffic(site, latency=0.03)
    flags = ("--no-external", "--render", "auto", "--concurrency", 1)
    vidmap("crawl", site.url, *flags, "--cluster", cluster.address)
    thumbnails = [videos[0]["thumbnail_loc"] for videos in listed(tmp_path).values()]
    assert len(thumbnails) == 2
    assert all((tmp_path / url.removeprefix(f"{site.url}/")).is_file() for url in thumbnails)
    assert traffic.most_in_flight == 1


def test_an_outage_is_noticed(vidmap, site, cluster):
    site.routes |= dict.fromkeys(add_videos(site, 300), Answer("", 500))
    home = site.routes["/"]
    site["/"] = lambda hit: home if site.paths().count("/") == 1 else Answer("", 500)
    done = vidmap("crawl", site.url, *OFFLINE, "--cluster", cluster.address, status=3)
    assert "Outage" in done.stderr
    assert len(site.hits) < 150


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_nothing_stays_of_a_run_that_is_cut_short(vidmap, site, cluster, ending):
    add_videos(site, 100)
    arguments = ("crawl", site.url, *OFFLINE, "--rate", 5, "--cluster", cluster.address)
    running = vidmap.start(*arguments, env={"VIDMAP_HEADER": "X-Key: open-sesame"})
    wait_until(lambda: "/w/0" in site.paths())
    assert cluster.leftovers()
    running.send_signal(ending)
    finish(running, 130 if ending == signal.SIGINT else -ending)

    wait_until(lambda: not cluster.leftovers())
    assert all(hit.headers["X-Key"] == "open-sesame" for hit in site.hits)
    assert not any(b"open-sesame" in data for data in contents(cluster.folder).values())


def test_another_version_is_refused_and_a_late_worker_is_not(vidmap, site, tmp_path, start_cluster):
    (tmp_path / "old" / "crawler").mkdir(parents=True)
    (tmp_path / "old" / "crawler" / "__init__.py").write_text('__version__ = "0.0.1"')
    cluster = start_cluster()
    cluster.add_worker(env={"PYTHONPATH": str(tmp_path / "old")})
    add_videos(site, 3)
    cluster.await_workers(1)
    crawl = ("crawl", site.url, *OFFLINE, "--cluster", cluster.address)
    assert "It has vidmap version 0.0.1" in vidmap(*crawl, status=3).stderr

    def replace_worker(hit):
        site["/w/0"] = video_page(0)
        cluster.add_worker()
        cluster.await_workers(3)
        first.kill()
        return video_page(0)

    first = cluster.add_worker()
    site["/w/0"] = replace_worker
    cluster.await_workers(2)
    assert "Refused the worker" in vidmap(*crawl).stderr
    assert len(listed(tmp_path)) == 3


def test_tls(vidmap, site, tmp_path, start_cluster):
    keys = Security.temporary()
    pem = tmp_path / "cluster.pem"
    pem.write_text(keys.tls_client_cert + keys.tls_client_key)
    cluster = start_cluster(workers=1, tls=pem)
    add_videos(site, 3)
    cluster.await_workers(1)
    # The authority comes from Dask's own settings.
    vidmap(
        *("crawl", site.url, *OFFLINE, "--cluster", cluster.address),
        *("--cluster-cert", pem, "--cluster-key", pem),
        env={"DASK_DISTRIBUTED__COMM__TLS__CA_FILE": str(pem)},
    )
    assert len(listed(tmp_path)) == 3
