"""schema.org VideoObjects in structured data of any syntax."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any

import msgspec

from crawler.extract.document.source import Source
from crawler.extract.document.tree import MAX_JSON_DEPTH, LimitError
from pipelines.model.fault import Reason
from pipelines.model.sighting import Sighting, Syntax
from pipelines.model.video import PLAYABLE, UrlKind
from pipelines.values.shapes import Scalar, first, scalars

Node = dict[str, Any]

_URLS = ("contentUrl", "embedUrl", "url", "thumbnailUrl", "thumbnail", "image")
_PROPERTIES = (
    *_URLS,
    *("name", "headline", "description", "abstract", "duration", "uploadDate", "datePublished"),
    *("expires", "encodingFormat", "contentSize", "width", "height", "keywords", "platform"),
    *("aggregateRating", "interactionStatistic", "interactionCount", "isFamilyFriendly"),
    *("regionsAllowed", "ineligibleRegion", "requiresSubscription", "isAccessibleForFree"),
    *("author", "creator", "publisher", "offers", "publication", "hasPart", "potentialAction"),
)
_INNER_PROPERTIES = (
    *("@type", "@id", "@value", "name", "text", "url", "contentUrl", "width", "height", "value"),
    *("ratingValue", "bestRating", "ratingCount", "reviewCount", "interactionType"),
    *("userInteractionCount", "addressCountry", "identifier", "address", "price", "lowPrice"),
    *("priceCurrency", "priceSpecification", "category", "businessFunction"),
    *("isLiveBroadcast", "startDate", "endDate", "startOffset", "endOffset"),
    *("target", "urlTemplate", "startOffset-input"),
)
_SPELLING = {name.lower(): name for name in _PROPERTIES}
_INNER_SPELLING = {name.lower(): name for name in _INNER_PROPERTIES}
_ABOUT_OTHER_PAGES = re.compile(r"itemlistelement|related|recommend|similar|citation|mentions")
_VIDEO_TYPES = {"videoobject", "video", "mediaobject", "clip", "movie", "tvclip"}
_MAX_TEXT = 10_000
_MAX_UNREAD = 100_000
_MAX_MEMBERS = 300
_MAX_VALUES = 2_000


@lru_cache(maxsize=1024)
def local(name: str) -> str:
    """A type or property without its vocabulary, in lower case."""
    return name.rpartition("/")[2].rpartition(":")[2].strip().lower()


def types_of(node: Node) -> set[str]:
    stated = node.get("@type") or node.get("type")
    if isinstance(stated, str):
        return {local(stated)}
    return {local(name) for name in scalars(stated) if isinstance(name, str)}


def may_declare_video(node: Node) -> bool:
    """Rule out the many objects that are plainly something else."""
    stated = node.get("@type")
    return not isinstance(stated, str) or local(stated) in _VIDEO_TYPES or "video" in node


def nodes_in(data: object) -> Iterator[tuple[Node, str, bool]]:
    """Every object, with the property that holds it and whether it is in a list of other pages."""
    pending: list[tuple[object, str, bool, int]] = [(data, "", False, 0)]
    while pending:
        value, key, listed, depth = pending.pop()
        if depth > MAX_JSON_DEPTH:
            raise LimitError("levels of JSON", MAX_JSON_DEPTH)
        if isinstance(value, list):
            pending += [(member, key, listed, depth + 1) for member in reversed(value)]
        elif isinstance(value, dict):
            listed = listed or bool(_ABOUT_OTHER_PAGES.search(key))
            yield value, key, listed
            pending += [
                (member, local(name), listed, depth + 1)
                for name, member in reversed(value.items())
                if isinstance(member, (dict, list))
            ]


def _unread(node: Node, raw: Node) -> Node:
    """The properties that `raw` lacks or shortens, so that suggested markup can keep them."""
    unread = {}
    for name, value in node.items():
        known = _SPELLING.get(local(name), name)
        if known not in (*_URLS, "@context", "@type") and value and raw.get(known) != value:
            with suppress(UnicodeError, OverflowError):
                if len(msgspec.json.encode({name: value})) <= _MAX_UNREAD:
                    unread[known] = value
    return unread


class Graph:
    """The objects of a page's structured data, with `@id` references resolved across blocks."""

    def __init__(self, source: Source, syntax: Syntax) -> None:
        self._source = source
        self._syntax = syntax
        self._by_id: dict[str, Node] = {}
        self._room = 0

    def add(self, node: Node) -> None:
        if isinstance(name := node.get("@id"), str) and len(node) > 1:
            known = self._by_id.get(name, {})
            if len(known) < _MAX_MEMBERS:
                self._by_id[name] = dict(islice(node.items(), _MAX_MEMBERS)) | known

    def sighting(self, node: Node, key: str, listed: bool) -> Sighting | None:
        """The video that an object declares, if it declares one."""
        if not self._is_video(node, key):
            return None if listed else self._by_url(node.get("video"))
        self._room = _MAX_VALUES
        # Plug-ins reuse one `@id` for several videos, so only a node with no URL is completed.
        node = node if "contentUrl" in node or "embedUrl" in node else self._completed(node)
        raw = self._pruned(node, _SPELLING, 0)
        if "contentUrl" not in raw and (files := self._encodings(node)):
            raw["contentUrl"] = files
        for name in _URLS:
            if name in raw:
                raw[name] = self._resolved(raw[name])
        if not raw:
            return None
        sighting = Sighting(self._syntax, "VideoObject", raw=raw, unread=_unread(node, raw))
        ids = scalars(self._small(node.get("identifier"), 0), "value")
        sighting.clues = [str(one)[:200] for one in ids][:3]
        if listed and self._is_elsewhere(
            first([raw.get("url"), node.get("mainEntityOfPage")], "@id")
        ):
            sighting.ignored = Reason.TEASER
        return sighting

    def pruned(self, node: Node, names: tuple[str, ...]) -> Node:
        """These properties of an object, cut down to what can be stored."""
        self._room = _MAX_VALUES
        return self._pruned({name: node[name] for name in names if name in node}, _SPELLING, 0)

    def _by_url(self, video: object) -> Sighting | None:
        """Read the `video` that a recipe or article gives as a bare URL."""
        if not isinstance(video, str) or self._source.locate(video).kind not in PLAYABLE:
            return None
        return Sighting(self._syntax, "video", raw={"url": self._source.resolve(video)})

    def _is_video(self, node: Node, key: str) -> bool:
        types = types_of(node)
        if "videoobject" in types:
            return True
        if types - _VIDEO_TYPES or not (types or key):
            return False
        named = (first(value) for name, value in node.items() if local(name).endswith("url"))
        kinds = {self._source.locate(url).kind for url in named if isinstance(url, str)}
        is_own = key in ("video", "trailer") or (types and key not in ("encoding", "haspart"))
        return bool(is_own and kinds & {UrlKind.FILE, UrlKind.PLAYER, UrlKind.WATCH_PAGE})

    def _encodings(self, node: Node) -> list[Scalar]:
        media = [node.get("encoding"), node.get("associatedMedia")]
        urls = scalars(media, "contentUrl")
        return [url for url in urls if self._source.locate(str(url)).kind == UrlKind.FILE][:20]

    def _is_elsewhere(self, url: object) -> bool:
        if not isinstance(url, str) or url.rstrip("/") == self._source.url.rstrip("/"):
            return False
        return self._source.locate(url).kind == UrlKind.UNKNOWN

    def _completed(self, node: Node) -> Node:
        name = node.get("@id")
        return self._by_id.get(name, {}) | node if isinstance(name, str) else node

    def _pruned(self, node: Node, spelling: dict[str, str], depth: int) -> Node:
        return {
            spelling[local(name)]: kept
            for name, value in node.items()
            if local(name) in spelling and (kept := self._small(value, depth)) not in (None, "", [])
        }

    def _small(self, value: object, depth: int) -> object:
        self._room -= 1
        if depth > 4 or self._room < 0:
            return None
        if isinstance(value, dict):
            return self._pruned(self._completed(value), _INNER_SPELLING, depth + 1) or None
        if isinstance(value, list):
            members = (self._small(member, depth + 1) for member in value[:_MAX_MEMBERS])
            return [member for member in members if member not in (None, "")]
        if isinstance(value, str):
            return value[:_MAX_TEXT].encode(errors="ignore").decode()
        return str(value)[:40] if isinstance(value, int) and abs(value) >= 2**63 else value

    def _resolved(self, value: object) -> object:
        if isinstance(value, list):
            return [self._resolved(member) for member in value]
        if isinstance(value, dict):
            return {
                name: self._resolved(member) if name in _URLS else member
                for name, member in value.items()
            }
        if not isinstance(value, str) or "{{" in value:
            return value
        if value in self._by_id and (image := first(self._by_id[value], "contentUrl", "url")):
            value = str(image) if "#" in value else value
        # Some sites give the whole embed code.
        if iframe := re.search(r"<iframe[^>]*?\ssrc=[\"']([^\"']+)", value):
            value = iframe[1]
        value = self._source.first_url(value)
        # A word such as "null" is no relative URL.
        return self._source.resolve(value) if re.search(r"[/.]", value) else value
