"""Send one request through Scrapy's downloader, without throttling, retries or redirects."""

import gzip
import io
import logging
import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from scrapy import Request, exceptions
from scrapy.core.downloader.handlers.http11 import TunnelError
from scrapy.crawler import Crawler
from w3lib.http import basic_auth_header

from crawler.config.secrets import UrlSecret
from crawler.net.build_folder import BuildFolder, content_type_of
from crawler.net.messages import ENDLESS, FetchRequest, FetchResult, decoded_headers, unreachable
from crawler.net.middlewares import FETCH_REQUEST, Refused
from crawler.net.session import Session
from exporters.xmlio.xml_reading import GZIP_MAGIC, SitemapError, open_unzipped
from pipelines.model.answers import TRANSIENT
from pipelines.model.fault import Cause, Fault
from pipelines.urls import absolute

logger = logging.getLogger(__name__)

_REDIRECTS = frozenset({301, 302, 303, 307, 308})
# The packages whose errors mean that a download failed.
_DOWNLOADERS = ("scrapy", "twisted", "OpenSSL")
_CAUSES: dict[type[Exception], Cause] = {
    exceptions.CannotResolveHostError: Cause.UNKNOWN_HOST,
    exceptions.DownloadConnectionRefusedError: Cause.CONNECTION_REFUSED,
    exceptions.DownloadTimeoutError: Cause.TIMEOUT,
    exceptions.ResponseDataLossError: Cause.CUT_SHORT,
    exceptions.DecompressionError: Cause.BAD_COMPRESSION,
}

# Sends a request to the given URL, and reports the result under the request's own.
Download = Callable[[FetchRequest, str], Awaitable[FetchResult]]


class Fetcher:
    def __init__(self, crawler: Crawler, session: Session) -> None:
        self._engine = crawler.engine
        self._session = session
        self._folder = session.folder and BuildFolder(session.folder, session.scope.site)
        self._logged_errors: set[type[Exception]] = set()
        self._headers = {
            "User-Agent": session.user_agent,
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip",
        }

    async def fetch(self, request: FetchRequest) -> FetchResult:
        url = request.url
        if self._folder and self._session.is_on_disk(url) and not request.from_web:
            return _read_from_disk(self._folder, request)
        if secrets := self._session.options.url_secrets:
            result = await fetch_with_secrets(request, secrets, self._download)
        else:
            result = await self._download(request, url)
        # This comes last, when the headers hold no secret any more.
        if result.status in _REDIRECTS and "location" in result.headers:
            result.location = absolute(result.headers["location"], url)
        return result

    async def _download(self, request: FetchRequest, sent_url: str) -> FetchResult:
        url = request.url
        meta = {
            FETCH_REQUEST: request,
            "download_timeout": request.timeout or self._session.options.timeout,
            "download_maxsize": 0 if request.head_only else request.limit,
            "verbatim_url": True,
        }
        headers = self._headers | request.headers
        try:
            sent = Request(sent_url, None, request.method, headers, request.body, meta=meta)
        except ValueError:
            return FetchResult.failure(url, unreachable(Cause.INVALID_URL))
        try:
            response = await self._engine.download_async(sent)
        except exceptions.CloseSpider:
            raise
        except Exception as error:
            self._log_failure(error, url)
            began = "download_latency" in sent.meta
            return FetchResult.failure(url, _fault_of(error, request, began))
        logger.debug("%s %s", response.status, url)
        return FetchResult(
            url,
            # 203 is a 200 that has passed through a proxy.
            200 if response.status == 203 else response.status,
            decoded_headers(response.headers),
            response.body[: request.limit] if request.head_only else response.body,
            seconds=sent.meta.get("download_latency", 0),
        )

    def _log_failure(self, error: Exception, url: str) -> None:
        """Show each kind of error that is not the network's once. It is probably a middleware's."""
        kind = type(error)
        logger.debug("%s %s", kind.__name__, url)
        package = kind.__module__.partition(".")[0]
        is_usual = isinstance(error, OSError | exceptions.IgnoreRequest) or package in _DOWNLOADERS
        if not is_usual and kind not in self._logged_errors:
            self._logged_errors.add(kind)
            logger.error("Requesting %s raised an unexpected error.", url, exc_info=error)


def _fault_of(error: Exception, request: FetchRequest, began: bool) -> Fault:
    """`began` tells whether the response's headers had arrived."""
    match error:
        case Refused():
            return error.fault
        case exceptions.DownloadCancelledError():
            return request.too_large
        case exceptions.IgnoreRequest():
            # Scrapy's decompression raises this from an error of its own when it passes the limit.
            return request.too_large if began and error.__cause__ else unreachable(Cause.SKIPPED)
        case exceptions.DownloadTimeoutError() if began:
            return ENDLESS
        case TunnelError():
            return _proxy_fault(error)
    return unreachable(_CAUSES.get(type(error), Cause.CONNECTION_FAILED))


def _proxy_fault(error: TunnelError) -> Fault:
    """Pass on the proxy's answer, but not its address."""
    answer = re.search(r"'status': (\d+), 'reason': b.(.{0,100}?).\}", str(error))
    if not answer:
        return unreachable(Cause.CONNECTION_FAILED)
    cause = Cause.CONNECTION_FAILED if int(answer[1]) in TRANSIENT else Cause.PROXY_REFUSED
    said = f"{answer[1]} {answer[2]}".strip()
    return Fault("page-unreachable", f"a proxy that answers {said}", cause=cause)


def _read_from_disk(folder: BuildFolder, request: FetchRequest) -> FetchResult:
    url = request.url
    if not (file := folder.file_for(url)):
        return FetchResult(url, 404)
    # The end of a range is always at the limit.
    ranged = re.match(r"bytes=([0-9]+)-", request.headers.get("Range", ""))
    start = int(ranged[1]) if ranged else 0
    try:
        size = file.stat().st_size
        if size > request.limit and not request.head_only:
            return FetchResult.failure(url, request.too_large)
        with file.open("rb") as stream:
            stream.seek(start)
            body = stream.read(min(size, request.limit))
    except OSError as error:
        return FetchResult.failure(url, Fault("page-unreachable", str(error.strerror).lower()))
    headers = {"content-type": content_type_of(file), "content-length": str(size)}
    if not (ranged and body):
        return FetchResult(url, 200, headers, body)
    headers["content-length"] = str(len(body))
    headers["content-range"] = f"bytes {start}-{start + len(body) - 1}/{size}"
    return FetchResult(url, 206, headers, body)


async def fetch_with_secrets(
    request: FetchRequest, secrets: Iterable[UrlSecret], download: Download
) -> FetchResult:
    url, is_sitemap = request.url, request.keep_gzip
    # The secret that came with this very URL goes first, and so wins over another of its name.
    ranked = sorted(secrets, key=lambda secret: secret.url != request.url)
    sent = [secret for secret in ranked if secret.applies_to(url, is_sitemap)]
    for secret in sent:
        url = secret.added_to(url)
    if auth := next((secret.auth for secret in sent if secret.auth), None):
        user, _, password = auth.partition(":")
        header = {"Authorization": basic_auth_header(user, password, "utf-8").decode()}
        request = replace(request, headers=request.headers | header)
    response = await download(request, url)
    for secret in sent:
        response.headers = {
            name: secret.removed_from(value.encode()).decode()
            for name, value in response.headers.items()
        }
        if not request.head_only:
            response.body = _without(secret, response.body)
    return response


def _without(secret: UrlSecret, body: bytes) -> bytes:
    if not body.startswith(GZIP_MAGIC):
        return secret.removed_from(body)
    with suppress(SitemapError):
        return gzip.compress(secret.removed_from(open_unzipped(io.BytesIO(body)).read()), 1)
    return body
