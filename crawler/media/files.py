"""Take a frame from an MP4 or WebM file."""

import re
import struct

from msgspec.structs import replace

from crawler.media.messages import Failure, Order, Problem, Still
from crawler.media.outcomes import Corrupt, NoFrame, still_of
from crawler.media.process import decode
from crawler.media.remote import MB, RemoteFile
from pipelines.checks.durations import matroska_size
from pipelines.urls.extensions import BROWSER_FILES, extension_of

_MAGIC = re.compile(rb"....(?:ftyp|moov|mdat|wide|free)|\x1a\x45\xdf\xa3", re.S)
_DECODABLE = {*BROWSER_FILES, "m3u8"} - {"ogv"}
_BOX = struct.Struct(">I4sQ")
_MOST_BOXES = 16
_NO_RANGES = "it is large, and its server ignores range requests"
# FFmpeg visits every fragment of a fragmented MP4, so it is shown only this much of one.
_FRAGMENTED_BYTES = 4 * MB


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
