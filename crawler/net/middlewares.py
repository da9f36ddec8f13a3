"""Downloader middlewares. Every request passes them, whoever made it."""

from typing import Self, cast

from isal import isal_zlib
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached

from crawler.net.dns import PinnedResolver, addresses_of, is_metadata, is_private
from crawler.net.messages import CUT_SHORT, MAX_PAGE_BYTES, OTHER_HOST, FetchRequest
from crawler.net.session import Session
from pipelines.model.fault import Fault
from pipelines.urls import host_of

# Reading this much costs less than opening a new connection.
_SMALL_BODY = 16 * 1024


class Refused(IgnoreRequest):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.value)
        self.fault = fault


class SessionMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def session(self) -> Session:
        return cast(Session, self._crawler.spider.session)  # type: ignore[union-attr]


class AccessMiddleware(SessionMiddleware):
    """Enforces `--no-external` and the private-address guard, and adds the credentials."""

    def __init__(self, crawler: Crawler) -> None:
        from twisted.internet import reactor

        super().__init__(crawler)
        reactor.installNameResolver(PinnedResolver())

    async def process_request(self, request: Request) -> None:
        session = self.session
        if not session.may_request(request.url):
            raise Refused(OTHER_HOST)
        if host_of(request.url) not in session.named_hosts:
            forbidden = is_metadata if session.private else is_private
            # A name that does not resolve here is left to the proxy, if there is one.
            if any(map(forbidden, await addresses_of(urlparse_cached(request).hostname or ""))):
                raise Refused(Fault("private-address", "a private address"))
        if credentials := session.credentials_for(request.url):
            # A rendered page's own cookies go along with the user's.
            cookies = request.headers.get("Cookie")
            request.headers.update(credentials)
            if cookies and "Cookie" in credentials:
                request.headers["Cookie"] = credentials["Cookie"].encode() + b"; " + cookies


class BodyMiddleware(SessionMiddleware):
    """Stops reading what is not wanted, and unzips in the event loop rather than in a thread."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._drop_other_files, signals.headers_received)
        crawler.signals.connect(self._stop_at_limit, signals.bytes_received)

    def _drop_other_files(self, headers: Headers, body_length: object, request: Request) -> None:
        wanted: FetchRequest = request.meta["ask"]
        small = isinstance(body_length, int) and body_length <= _SMALL_BODY
        content_type = (headers.get(b"Content-Type") or b"").decode("latin-1")
        if not small and not wanted.wants(content_type):
            raise StopDownload(fail=False)

    def _stop_at_limit(self, data: bytes, request: Request) -> None:
        wanted: FetchRequest = request.meta["ask"]
        if wanted.head_only:
            request.meta["received"] = received = request.meta.get("received", 0) + len(data)
            if received > wanted.limit:
                raise StopDownload(fail=False)

    def process_response(self, request: Request, response: Response) -> Response:
        wanted: FetchRequest = request.meta["ask"]
        # Scrapy's own middleware takes the other codings, within this limit.
        request.meta["download_maxsize"] = max(wanted.limit, MAX_PAGE_BYTES)
        if not response.body:
            response.headers.pop(b"Content-Encoding", None)
        if response.headers.get(b"Content-Encoding") != b"gzip":
            return response
        body = response.body
        if not wanted.keep_gzip:
            unzipper = isal_zlib.decompressobj(31)
            try:
                body = unzipper.decompress(body, wanted.limit + 1)
            except isal_zlib.error:  # type: ignore[misc]
                return response
            if unzipper.unused_data:
                return response
            if not (unzipper.eof or wanted.head_only):
                raise Refused(wanted.too_large if len(body) > wanted.limit else CUT_SHORT)
        del response.headers[b"Content-Encoding"]
        return Response(response.url, response.status, response.headers, body)
