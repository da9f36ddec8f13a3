"""Take a frame from an HLS stream. The decoder sees single segments, never a playlist."""

from msgspec.structs import replace

from crawler.media.decoder_messages import (
    APPEALING,
    SHARES,
    Corrupt,
    Failure,
    NoFrame,
    Order,
    Problem,
    Still,
    Unread,
    still_of,
)
from crawler.media.playlists import Part, Playlist, Rendition, Segment, is_playlist, parse_playlist
from crawler.media.process import decode
from crawler.media.remote_file import MB, Get, RemoteFile

MAX_PLAYLIST_BYTES = 4 * MB
# A segment begins with a keyframe, so its opening is enough.
_SEGMENT_BYTES = MB
_WIDE_ENOUGH = 1280


class Stream:
    def __init__(self, file: RemoteFile, get: Get) -> None:
        self._get = get
        self._top = file
        self._files: dict[str, RemoteFile] = {}
        self._playlist = Playlist()
        self._size = (0, 0)

    async def digest(self) -> str:
        """Read the playlists, and identify the recording. Call this before `still`."""
        self._size, self._playlist = await read_playlists(self._top, self._get)
        if not self._playlist.segments and self._playlist.live:
            raise Unread("its playlist names no segment")
        # A live stream keeps its first frame, or the sitemap would change with every run.
        if self._playlist.live:
            return "live"
        # Playlists may be signed anew for each request, so it is a segment that counts.
        samples = self._samples()
        sample = (await self._open(samples[0].part.url)).digest if samples else ""
        return f"{self._playlist.seconds} {sample}"

    async def still(self) -> Still:
        if not self._playlist.segments:
            raise Corrupt("its playlist names no segment")
        if not (samples := self._samples()):
            raise NoFrame("it is encrypted")
        results = []
        for segment in samples:
            results.append(await self._decode(segment))
            if _merit(results[-1]) >= APPEALING:
                break
        still = still_of(max(results, key=_merit))
        size = self._size if all(self._size) else still.video_size
        return replace(still, seconds=self._playlist.seconds, video_size=size)

    def _samples(self) -> list[Segment]:
        clear = [each for each in self._playlist.segments if not each.encrypted]
        return list(dict.fromkeys(clear[int(len(clear) * share)] for share in SHARES if clear))

    async def _decode(self, segment: Segment) -> Still | Failure:
        clip = b"".join([await self._read(part) for part in (segment.header, segment.part) if part])

        async def read(offset: int, length: int) -> bytes:
            return clip[offset : offset + length]

        return await decode(Order(len(clip), may_seek=False), read)

    async def _read(self, part: Part) -> bytes:
        file = await self._open(part.url)
        data = await file.read(part.offset, min(part.length or _SEGMENT_BYTES, _SEGMENT_BYTES))
        if file.withheld and not data:
            raise NoFrame("its segments lie in a large file whose server ignores range requests")
        return data

    async def _open(self, url: str) -> RemoteFile:
        if url not in self._files:
            self._files[url] = await RemoteFile.open(url, self._get)
        return self._files[url]


async def read_playlists(file: RemoteFile, get: Get) -> tuple[tuple[int, int], Playlist]:
    """Give the stream's largest stated size, and the segments of one rendition."""
    playlist = await _read_playlist(file)
    if not (renditions := playlist.renditions):
        return (0, 0), playlist
    chosen = await RemoteFile.open(_sharp_enough(renditions).url, get)
    return max(renditions).size, await _read_playlist(chosen)


async def _read_playlist(file: RemoteFile) -> Playlist:
    if not is_playlist(file.first.body):
        raise Unread("one of its renditions is not a playlist")
    body = await file.read(0, MAX_PLAYLIST_BYTES + 1)
    if len(body) > MAX_PLAYLIST_BYTES:
        raise Unread(f"its playlist is over {MAX_PLAYLIST_BYTES // MB} MB")
    return parse_playlist(body, file.first.url)


def _sharp_enough(renditions: list[Rendition]) -> Rendition:
    """Choose the smallest rendition that fills a thumbnail, or else the largest."""
    sharp = [each for each in renditions if max(each.size) >= _WIDE_ENOUGH]
    return min(sharp) if sharp else max(renditions)


def _merit(result: Still | Failure) -> float:
    """Rank a segment's result. Even a blank frame shows that the stream is not corrupt."""
    if isinstance(result, Still):
        return result.appeal
    return -1 if result.problem is Problem.CORRUPT else 0
