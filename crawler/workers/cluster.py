"""The workers of a Dask cluster, for `--cluster`."""

import asyncio
import logging
import pkgutil
import re
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from typing import Any, TypeVar

from distributed import Client, KilledWorker, Security
from distributed.comm import get_address_host

from crawler import __version__
from crawler.config.options import Options
from crawler.net.session import Session
from crawler.workers.pool import WorkerLost
from pipelines.errors import RunError, UsageError

T = TypeVar("T")

logger = logging.getLogger(__name__)

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_WORKERS = 20
_ADDRESS = re.compile(
    r"(?:(?P<scheme>tcp|tls)://)?(?P<host>[\w.-]+|\[[\da-f:]+\])(?::(?P<port>\d{1,5}))?/?"
)
_DEFAULT_PORT = 8786
_INSTALL = f"Install vidmap[cluster]=={__version__} there."


class Cluster:
    def __init__(self, session: Session) -> None:
        """Checks the settings. `start` connects."""
        self._security = _security(session.options)
        self._address = _address(str(session.options.cluster), self._security)
        is_safe = self._address.startswith("tls:") or _is_loopback(self._address)
        if session.credentials and not is_safe:
            raise UsageError(
                f"Pages that need credentials would go to {self._address} unencrypted. Use a "
                "tls:// scheduler, with --cluster-ca, --cluster-cert and --cluster-key."
            )
        self.size = 0
        self._client: Any = None
        self._workers: list[str] = []

    async def start(self) -> None:
        await self.close()
        await self._connect()
        try:
            await self._client.wait_for_workers(1, timeout=_SECONDS_FOR_WORKERS)
            await self._client.run_on_scheduler(pkgutil.resolve_name, "crawler:__version__")
            self._workers = await self._workers_of_this_version()
        except TimeoutError:
            raise RunError(
                f"The cluster has had no workers for {_SECONDS_FOR_WORKERS} seconds. "
                "Start some with `dask worker`; the same command then resumes."
            ) from None
        except (ImportError, AttributeError):
            raise RunError(f"The scheduler needs vidmap too. {_INSTALL}") from None
        except OSError as error:
            raise RunError("Lost the Dask scheduler. The same command resumes.") from error
        self.size = len(self._workers)

    async def call(self, function: Callable[..., T], *arguments: Any) -> T:
        if self._client.status != "running":
            raise WorkerLost
        try:
            # Inside a partial, the pages are hidden from Dask's search for nested tasks.
            call = partial(function, *arguments)
            result: T = await self._client.submit(call, pure=False, workers=self._workers)
        except (KilledWorker, CancelledError, OSError) as error:
            raise WorkerLost from error
        return result

    async def close(self) -> None:
        if self._client:
            with suppress(OSError):
                await self._client.close()

    async def _connect(self) -> None:
        self._client = Client(
            self._address,
            security=self._security,
            timeout=_SECONDS_TO_CONNECT,
            name="vidmap",
            asynchronous=True,
            set_as_default=False,
            direct_to_workers=False,
        )
        try:
            async with asyncio.timeout(_SECONDS_TO_CONNECT):
                await self._client
        except Exception as error:
            raise RunError(
                f"Cannot connect to a Dask scheduler at {self._address}. Check the address, that "
                "the scheduler runs, and that both sides have the same TLS authority or none."
            ) from error

    async def _workers_of_this_version(self) -> list[str]:
        versions = await self._client.run(
            pkgutil.resolve_name, "crawler:__version__", on_error="return"
        )
        refusals = [
            f"Refused the worker at {worker}. It has "
            + (f"vidmap version {version}" if isinstance(version, str) else "no vidmap")
            + f". {_INSTALL}"
            for worker, version in versions.items()
            if version != __version__
        ]
        if refusals and len(refusals) == len(versions):
            raise RunError(refusals[0])
        for refusal in refusals:
            logger.warning("%s", refusal)
        return [worker for worker, version in versions.items() if version == __version__]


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
