"""What sightings of one video may have in common."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pipelines.grouping.group import Group
from pipelines.model.video import UrlKind
from pipelines.urls import query_of, without_query, without_scheme
from pipelines.urls.file_types import BROWSER_FILES

_QUALITY = (
    r"\d{3,4}p\d{0,2}|\d{3,4}x\d{3,4}|\d{3,5}k(?:bps)?|240|360|480|540|720|1080|1440|2160|4k|[fu]?hd"
    r"|\d+(?:\.\d)?mbps"
    r"|sd|hq|lq|low|high|medium|mobile|desktop|h26[45]|hevc|vp9|av1|hls|dash|transcode"
)
_RENDITION = re.compile(
    rf"[-_./](?:{_QUALITY}|{'|'.join(BROWSER_FILES)})(?=[-_./]|$)", re.IGNORECASE
)
_EXTENSION = re.compile(r"(?:/(?:master|index|playlist|manifest))?\.\w{3,4}$")
_TOKEN = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d_[a-z0-9]{8}|[A-Za-z0-9]{6,}")
# Hosts and their proxies keep a video's posters in a folder that is named by its id.
_POSTER_FOLDER = re.compile(r"/vi(?:_webp)?/([\w-]{8,})/")
_DATE = re.compile(r"(?:19|20)\d\d[01]\d(?:[0-3]\d)?|\d+x\d+|\d+p")


def keys_of(group: Group) -> Iterator[str]:
    return (url.key for url in group.urls)


def renditions_of(group: Group) -> Iterator[str]:
    """Each file's URL without its format and quality."""
    for url in group.urls:
        if url.kind == UrlKind.FILE and not url.provider:
            host, _, path = without_query(url.key).partition("/")
            stem = _RENDITION.sub("", _EXTENSION.sub("", f"/{path}"))
            # A name that is only a number, such as 360.mp4, is no rendition of its neighbours.
            if stem.strip("/") and not re.search(r"(?:^|/)\d+\.\w+$", path):
                yield f"{host}{stem}?{query_of(url.key)}"


def clues_of(group: Group) -> Iterator[str]:
    """Ids, thumbnails, titles and file names, which two videos may also share by chance."""
    for sighting in group.sightings:
        yield from sighting.clues
        for thumbnail in sighting.fields.thumbnails[:3]:
            yield without_scheme(thumbnail)
            yield from _ids_in(without_query(thumbnail).rpartition("/")[2])
            yield from _POSTER_FOLDER.findall(thumbnail)
    yield from (f"title:{title}" for title in sorted(group.titles))
    for url in group.urls:
        yield from [url.id] if url.id else _ids_in(url.key.partition("/")[2])
        # A file is often declared on one host and played from another, or is named by an id.
        stem = _RENDITION.sub("", _EXTENSION.sub("", without_query(url.key)))
        name = stem.rpartition("/")[2]
        if url.kind == UrlKind.FILE and len(name) >= 8:
            yield name


def _ids_in(text: str) -> Iterator[str]:
    for token in _TOKEN.findall(unquote(text)):
        digits = sum(map(str.isdigit, token))
        is_random = len(token) >= 8 and (digits >= 2 or len(re.findall("[a-z][A-Z]", token)) >= 2)
        if (digits >= 6 or is_random or len(token) >= 18) and not _DATE.fullmatch(token):
            yield token


def last_ids(group: Group) -> set[str]:
    """The ids with which its URLs end."""
    names = (_EXTENSION.sub("", url.key).rpartition("/")[2] for url in group.urls)
    return {name for name in names if name in _ids_in(name)}
