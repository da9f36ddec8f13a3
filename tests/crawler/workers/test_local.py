import os
import signal
from contextlib import suppress

import psutil
import pytest

from tests.crawler.workers.support import wait_until
from tests.support.pages import OFFLINE, add_videos, listed, video_page


def workers_of(running):
    children = psutil.Process(running.pid).children()
    return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_local_workers_stay_on_loopback_and_end_with_the_run(vidmap, site, ending):
    add_videos(site, 100)
    arguments = ("crawl", site.url, *OFFLINE, "--rate", 5, "--workers", 2)
    with vidmap.start(*arguments, start_new_session=True) as running:
        try:
            wait_until(lambda: "/w/0" in site.paths())
            workers = workers_of(running)
            listeners = {
                connection.laddr.ip
                for process in (psutil.Process(running.pid), *workers)
                for connection in process.net_connections()
                if connection.status == psutil.CONN_LISTEN
            }
            # A terminal sends Ctrl-C to the whole group.
            (os.killpg if ending == signal.SIGINT else os.kill)(running.pid, ending)
            _, stderr = running.communicate(timeout=60)
        finally:
            running.kill()
    assert len(workers) == 2
    assert listeners == {"127.0.0.1"}
    assert running.returncode == (130 if ending == signal.SIGINT else -ending)
    assert "Traceback" not in stderr
    wait_until(lambda: not any(map(is_alive, workers)))


def test_a_page_that_kills_its_workers_costs_only_itself(vidmap, site, tmp_path):
    paths = add_videos(site, 4)

    def kill_the_asker(hit):
        for worker in workers_of(running):
            with suppress(psutil.Error):
                peers = [each.raddr for each in worker.net_connections() if each.raddr]
                if site.host in {f"{ip}:{port}" for ip, port in peers}:
                    worker.kill()
        return video_page(1)

    site["/w/1"] = kill_the_asker
    with vidmap.start("crawl", site.url, *OFFLINE, "--workers", 1, "--json") as running:
        try:
            stdout, stderr = running.communicate(timeout=120)
        finally:
            running.kill()
    assert running.returncode == 0, stderr
    assert list(listed(tmp_path, site.url)) == [path for path in paths if path != "/w/1"]
    assert "crashed each worker" in stdout
