"""Read a video's duration from the header of an MP4, QuickTime, WebM or Matroska file."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from pipelines.model.video import MAX_DURATION, MAX_TITLE, Chapter
from pipelines.values.plain_text import tidy

_EBML_MAGIC = b"\x1a\x45\xdf\xa3"
_SEGMENT, _INFO, _TIME_SCALE, _DURATION = 0x18538067, 0x1549A966, 0x2AD7B1, 0x4489
# A fragmented MP4 keeps its index in the fragments, so its `moov` box is smaller than this.
_LARGE_MOOV = 32 * 1024
# Enough of a large `moov` box to hold the `mvhd` box at its start.
_MOOV_START = 256
# Some Matroska files begin with a few kilobytes of padding.
_MATROSKA_START = 16 * 1024


class Header(NamedTuple):
    """Holds the duration or, if the header lies further on, the offset from which to read."""

    seconds: int | None = None
    read_from: int | None = None
    chapters: tuple[Chapter, ...] = ()


def read_header(data: bytes) -> Header:
    """`data` begins at the start of the file, or at an earlier result's `read_from`."""
    try:
        if data.startswith(_EBML_MAGIC):
            return _read_matroska(data)
        return _read_mp4(data)
    except (struct.error, LookupError, ZeroDivisionError):
        return Header()


def whole_seconds(seconds: float | None) -> int | None:
    """Round a duration. One that a sitemap cannot hold is omitted."""
    return max(1, round(seconds)) if seconds and 0 < seconds <= MAX_DURATION else None


def matroska_size(start: bytes) -> int | None:
    """Give the size that a WebM or Matroska file states for itself."""
    spans = _element_spans(start) if start.startswith(_EBML_MAGIC) else ()
    return next((end for id_, _, end in spans if id_ == _SEGMENT), None)


def _boxes(data: bytes) -> Iterator[tuple[bytes, int, int]]:
    """Yield each MP4 box's type, and the offsets at which its content starts and ends."""
    offset = 0
    while offset + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, offset)
        start = offset + (16 if size == 1 else 8)
        offset += int.from_bytes(data[offset + 8 : start]) if size == 1 else size
        if offset < start or not kind.isalnum():
            return
        yield kind, start, offset


def _read_mp4(data: bytes) -> Header:
    offset = 0
    for kind, start, end in _boxes(data):
        if kind == b"moov":
            needed = start + _MOOV_START if end - start > _LARGE_MOOV else end
            if needed > len(data):
                return Header(read_from=offset)
            moov = data[start:end]
            return Header(whole_seconds(_movie_seconds(moov)), chapters=tuple(_nero_chapters(moov)))
        offset = end
    return Header(read_from=offset if offset + 16 > len(data) and offset else None)


def _movie_seconds(moov: bytes) -> float:
    children = _children(moov)
    header = children[b"mvhd"]
    scale, ticks = struct.unpack_from(">20xIQ" if header[0] else ">12xII", header)
    if b"mvex" in children:
        # The movie is fragmented, and only this optional box counts the fragments in.
        extension = _children(children[b"mvex"])[b"mehd"]
        (ticks,) = struct.unpack_from(">4xQ" if extension[0] else ">4xI", extension)
    return float(ticks / scale)


def _nero_chapters(moov: bytes) -> Iterator[Chapter]:
    """Read the `chpl` box, in which ffmpeg and HandBrake write the chapters."""
    box = _children(_children(moov).get(b"udta", b"")).get(b"chpl", b"")
    offset = 9 if box[:1] == b"\x01" else 5
    while offset + 9 <= len(box):
        ticks, length = struct.unpack_from(">QB", box, offset)
        offset += 9 + length
        if title := tidy(box[offset - length : offset].decode(errors="replace"), MAX_TITLE):
            yield Chapter(ticks // 10**7, title)


def _children(content: bytes) -> dict[bytes, bytes]:
    return {kind: content[start:end] for kind, start, end in _boxes(content)}


def _read_matroska(data: bytes) -> Header:
    segment = _elements(_elements(data)[_SEGMENT])
    if _INFO not in segment and len(data) < _MATROSKA_START:
        return Header(read_from=0)
    info = _elements(segment[_INFO])
    (ticks,) = struct.unpack(">f" if len(info[_DURATION]) == 4 else ">d", info[_DURATION])
    nanoseconds = int.from_bytes(info[_TIME_SCALE][:8]) if _TIME_SCALE in info else 10**6
    return Header(whole_seconds(ticks * nanoseconds / 10**9))


def _elements(content: bytes) -> dict[int, bytes]:
    """Split EBML into its elements, by id. The last may be cut short."""
    return {id_: content[start:end] for id_, start, end in _element_spans(content)}


def _element_spans(content: bytes) -> Iterator[tuple[int, int, int | None]]:
    """Yield each element's id, start and end. A live recording states no end."""
    offset: int | None = 0
    while offset is not None and offset < len(content):
        # The leading zero bits of an id or a size tell how many bytes it has.
        size_at = offset + 9 - content[offset].bit_length()
        if size_at >= len(content):
            return
        id_, width = int.from_bytes(content[offset:size_at]), 9 - content[size_at].bit_length()
        start, unknown = size_at + width, 2 ** (7 * width) - 1
        size = int.from_bytes(content[size_at:start]) & unknown
        offset = None if size == unknown else start + size
        yield id_, start, offset
