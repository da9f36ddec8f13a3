"""Read untrusted files as streams: unzip within a size limit, and parse without entities."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import IO, Any, Literal

from lxml import etree

Element = etree._Element

# Four times what the sitemap protocol allows, because real sites do overshoot.
MAX_UNZIPPED_BYTES = 200 * 2**20
# A tree takes many times the memory of its text, so one element has a tighter limit.
MAX_ELEMENT_BYTES = 10 * 2**20
GZIP_MAGIC = b"\x1f\x8b"
CHUNK_BYTES = 2**16


class SitemapError(Exception):
    """A file is truncated, malformed or too large."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(f"{cause} (line {line})" if line else cause)
        self.cause = cause
        self.line = line


class NotASitemap(SitemapError):
    """A file is something else altogether, such as an HTML page."""


class TooLarge(SitemapError):
    """A file, or one element of it, is past the reading limit."""


class BadGzip(SitemapError):
    """A file's compression is damaged or cut short."""


class BadNamespace(SitemapError):
    """A file was read to its end, and its only fault is a prefix or a namespace."""


class _ChunkStream(io.RawIOBase):
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


def stream_of(chunks: Iterable[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_ChunkStream(chunks), CHUNK_BYTES)


def chunks_of(stream: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    # `read` would lose the bytes that came just before an error; `read1` hands them over.
    return iter(partial(getattr(stream, "read1", stream.read), CHUNK_BYTES), b"")


def open_unzipped(stream: IO[bytes], limit: int | None = MAX_UNZIPPED_BYTES) -> io.BufferedReader:
    """Open a file that is plain, gzipped, or gzipped again by its server.

    Reading, and this call too, can raise `TooLarge` or `BadGzip`.
    """
    content = stream_of(chunks_of(stream))
    for _ in range(2):
        if content.peek().startswith(GZIP_MAGIC):
            content = stream_of(_capped(_unzipped(content), limit))
    return stream_of(_with_long_start(_capped(chunks_of(content), limit)))


def _with_long_start(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Join the first chunks, so that one `peek` shows what kind of file this is."""
    start = b""
    try:
        while len(start) < CHUNK_BYTES and (chunk := next(chunks, b"")):
            start += chunk
    except SitemapError:
        yield start
        raise
    yield start
    yield from chunks


def _unzipped(stream: IO[bytes]) -> Iterator[bytes]:
    try:
        yield from chunks_of(gzip.GzipFile(fileobj=stream))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise BadGzip(f"the gzip data is damaged or cut short: {error}") from error


def _capped(chunks: Iterable[bytes], limit: int | None) -> Iterator[bytes]:
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if limit is not None and size > limit:
            raise TooLarge(f"the file holds more than {limit:,} bytes")
        yield chunk


def iterparse(
    stream: IO[bytes],
    events: Sequence[Literal["start", "end"]] = ("end",),
    tag: str | Sequence[str] | None = None,
    *,
    encoding: str | None = None,
    max_gap: int | None = MAX_ELEMENT_BYTES,
) -> Iterator[tuple[str, Element]]:
    """Yield lxml's events up to the first fault, then raise `SitemapError`. Comments are dropped.

    Call `release` on each element that is done with. `max_gap` limits the bytes between events.
    """
    parser: Any = etree.XMLPullParser(
        events,
        tag=tag,
        encoding=encoding,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    gap = 0
    for chunk in chunks_of(stream):
        fault = _fault_of(parser, partial(parser.feed, chunk))
        ready = list(parser.read_events())
        yield from ready
        if fault:
            raise fault
        gap = 0 if ready else gap + len(chunk)
        if max_gap is not None and gap > max_gap:
            raise TooLarge(f"one element holds more than {max_gap:,} bytes")
    # Closing a truncated file would end its open elements as though they were whole.
    if fault := _fault_of(parser, parser.close):
        raise fault
    yield from parser.read_events()


def _fault_of(parser: Any, step: Callable[[], object]) -> SitemapError | None:
    raised = None
    try:
        step()
    except etree.XMLSyntaxError as error:
        raised = error
    # The log comes first: with entities off, lxml does not raise for an undefined one.
    for fatal in parser.feed_error_log.filter_from_fatals():
        return SitemapError(f"malformed XML: {fatal.message.strip()}", fatal.line)
    if raised is None:
        return None
    cause = raised.msg.rpartition(", line ")[0] or raised.msg
    in_namespaces = any(fault.domain_name == "NAMESPACE" for fault in parser.feed_error_log)
    kind = BadNamespace if in_namespaces else SitemapError
    return kind(f"malformed XML: {cause}", raised.lineno)


def release(element: Element) -> None:
    """Free a finished element and whatever came before it in its parent."""
    element.clear()
    if (parent := element.getparent()) is not None:
        while element.getprevious() is not None:
            del parent[0]
