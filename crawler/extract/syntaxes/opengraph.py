"""Open Graph videos and Twitter player cards."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from crawler.extract.document.source import Source
from crawler.extract.syntaxes.unknown_players import is_player_card
from pipelines.model.sighting import Region, Sighting, Syntax
from pipelines.model.video import PLAYABLE, UrlKind
from pipelines.urls.file_types import VIDEO_EXTENSIONS

Raw = dict[str, Any]

_PROPERTIES = {
    "type": "encodingFormat",
    "width": "width",
    "height": "height",
    "image": "thumbnailUrl",
    "duration": "duration",
    "release_date": "uploadDate",
    "title": "name",
    "description": "description",
}
_FLASH_FILE = re.compile(
    rf"\.swf\?(?:.*&)?\w+=(http[^&]+\.(?:{'|'.join(VIDEO_EXTENSIONS)}))(?:&|$)"
)
_OF_A_VIDEO = re.compile(r"(?:og:)?video(?::(\w+))?$")


def social_tags(source: Source) -> Iterator[Sighting]:
    """The videos that a page offers to social networks."""
    for syntax, via, raw in (
        *((Syntax.OPEN_GRAPH, "og:video", raw) for raw in _open_graph(source)),
        (Syntax.TWITTER, "twitter:player", _twitter(source)),
        (Syntax.OPEN_GRAPH, "video_src", _video_link(source)),
    ):
        urls = [*raw.get("contentUrl", ()), *raw.get("embedUrl", ())]
        if any(_is_video(source, url, raw) for url in urls):
            yield Sighting(syntax, via, Region.HEAD, raw=raw)


def _open_graph(source: Source) -> list[Raw]:
    videos: list[Raw] = []
    work: Raw = {}
    spellings: set[str] = set()
    for name, content in source.meta_tags:
        if "video" not in name or not (found := _OF_A_VIDEO.match(name)):
            continue
        part = found[1] or ""
        if part in ("", "url", "secure_url") and name != "video":
            # `og:video`, `:url` and `:secure_url` spell one video, until one of them repeats.
            if not videos or part in spellings:
                videos.append({"urls": []})
                spellings = set()
            spellings.add(part)
            videos[-1]["urls"].append(_url(source, content))
        elif part == "tag":
            work.setdefault("keywords", []).append(content)
        elif key := _PROPERTIES.get(part):
            target = videos[-1] if videos and name.startswith("og:") else work
            target.setdefault(key, source.resolve(content) if part == "image" else content)
    for video in videos:
        is_player = "html" in (work | video).get("encodingFormat", "")
        video["embedUrl" if is_player else "contentUrl"] = sorted(video.pop("urls"), reverse=True)
    return [work | video for video in videos[:1]] + videos[1:]


def _twitter(source: Source) -> Raw:
    meta = source.meta
    raw: Raw = {
        key: [_url(source, meta[name])]
        for key, name in (("embedUrl", "twitter:player"), ("contentUrl", "twitter:player:stream"))
        if name in meta
    }
    details = {"encodingFormat": "stream:content_type", "width": "width", "height": "height"}
    return raw | {
        key: meta[name]
        for key, part in details.items()
        if (name := f"twitter:player:{part}") in meta
    }


def _video_link(source: Source) -> Raw:
    """Read `<link rel="video_src">`, unless Open Graph or Twitter tags give the video."""
    links = [one.get("href", "") for one in source.tags["link"] if one.get("rel") == "video_src"]
    if not links or any(name.startswith(("og:video", "twitter:player")) for name in source.meta):
        return {}
    url = _url(source, links[0])
    return {"embedUrl": [url]} if url and source.locate(url).kind in PLAYABLE else {}


def _url(source: Source, content: str) -> str:
    """The URL in a tag. An unfilled tag holds a word, which is not a relative URL."""
    if flash_file := _FLASH_FILE.search(content[:2048]):
        content = unquote(flash_file[1])
    is_url = "/" in content or source.locate(content).kind == UrlKind.FILE
    return source.resolve(source.first_url(content)) if is_url else ""


def _is_video(source: Source, url: str, raw: Raw) -> bool:
    found = source.locate(url)
    if raw.get("encodingFormat", "").startswith("audio/"):
        return False
    if found.kind == UrlKind.UNKNOWN or (found.mixed):
        return is_player_card(source, url, raw.get("height", ""))
    return found.kind not in (UrlKind.NOTHING, UrlKind.POSTER)
