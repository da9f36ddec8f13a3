"""Take a frame from a video file, or read its duration."""

import re
import struct

from msgspec.structs import replace

from crawler.media.decoder_messages import (
    Corrupt,
    Failure,
    NoFrame,
    Order,
    Problem,
    Still,
    still_of,
)
from crawler.media.playlists import is_playlist
from crawler.media.process import decode
from crawler.media.remote_file import MB, Get, RemoteFile
from crawler.media.streams import read_playlists
from pipelines.checks.headers import matroska_size, read_header, whole_seconds
from pipelines.model.video import Video
from pipelines.urls.file_types import BROWSER_FILES, extension_of

_MAGIC = re.compile(rb"....(?:ftyp|moov|mdat|wide|free)|\x1a\x45\xdf\xa3", re.S)
_DECODABLE = {*BROWSER_FILES, "m3u8"} - {"ogv"}
_BOX = struct.Struct(">I4sQ")
_MOST_BOXES = 16
_NO_RANGES = "it is large, and its server ignores range requests"
# FFmpeg visits every fragment of a fragmented MP4, so it is shown only this much of one.
_FRAGMENTED_BYTES = 4 * MB

_READ_BYTES = 64 * 1024
_MOST_READS = 3
# How far into a file its header may lie, if the server ignores range requests.
MAX_UNRANGED_OFFSET = 4 * MB


async def still_of_file(file: RemoteFile) -> Still:
    if not _MAGIC.match(file.first.body):
        unfit = Corrupt if extension_of(file.first.url) in _DECODABLE else NoFrame
        raise unfit("it is not an MP4, WebM or HLS file")
    reachable = await file.is_within_reach()
    boxes = await _boxes_before_data(file)
    if reachable and boxes.get(b"mdat", matroska_size(file.first.body) or 0) > file.size:
        raise Corrupt("it is cut short")
    shown = min(file.size, _FRAGMENTED_BYTES) if b"moof" in boxes else file.size
    whole = reachable and shown == file.size

    async def read(offset: int, length: int) -> bytes:
        return await file.read(offset, min(length, shown - offset))

    decoded = await decode(Order(shown, may_seek=whole), read)
    if decoded == Failure(Problem.CORRUPT) and (file.withheld or not whole):
        raise NoFrame("it would take too much of the file" if reachable else _NO_RANGES)
    still = still_of(decoded)
    # The fragments that were not seen are missing from the duration.
    return replace(still, seconds=None) if b"moof" in boxes and not whole else still


async def _boxes_before_data(file: RemoteFile) -> dict[bytes, int]:
    """Find where each top-level box of an MP4 ends, up to the first that holds media data."""
    ends: dict[bytes, int] = {}
    offset = 0
    for _ in range(_MOST_BOXES if file.first.body[4:8].isalpha() else 0):
        header = await file.read(offset, _BOX.size)
        if len(header) < _BOX.size:
            break
        size, kind, large_size = _BOX.unpack(header)
        ends[kind] = offset = offset + (large_size if size == 1 else size)
        if kind == b"mdat":
            break
    return ends


async def header_of(url: str, get: Get) -> Video:
    """Read the duration and chapters of a file, or whether a stream is still running."""
    file = await RemoteFile.open(url, get)
    if is_playlist(file.first.body):
        _, playlist = await read_playlists(file, get)
        is_running = playlist.live and bool(playlist.segments)
        return Video(duration=whole_seconds(playlist.seconds), live=is_running or None)
    offset, header = 0, read_header(file.first.body)
    for _ in range(_MOST_READS):
        if header.read_from is None or (offset := offset + header.read_from) >= file.size:
            break
        header = read_header(await _read(file, offset, get))
    return Video(duration=header.seconds, chapters=header.chapters)


async def _read(file: RemoteFile, offset: int, get: Get) -> bytes:
    if file.has_ranges:
        response = await get(file.first.url, _READ_BYTES, offset)
        return response.body if response.status == 206 else b""
    if offset > MAX_UNRANGED_OFFSET:
        return b""
    return (await get(file.first.url, offset + _READ_BYTES, None)).body[offset:]
