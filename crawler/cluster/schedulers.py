"""Reaching a Dask scheduler: the user's, or one that is started on loopback for this run."""

import asyncio
import logging
import os
import re
import signal
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from ipaddress import ip_address
from multiprocessing import resource_tracker

import dask.config
from distributed import Client, LocalCluster, Security
from distributed.comm import get_address_host

from crawler.config.options import Options
from crawler.net.session import Session
from pipelines.errors import RunError, UsageError

_CONNECT_TIMEOUT = 10
_ADDRESS = re.compile(
    r"(?:(?P<scheme>tcp|tls)://)?(?P<host>[\w.-]+|\[[\da-f:]+\])(?::(?P<port>\d{1,5}))?/?"
)
_DEFAULT_PORT = 8786
# Each thread only waits for one batch, so they need no core of their own.
_LOCAL_THREADS = 8
_LOCAL_SETTINGS = {
    # Dask always opens HTTP ports. These serve nothing.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.allowed-failures": 1,
}


def scheduler_for(session: Session) -> AbstractAsyncContextManager[Client]:
    """Checks the settings now, and connects when entered."""
    options = session.options
    if options.workers:
        return _local(options.workers)
    security = _security(options)
    address = _address(str(options.cluster), security)
    if session.credentials and not (address.startswith("tls:") or _is_loopback(address)):
        raise UsageError(
            f"The site's credentials would go to {address} unencrypted. Use a tls:// scheduler, "
            "with --cluster-ca, --cluster-cert and --cluster-key."
        )
    return _connected(address, security)


def new_client(address: str, security: Security) -> Client:
    return Client(
        address,
        security=security,
        timeout=_CONNECT_TIMEOUT,
        name="vidmap",
        asynchronous=True,
        set_as_default=False,
        direct_to_workers=False,
        # Each worker's link keeps two connections busy.
        connection_limit=4096,
    )


@asynccontextmanager
async def _local(workers: int) -> AsyncIterator[Client]:
    with dask.config.set(_LOCAL_SETTINGS), _children_deaf_to_ctrl_c():
        cluster = LocalCluster(
            n_workers=workers,
            threads_per_worker=_LOCAL_THREADS,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            # Whoever can connect can run code, and this machine may have other users.
            security=True,
            memory_limit=None,
            silence_logs=logging.CRITICAL,
            asynchronous=True,
        )
        try:
            await cluster
        except (RuntimeError, OSError) as error:
            raise RunError(f"Cannot start {workers} workers ({error}). Try fewer.") from error
        async with cluster, _connected(cluster.scheduler_address, cluster.security) as client:
            yield client


@contextmanager
def _children_deaf_to_ctrl_c() -> Iterator[None]:
    """A terminal signals the workers too, but the coordinator must be the one to stop them."""
    if os.name != "posix":
        yield
        return
    # Starting this helper lifts the block.
    resource_tracker.ensure_running()
    # Processes inherit this thread's mask. The main thread still gets the signal.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@asynccontextmanager
async def _connected(address: str, security: Security) -> AsyncIterator[Client]:
    client = new_client(address, security)
    try:
        try:
            async with asyncio.timeout(_CONNECT_TIMEOUT):
                await client
        except Exception as error:
            raise RunError(
                f"Cannot connect to a Dask scheduler at {address}. Check the address, that the "
                "scheduler runs, and that both sides have the same TLS authority or none."
            ) from error
        yield client
    finally:
        await client.close()


def _security(options: Options) -> Security:
    """What the options leave open comes from Dask's own configuration."""
    files = {
        "tls_ca_file": options.cluster_ca,
        "tls_client_cert": options.cluster_cert,
        "tls_client_key": options.cluster_key,
    }
    security = Security(**{name: file for name, file in files.items() if file})
    try:
        security.get_connection_args("client")
    except OSError as error:
        raise UsageError(
            f"Cannot load the cluster's TLS files: {error.strerror}. --cluster-ca, --cluster-cert "
            "and --cluster-key must name PEM files, and the key must be the certificate's."
        ) from error
    return security


def _address(given: str, security: Security) -> str:
    if not (parts := _ADDRESS.fullmatch(given.strip().lower())):
        raise UsageError(f"{given!r} is not a scheduler's address such as tls://10.0.0.5:8786.")
    has_tls = bool(security.tls_ca_file and security.tls_client_cert)
    scheme = parts["scheme"] or ("tls" if has_tls or security.require_encryption else "tcp")
    place = f"{parts['host']}:{parts['port'] or _DEFAULT_PORT}"
    if scheme == "tls" and not has_tls:
        raise UsageError("A tls:// scheduler needs --cluster-ca, --cluster-cert and --cluster-key.")
    if scheme == "tcp" and security.require_encryption:
        raise UsageError(f"The settings call for TLS, so write the address as tls://{place}.")
    return f"{scheme}://{place}"


def _is_loopback(address: str) -> bool:
    host: str = get_address_host(address)
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
