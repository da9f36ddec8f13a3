"""Downloader middlewares. Every request passes them, including those of the user's components."""

from functools import cache
from typing import Self, cast
from urllib.request import getproxies, proxy_bypass

from isal import isal_zlib
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured, StopDownload
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes
from scrapy.utils.httpobj import urlparse_cached

from crawler.net.dns import is_metadata, is_private
from crawler.net.messages import (
    MAX_PAGE_BYTES,
    OTHER_HOST,
    PRIVATE_ADDRESS,
    FetchRequest,
    content_type_in,
    unreachable,
)
from crawler.net.session import Session
from pipelines.model.fault import Cause, Fault
from pipelines.urls import absolute, host_of

# The key in `Request.meta` under which vidmap's own requests carry their `FetchRequest`.
FETCH_REQUEST = "fetch_request"
# Reading this much costs less than opening a new connection.
_SMALL_BODY = 16 * 1024


class Refused(IgnoreRequest):
    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.value)
        self.fault = fault


def session_of(crawler: Crawler) -> Session:
    return cast(Session, crawler.spider.session)  # type: ignore[union-attr]


class NoProxyMiddleware:
    """Applies `no_proxy` once for each host. Scrapy would scan the environment for each request."""

    def __init__(self) -> None:
        if not getproxies():
            raise NotConfigured
        self._is_direct = cache(proxy_bypass)

    def process_request(self, request: Request) -> None:
        url = urlparse_cached(request)
        if self._is_direct(f"{url.hostname}:{url.port or (443 if url.scheme == 'https' else 80)}"):
            request.meta.setdefault("proxy", None)


class AccessMiddleware:
    """Enforces `--no-external` and the private-address guard, and adds the credentials.

    It must come after Scrapy's proxy middleware.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._left_to_proxy: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        session = session_of(self._crawler)
        if not (url := absolute(request.url)):
            raise Refused(unreachable(Cause.INVALID_URL))
        if not session.may_request(url):
            raise Refused(OTHER_HOST)
        if host_of(url) not in session.named_hosts:
            await self._guard(request, session)
        if credentials := session.credentials_for(url):
            # A rendered page's own cookies go along with the user's.
            cookies = request.headers.get("Cookie")
            request.headers.update(credentials)
            if cookies and "Cookie" in credentials:
                request.headers["Cookie"] = credentials["Cookie"].encode() + b"; " + cookies

    async def _guard(self, request: Request, session: Session) -> None:
        name, is_proxied = urlparse_cached(request).hostname or "", request.meta.get("proxy")
        if is_proxied and name in self._left_to_proxy:
            return
        if addresses := await session.resolver.addresses_of(name):
            if any(map(is_metadata if session.private else is_private, addresses)):
                raise Refused(PRIVATE_ADDRESS)
        elif is_proxied:
            self._left_to_proxy.add(name)
        else:
            # The connection would look the name up again, and might get an untested address.
            raise Refused(unreachable(Cause.UNKNOWN_HOST))


class BodyMiddleware:
    """Stops reading a body that is not needed, and unzips in the event loop, not in a thread."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        self = cls()
        crawler.signals.connect(self._drop_other_files, signals.headers_received)
        crawler.signals.connect(self._stop_at_limit, signals.bytes_received)
        return self

    def _drop_other_files(self, headers: Headers, body_length: object, request: Request) -> None:
        own: FetchRequest | None = request.meta.get(FETCH_REQUEST)
        if not own or (isinstance(body_length, int) and body_length <= _SMALL_BODY):
            return
        if not own.accepts(content_type_in(headers.getlist(b"Content-Type"))):
            raise StopDownload(fail=False)

    def _stop_at_limit(self, data: bytes, request: Request) -> None:
        own: FetchRequest | None = request.meta.get(FETCH_REQUEST)
        if own and own.head_only:
            request.meta["received"] = received = request.meta.get("received", 0) + len(data)
            if received > own.limit:
                raise StopDownload(fail=False)

    def process_response(self, request: Request, response: Response) -> Response:
        own: FetchRequest | None = request.meta.get(FETCH_REQUEST)
        if not own:
            return response
        # Scrapy's own middleware takes the other codings, within this limit.
        request.meta["download_maxsize"] = max(own.limit, MAX_PAGE_BYTES)
        headers, body = response.headers, response.body
        if not body:
            headers.pop(b"Content-Encoding", None)
        if headers.getlist(b"Content-Encoding") != [b"gzip"]:
            return response
        if not own.keep_gzip:
            unzipper = isal_zlib.decompressobj(31)
            try:
                body = unzipper.decompress(body, own.limit + 1)
            except isal_zlib.error:  # type: ignore[misc]
                return response
            if unzipper.unused_data:
                return response
            if not own.head_only and len(body) > own.limit:
                raise Refused(own.too_large)
            if not (own.head_only or unzipper.eof):
                raise Refused(unreachable(Cause.CUT_SHORT))
        del headers[b"Content-Encoding"]
        kind = Response if own.keep_gzip else responsetypes.from_headers(headers)
        # Passing the headers would copy them, one by one.
        unzipped = response.replace(cls=kind, body=body, headers=None)
        unzipped.headers = headers
        return unzipped
