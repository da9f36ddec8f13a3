import asyncio
import socket
import subprocess
import sys

import pytest
from crawler.cluster import roster, schedulers
from crawler.cluster.entry import Parcel

from crawler import cluster
from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import Target
from crawler.net.session import Session
from pipelines.errors import RunError, UsageError

SITE = "http://127.0.0.1:1/"


def session(folder=None, **options):
    target = Target(path=folder) if folder else Target(SITE)
    return Session(Options(**options), target, Scope(SITE))


def connect(address):
    async def attempt():
        async with cluster.dispatcher_for(session(cluster=address)).connected(None):
            pass

    asyncio.run(attempt())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": "127.0.0.1:1", "workers": 2}, "not both"),
        ({"cluster": "http://127.0.0.1:1"}, "not a scheduler's address"),
        ({"cluster": "tls://127.0.0.1:1"}, "needs --cluster-ca"),
        ({"cluster": "127.0.0.1:1", "cluster_ca": "no", "cluster_cert": "no"}, "Cannot load"),
        ({"cluster": "tcp://127.0.0.1:1", "cluster_ca": "ca.pem"}, "call for TLS"),
        ({"cluster": "tcp://scheduler.invalid", "auth": "a:b"}, "unencrypted"),
    ],
)
def test_wrong_settings_are_refused_before_any_connection(options, message):
    with pytest.raises(UsageError, match=message):
        cluster.dispatcher_for(session(**options))


def test_a_folder_cannot_go_to_a_cluster(tmp_path):
    with pytest.raises(UsageError, match="Use --workers"):
        cluster.dispatcher_for(session(tmp_path, cluster="127.0.0.1:1"))


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match=r"vidmap\[cluster\]"):
        cluster.dispatcher_for(session(workers=2))


def test_a_plain_crawl_does_not_import_dask():
    code = "import sys, vidmap.cli.crawl; sys.exit('dask' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_parcel_does_not_show_credentials():
    parcel = Parcel(session(auth="user:open-sesame"))
    assert "sesame" not in repr(parcel)
    assert parcel.open().options.auth == "user:open-sesame"


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_does_not_answer(monkeypatch, listens):
    monkeypatch.setattr(schedulers, "_CONNECT_TIMEOUT", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        with pytest.raises(RunError, match="Cannot connect"):
            connect(f"127.0.0.1:{silent.getsockname()[1]}")


def test_a_cluster_without_workers(monkeypatch, start_cluster):
    monkeypatch.setattr(roster, "_PATIENCE", 1)
    with pytest.raises(RunError, match="no workers"):
        connect(start_cluster().address)
