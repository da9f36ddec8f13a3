import asyncio
import socket
import subprocess
import sys

import pytest

from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import Target
from crawler.net.session import Session
from crawler.workers import cluster
from crawler.workers.page_reader import PageReader
from crawler.workers.pool import pack_session
from pipelines.errors import RunError, UsageError

SITE = "http://127.0.0.1:1/"


def session(**options):
    return Session(Options(**options), Target(SITE), Scope(SITE))


def connect(address):
    async def attempt():
        pool = cluster.Cluster(session(cluster=address))
        try:
            await pool.start()
        finally:
            await pool.close()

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
        PageReader(session(**options))


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UsageError, match=r"vidmap\[cluster\]"):
        PageReader(session(cluster="127.0.0.1:1"))


@pytest.mark.parametrize(
    "pool",
    [
        "dask",
        "loky",
    ],
)
def test_a_plain_crawl_imports_no_pool(pool):
    code = f"import sys, vidmap.cli.crawl_command; sys.exit({pool!r} in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_workers_get_no_credentials():
    options = Options(auth="a:sesame", cookie=("b=sesame",), header=("C: sesame",))
    packed = pack_session(Session(options, Target(SITE, auth="d:sesame"), Scope(SITE)))
    assert b"sesame" not in packed and b"c2VzYW1l" not in packed and SITE.encode() in packed


@pytest.mark.parametrize("listens", [False, True])
def test_a_scheduler_that_does_not_answer(monkeypatch, listens):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        with pytest.raises(RunError, match="Cannot connect"):
            connect(f"127.0.0.1:{silent.getsockname()[1]}")


def test_a_cluster_without_workers(monkeypatch, start_cluster):
    monkeypatch.setattr(cluster, "_SECONDS_FOR_WORKERS", 1)
    with pytest.raises(RunError, match="no workers"):
        connect(start_cluster().address)
