"""One request through Scrapy's downloader: no pace, retry or redirect."""

import logging
import re

from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.net.folder import Folder, content_type_of
from crawler.net.messages import BAD_CERTIFICATE, CUT_SHORT, ENDLESS, TIMEOUT, Answer, Ask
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

    async def fetch(self, ask: Ask) -> Answer:
        if self._folder and self._session.is_on_disk(ask.url):
            return _read_from_disk(self._folder, ask)
        meta = {
            "ask": ask,
            "download_timeout": ask.timeout or self._session.options.timeout,
            "download_maxsize": 0 if ask.head_only else ask.limit,
            "verbatim_url": True,
        }
        try:
            request = Request(
                ask.url, None, ask.method, self._headers | ask.headers, ask.body, meta=meta
            )
        except ValueError:
            return Answer.failure(ask.url, Fault("page-unreachable", "an invalid URL"))
        try:
            response = await self._engine.download_async(request)
        except Exception as error:
            logger.debug("%s %s", type(error).__name__, ask.url)
            return _failure(ask, error, began="download_latency" in request.meta)
        logger.debug("%s %s", response.status, ask.url)
        return Answer.of(_reply(ask, response), request.meta.get("download_latency", 0))


def _reply(ask: Ask, response: Response) -> Reply:
    # Lines of a repeated header stay apart, because their values may hold commas.
    headers = {
        name.decode("latin-1").lower(): b"\n".join(values).decode("utf-8", "replace")
        for name, values in response.headers.items()
    }
    if length := headers.get("content-length"):
        headers["content-length"] = length.partition("\n")[0]
    body = response.body[: ask.limit] if ask.head_only else response.body
    return Reply(ask.url, response.status, headers, body)


def _failure(ask: Ask, error: Exception, began: bool) -> Answer:
    """The causes never quote the error: it may name a staging host or a proxy."""
    if isinstance(error, Refused):
        return Answer.failure(ask.url, error.fault)
    if isinstance(error, exceptions.DownloadCancelledError | exceptions.IgnoreRequest):
        return Answer.failure(ask.url, ask.too_large)
    if isinstance(error, exceptions.DownloadTimeoutError) and began:
        return Answer.failure(ask.url, ENDLESS)
    if re.search(r"certificate|VerificationError", repr(error), re.IGNORECASE):
        return Answer.failure(ask.url, BAD_CERTIFICATE)
    cause = _CAUSES.get(type(error), "a failed connection")
    return Answer.failure(ask.url, Fault("page-unreachable", cause), transient=True)


def _read_from_disk(folder: Folder, ask: Ask) -> Answer:
    if not (file := folder.file_for(ask.url)):
        return Answer(Reply(ask.url, 404, {}, b""))
    # The end of a range is always at the limit.
    ranged = re.match(r"bytes=([0-9]+)-", ask.headers.get("Range", ""))
    start = int(ranged[1]) if ranged else 0
    try:
        size = file.stat().st_size
        if size > ask.limit and not ask.head_only:
            return Answer.failure(ask.url, ask.too_large)
        with file.open("rb") as stream:
            stream.seek(start)
            body = stream.read(min(size, ask.limit))
    except OSError as error:
        return Answer.failure(ask.url, Fault("page-unreachable", str(error.strerror).lower()))
    headers = {"content-type": content_type_of(file), "content-length": str(size)}
    if not (ranged and body):
        return Answer(Reply(ask.url, 200, headers, body))
    headers["content-length"] = str(len(body))
    headers["content-range"] = f"bytes {start}-{start + len(body) - 1}/{size}"
    return Answer(Reply(ask.url, 206, headers, body))
