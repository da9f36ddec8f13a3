"""Scrapy's HTTP handler, changed to accept what a browser accepts and to use the run's resolver.

Scrapy and Twisted have no hooks for this, so private classes are extended here. Only this
handler's own connections are affected.
"""

# mypy: disable-error-code="no-untyped-call"

import asyncio
import re
from typing import Any

from OpenSSL import SSL
from OpenSSL._util import lib as openssl
from scrapy.core.downloader.handlers import http11
from scrapy.crawler import Crawler
from service_identity import VerificationError
from twisted.internet.address import IPv4Address, IPv6Address
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure
from twisted.web.http import _ChunkedTransferDecoder

from crawler.net.dns import Address, Resolver
from crawler.net.messages import unreachable
from crawler.net.middlewares import Refused, session_of
from crawler.net.trust import SystemTrustPolicy
from pipelines.model.fault import Cause

# For all of a response's headers together, as in Chromium.
MAX_HEADER_BYTES = 256 * 1024

_STATUS_LINE = re.compile(rb"\s*HTTP/[\d.]+\s+(\d{3})", re.IGNORECASE)
_HEADER_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_LENGTH = re.compile(rb"\d+(?:\s*,\s*\d+)*")
_CHUNK_SIZE_LINE = re.compile(rb"([0-9A-Fa-f]+)[ \t]*(?:;[^\n]*)?\r?\n")
_CODES = SSL.X509VerificationCodes
_CERTIFICATE_CAUSES = {
    _CODES.ERR_CERT_HAS_EXPIRED: Cause.CERTIFICATE_EXPIRED,
    _CODES.ERR_CERT_NOT_YET_VALID: Cause.CERTIFICATE_EXPIRED,
    _CODES.ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY: Cause.CERTIFICATE_CHAIN,
    _CODES.ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE: Cause.CERTIFICATE_CHAIN,
}


class HttpHandler(http11.HTTP11DownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"):
            self._contextFactory = SystemTrustPolicy(self._contextFactory)
        self._pool.__class__ = _Pool
        self._pool.crawler = crawler  # type: ignore[attr-defined]


class _ChunkDecoder(_ChunkedTransferDecoder):
    """Accepts a size that is padded with spaces, and lines that end without a carriage return."""

    def _dataReceived_CHUNK_LENGTH(self) -> bool:
        if line := _CHUNK_SIZE_LINE.match(self._buffer):
            self._replace_start(line.end(), line[1] + b"\r\n")
        return super()._dataReceived_CHUNK_LENGTH()

    def _dataReceived_CRLF(self) -> bool:
        if self._buffer.startswith(b"\n"):
            self._replace_start(1, b"\r\n")
        return super()._dataReceived_CRLF()

    def _dataReceived_TRAILER(self) -> bool:
        if self._buffer.startswith(b"\n"):
            self._replace_start(1, b"\r\n")
        return super()._dataReceived_TRAILER()

    def _replace_start(self, length: int, text: bytes) -> None:
        self._buffer[:length] = text
        self._start = 0


class _Parser(http11._LenientHTTPClientParser):
    _transferDecoders = {b"chunked": _ChunkDecoder}
    MAX_LENGTH = MAX_HEADER_BYTES
    _header_bytes = 0

    def lineReceived(self, line: bytes) -> None:
        self._header_bytes += len(line) + 1
        if self._header_bytes > MAX_HEADER_BYTES:
            raise ValueError("The headers are too long.")
        if self.state == "STATUS":
            if not line.strip():
                return
            if status := _STATUS_LINE.match(line):
                line = b"HTTP/1.1 " + status[1]
        elif self._partialHeader is None:
            # An indented line continues the header before it, and here there is none.
            line = line.lstrip()
        super().lineReceived(line)

    def headerReceived(self, name: bytes, value: bytes) -> None:
        """Skip the headers that a browser skips, for which Twisted fails the whole response."""
        name = name.strip().lower()
        if name == b"transfer-encoding":
            is_usable, value = b"chunked" in value.lower(), b"chunked"
        elif name == b"content-length":
            is_usable = bool(_LENGTH.fullmatch(value))
        else:
            is_usable = bool(_HEADER_NAME.fullmatch(name))
        if is_usable:
            super().headerReceived(name, value)


class _Connection(http11._TrackedHTTP11ClientProtocol):
    def request(self, request: Any) -> Deferred[Any]:
        response = super().request(request)
        self._parser.__class__ = _Parser
        transport: Any = self.transport
        connection: object = transport.getHandle()
        return response.addErrback(_name_certificate_fault, connection)


def _name_certificate_fault(failure: Failure, connection: object) -> Failure:
    if not isinstance(connection, SSL.Connection):
        return failure
    if any(each.check(VerificationError) for each in getattr(failure.value, "reasons", ())):
        raise Refused(unreachable(Cause.CERTIFICATE_NAME))
    if code := openssl.SSL_get_verify_result(connection._ssl):
        raise Refused(unreachable(_CERTIFICATE_CAUSES.get(code, Cause.CERTIFICATE_UNTRUSTED)))
    return failure


class _ConnectionFactory(http11._BoundedHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> http11._TrackedHTTP11ClientProtocol:
        connection = super().buildProtocol(addr)
        connection.__class__ = _Connection
        return connection


class _Pool(http11._BoundedHTTPConnectionPool):
    _factory = _ConnectionFactory
    crawler: Crawler

    def _newConnection(self, key: Any, endpoint: Any) -> Deferred[Any]:
        # TLS and tunnels wrap the endpoint that opens the socket.
        innermost = endpoint
        while hasattr(innermost, "_wrappedEndpoint"):
            innermost = innermost._wrappedEndpoint
        resolver = _TwistedResolver(session_of(self.crawler).resolver)
        # Older versions of Twisted read the first of these, and newer ones call the second.
        innermost._nameResolver = resolver
        innermost._getNameResolverAndMaybeWarn = lambda reactor: resolver
        return super()._newConnection(key, endpoint)


class _TwistedResolver:
    """Adapts a `Resolver` to Twisted's `IHostnameResolver`."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    def resolveHostName(self, receiver: Any, hostName: str, portNumber: int = 0) -> Any:
        def deliver(lookup: asyncio.Task[list[Address]]) -> None:
            for address in lookup.result():
                kind = IPv4Address if address.version == 4 else IPv6Address
                receiver.addressResolved(kind("TCP", str(address), portNumber))
            receiver.resolutionComplete()

        receiver.resolutionBegan(self)
        self._resolver.lookup(hostName).add_done_callback(deliver)
        return self

    def cancel(self) -> None:
        """Leave the lookup running, since other requests share it."""
