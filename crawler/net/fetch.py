"""One request through Scrapy's downloader: no pace, retry or redirect."""

import logging
import re

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.net.folder import Folder, content_type_of
from crawler.net.messages import (
    BAD_CERTIFICATE,
    CUT_SHORT,
    ENDLESS,
    TIMEOUT,
    FetchRequest,
    FetchResult,
)
from crawler.net.middlewares import Refused
from crawler.net.session import Session
from pipelines.model.checks import Reply
from pipelines.model.fault import Fault

logger = logging.getLogger(__name__)

_CAUSES: dict[type[Exception], str] = {
    exceptions.CannotResolveHostError: "an unknown host name",
    exceptions.DownloadConnectionRefusedError: "a refused connection",
    exceptions.DownloadTimeoutError: TIMEOUT.value,
    exceptions.ResponseDataLossError: CUT_SHORT.value,
    exceptions.DecompressionError: "damaged compression",
}


class Fetcher:
    def __init__(self, crawler: Crawler, session: Session) -> None:
        self._engine = crawler.engine
        self._session = session
        self._folder = session.folder and Folder(session.folder, session.scope.site)
        self._headers = {
            "User-Agent": session.user_agent,
            "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "Accept-Encoding": "gzip",
        }

    async def fetch(self, wanted: FetchRequest) -> FetchResult:
        if self._folder and self._session.is_on_disk(wanted.url):
            return _read_from_disk(self._folder, wanted)
        meta = {
            "ask": wanted,
            "download_timeout": wanted.timeout or self._session.options.timeout,
            "download_maxsize": 0 if wanted.head_only else wanted.limit,
            "verbatim_url": True,
        }
        try:
            request = Request(
                wanted.url,
                None,
                wanted.method,
                self._headers | wanted.headers,
                wanted.body,
                meta=meta,
            )
        except ValueError:
            return FetchResult.failure(wanted.url, Fault("page-unreachable", "an invalid URL"))
        try:
            response = await self._engine.download_async(request)
        except Exception as error:
            logger.debug("%s %s", type(error).__name__, wanted.url)
            return _failure(wanted, error, began="download_latency" in request.meta)
        logger.debug("%s %s", response.status, wanted.url)
        return FetchResult.of(_reply(wanted, response), request.meta.get("download_latency", 0))


def _reply(wanted: FetchRequest, response: Response) -> Reply:
    # Lines of a repeated header stay apart, because their values may hold commas.
    headers = {
        name.decode("latin-1").lower(): b"\n".join(values).decode("utf-8", "replace")
        for name, values in response.headers.items()
    }
    if length := headers.get("content-length"):
        headers["content-length"] = length.partition("\n")[0]
    body = response.body[: wanted.limit] if wanted.head_only else response.body
    return Reply(wanted.url, response.status, headers, body)


def _failure(wanted: FetchRequest, error: Exception, began: bool) -> FetchResult:
    """The causes never quote the error: it may name a staging host or a proxy."""
    if isinstance(error, Refused):
        return FetchResult.failure(wanted.url, error.fault)
    if isinstance(error, exceptions.DownloadCancelledError | exceptions.IgnoreRequest):
        return FetchResult.failure(wanted.url, wanted.too_large)
    if isinstance(error, exceptions.DownloadTimeoutError) and began:
        return FetchResult.failure(wanted.url, ENDLESS)
    if re.search(r"certificate|VerificationError", repr(error), re.IGNORECASE):
        return FetchResult.failure(wanted.url, BAD_CERTIFICATE)
    cause = _CAUSES.get(type(error), "a failed connection")
    return FetchResult.failure(wanted.url, Fault("page-unreachable", cause), transient=True)


def _read_from_disk(folder: Folder, wanted: FetchRequest) -> FetchResult:
    if not (file := folder.file_for(wanted.url)):
        return FetchResult(Reply(wanted.url, 404, {}, b""))
    # The end of a range is always at the limit.
    ranged = re.match(r"bytes=([0-9]+)-", wanted.headers.get("Range", ""))
    start = int(ranged[1]) if ranged else 0
    try:
        size = file.stat().st_size
        if size > wanted.limit and not wanted.head_only:
            return FetchResult.failure(wanted.url, wanted.too_large)
        with file.open("rb") as stream:
            stream.seek(start)
            body = stream.read(min(size, wanted.limit))
    except OSError as error:
        return FetchResult.failure(
            wanted.url, Fault("page-unreachable", str(error.strerror).lower())
        )
    headers = {"content-type": content_type_of(file), "content-length": str(size)}
    if not (ranged and body):
        return FetchResult(Reply(wanted.url, 200, headers, body))
    headers["content-length"] = str(len(body))
    headers["content-range"] = f"bytes {start}-{start + len(body) - 1}/{size}"
    return FetchResult(Reply(wanted.url, 206, headers, body))
