"""Read HLS playlists (RFC 8216) into the few facts that vidmap needs."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pipelines.urls import absolute

_BYTE_RANGE = re.compile(r"([0-9]{1,18})(?:@([0-9]{1,18}))?")
_RESOLUTION = re.compile(r"([0-9]{1,5})x([0-9]{1,5})", re.I)
# The parser gives up at a malformed value in any tag, so it is shown only those that matter.
_NEEDED_TAGS = (
    *("#EXTINF:", "#EXT-X-BYTERANGE:", "#EXT-X-MAP:", "#EXT-X-KEY:", "#EXT-X-GAP"),
    *("#EXT-X-STREAM-INF:", "#EXT-X-I-FRAME-STREAM-INF:", "#EXT-X-MEDIA:"),
    *("#EXT-X-ENDLIST", "#EXT-X-PLAYLIST-TYPE:"),
)


class Part(NamedTuple):
    """A file, or a range of one."""

    url: str
    offset: int = 0
    length: int | None = None


class Segment(NamedTuple):
    part: Part
    seconds: float
    # The header that a fragment of an MP4 needs before it.
    header: Part | None
    encrypted: bool


class Rendition(NamedTuple):
    # (0, 0) if it is not stated, as for sound alone.
    size: tuple[int, int]
    bandwidth: float
    url: str


@dataclass
class Playlist:
    """A master playlist has renditions; any other has segments."""

    renditions: list[Rendition] = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    live: bool = True
    # Every playlist that it names, including those for sound, subtitles and seeking.
    playlist_urls: set[str] = field(default_factory=set)
    # Every segment, header and key that it names.
    media_urls: set[str] = field(default_factory=set)

    @property
    def seconds(self) -> float | None:
        return None if self.live else sum(each.seconds for each in self.segments)


def is_playlist(start: bytes) -> bool:
    return start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"#EXTM3U")


def parse_playlist(body: bytes, url: str) -> Playlist:
    """Leave out entries that are not http(s) URLs. A malformed playlist comes back empty."""
    import m3u8  # type: ignore[import-untyped]

    try:
        parsed = m3u8.parse(body.decode("utf-8-sig", "replace"), custom_tags_parser=_is_needless)
    except (ValueError, KeyError, OverflowError):
        return Playlist()
    playlists = parsed["playlists"] + parsed["iframe_playlists"] + parsed["media"]
    media = parsed["segments"] + parsed["segment_map"] + parsed["keys"]
    return Playlist(
        list(filter(None, (_rendition(each, url) for each in parsed["playlists"]))),
        _segments(parsed["segments"], url),
        not parsed["is_endlist"] and parsed["playlist_type"] != "vod",
        {found for each in playlists if (found := _url_of(each, url))},
        {found for each in media if (found := _url_of(each, url))},
    )


def _is_needless(line: str, *_: object) -> bool:
    return not line.startswith(_NEEDED_TAGS)


def _url_of(entry: dict[str, Any] | None, base: str) -> str | None:
    return absolute(entry["uri"], base) if entry and entry.get("uri") else None


def _rendition(entry: dict[str, Any], base: str) -> Rendition | None:
    if not (url := _url_of(entry, base)):
        return None
    stated = _RESOLUTION.search(entry["stream_info"].get("resolution", ""))
    size = (int(stated[1]), int(stated[2])) if stated else (0, 0)
    return Rendition(size, entry["stream_info"].get("bandwidth", 0), url)


def _segments(entries: list[dict[str, Any]], base: str) -> list[Segment]:
    segments = []
    offset = 0
    for entry in entries:
        if (part := _part(entry, base, offset)) and not entry["gap_tag"]:
            header = _part(entry.get("init_section", {}), base, 0)
            encrypted = entry.get("key", {}).get("method", "NONE") != "NONE"
            segments.append(Segment(part, max(0, entry.get("duration", 0)), header, encrypted))
            offset = part.offset + (part.length or 0)
    return segments


def _part(entry: dict[str, Any], base: str, usual_offset: int) -> Part | None:
    if not (url := _url_of(entry, base)):
        return None
    found = _BYTE_RANGE.fullmatch(entry.get("byterange", ""))
    return Part(url, int(found[2] or usual_offset), int(found[1])) if found else Part(url)
