"""HLS playlists (RFC 8216), as far as finding a frame needs them."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pipelines.urls import absolute

_ATTRIBUTE = re.compile(r'(?:^|,)\s*([A-Z0-9-]+)=(?:"([^"]*)"|([^,]*))')
_BYTE_RANGE = re.compile(r"([0-9]{1,18})(?:@([0-9]{1,18}))?")
_RESOLUTION = re.compile(r"([0-9]{1,5})x([0-9]{1,5})", re.I)
_NUMBER = re.compile(r"\s*([0-9]{1,12}(?:\.[0-9]*)?)")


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


def is_playlist(start: bytes) -> bool:
    return start.removeprefix(b"\xef\xbb\xbf").lstrip().startswith(b"#EXTM3U")


def parse_playlist(body: bytes, url: str) -> Playlist:
    """Entries that are not http(s) URLs are left out."""
    playlist = Playlist()
    # The first hold until they are given again, the second for the next entry alone.
    lasting: dict[str, str] = {}
    tags: dict[str, str] = {}
    for line in map(str.strip, body.decode("utf-8-sig", "replace").splitlines()):
        name, _, value = line.partition(":")
        if line in ("#EXT-X-ENDLIST", "#EXT-X-PLAYLIST-TYPE:VOD"):
            playlist.live = False
        elif line.startswith("#"):
            (lasting if name in ("#EXT-X-KEY", "#EXT-X-MAP") else tags)[name] = value
        elif line:
            if address := absolute(line, url):
                _add(playlist, address, lasting | tags, url)
            tags = {}
    return playlist


def _add(playlist: Playlist, url: str, tags: dict[str, str], base: str) -> None:
    if "#EXT-X-STREAM-INF" in tags:
        playlist.renditions.append(_rendition(url, _attributes(tags["#EXT-X-STREAM-INF"])))
    elif "#EXTINF" in tags and "#EXT-X-GAP" not in tags:
        previous = playlist.segments[-1].part if playlist.segments else Part(url)
        part = _part(url, tags.get("#EXT-X-BYTERANGE"), previous.offset + (previous.length or 0))
        header = _header(_attributes(tags.get("#EXT-X-MAP", "")), base)
        encrypted = _attributes(tags.get("#EXT-X-KEY", "")).get("METHOD", "NONE") != "NONE"
        playlist.segments.append(Segment(part, _number(tags["#EXTINF"]), header, encrypted))


def _rendition(url: str, attributes: dict[str, str]) -> Rendition:
    stated = _RESOLUTION.fullmatch(attributes.get("RESOLUTION", ""))
    size = (int(stated[1]), int(stated[2])) if stated else (0, 0)
    return Rendition(size, _number(attributes.get("BANDWIDTH", "")), url)


def _header(attributes: dict[str, str], base: str) -> Part | None:
    url = "URI" in attributes and absolute(attributes["URI"], base)
    return _part(url, attributes.get("BYTERANGE"), 0) if url else None


def _part(url: str, byte_range: str | None, usual_offset: int) -> Part:
    found = _BYTE_RANGE.fullmatch(byte_range or "")
    return Part(url, int(found[2] or usual_offset), int(found[1])) if found else Part(url)


def _attributes(text: str) -> dict[str, str]:
    return {name: quoted or bare for name, quoted, bare in _ATTRIBUTE.findall(text)}


def _number(text: str) -> float:
    found = _NUMBER.match(text)
    return float(found[1]) if found else 0
