"""Find the duration of a file or stream with a few small requests, and without decoding it."""

from crawler.media.playlists import is_playlist
from crawler.media.remote import MB, Get, RemoteFile
from crawler.media.streams import read_playlists
from pipelines.checks.durations import read_header, whole_seconds

_READ_BYTES = 64 * 1024
_MOST_READS = 3
# How far into a file its header may lie, if the server ignores range requests.
MAX_UNRANGED_OFFSET = 4 * MB


async def duration_of(url: str, get: Get) -> int | None:
    file = await RemoteFile.open(url, get)
    if is_playlist(file.first.body):
        _, playlist = await read_playlists(file, get)
        return whole_seconds(playlist.seconds)
    offset, header = 0, read_header(file.first.body)
    for _ in range(_MOST_READS):
        if header.read_from is None or (offset := offset + header.read_from) >= file.size:
            break
        header = read_header(await _read(file, offset, get))
    return header.seconds


async def _read(file: RemoteFile, offset: int, get: Get) -> bytes:
    if file.has_ranges:
        response = await get(file.first.url, _READ_BYTES, offset)
        return response.body if response.status == 206 else b""
    if offset > MAX_UNRANGED_OFFSET:
        return b""
    return (await get(file.first.url, offset + _READ_BYTES, None)).body[offset:]
