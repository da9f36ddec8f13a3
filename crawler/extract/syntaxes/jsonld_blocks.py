"""JSON-LD, read by extruct block by block, so that a broken block costs only itself."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import msgspec

from crawler.extract.document.source import Source
from crawler.extract.document.tree import MAX_JSON_DEPTH, Element, past_limit
from crawler.extract.syntaxes import extruct_readers
from crawler.extract.syntaxes.video_objects import Graph, Node, may_declare_video, nodes_in
from pipelines.model.fault import Fault
from pipelines.model.sighting import Sighting, Syntax, is_marked

_WRAPPING = re.compile(r"(?://|/\*)?\s{0,9}(?:<!\[CDATA\[|\]\]>|<!--|-->)\s{0,9}(?:\*/)?")
# Text that was cut inside an emoji keeps half of its pair of escapes, which cannot be stored.
_HALF_CHARACTER = re.compile(
    r"\\u(?i:d[89ab]\w\w(?!\\+ud[c-f])|(?<!d[89ab]..\\u)(?<!d[89ab]..\\\\u)d[c-f]\w\w)"
)
_EDGE = 40
# Repair is slow, and a VideoObject is small.
_MAX_REPAIR = 100_000
_INJECTED_PROPERTIES = (
    *("name", "description", "thumbnailUrl", "uploadDate", "contentUrl", "embedUrl"),
    *("hasPart", "publication"),
)
_MAX_INJECTED = 1_000


def is_json_ld(script: Element) -> bool:
    return "ld+json" in script.get("type", "").lower()


class _Block(NamedTuple):
    script: Element
    text: str
    is_valid: bool


class JsonLd:
    """The objects in all the JSON-LD blocks of a page."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._graph = Graph(source, Syntax.JSON_LD)
        # The VideoObjects that vidmap itself wrote, which are no source of videos or values.
        self.injected: list[Node] = []
        scripts = filter(is_json_ld, source.tags["script"])
        self._blocks = [self._checked(script, number) for number, script in enumerate(scripts, 1)]

    @cached_property
    def _found(self) -> list[tuple[Element, tuple[Node, str, bool]]]:
        """Every object with its block. Most pages have no video, and never need this."""
        everything = []
        for block in self._blocks:
            for found in nodes_in(_data(block)):
                if "sdPublisher" in found[0] and is_marked(found[0]):
                    self._set_aside(found[0])
                else:
                    self._graph.add(found[0])
                    everything.append((block.script, found))
        return everything

    @property
    def own_nodes(self) -> Iterator[Node]:
        """The objects that describe this page: those that no other object holds."""
        return (node for _, (node, key, _) in self._found if key in ("", "@graph"))

    def sightings(self) -> Iterator[tuple[Element, Sighting]]:
        if not any(self._source.markers.within(block.text) for block in self._blocks):
            return
        for script, found in self._found:
            if may_declare_video(found[0]) and (sighting := self._graph.sighting(*found)):
                yield script, sighting

    def _set_aside(self, node: Node) -> None:
        if len(self.injected) < _MAX_INJECTED:
            self.injected.append(self._graph.pruned(node, _INJECTED_PROPERTIES))
        # Emptying it keeps the objects inside it from being visited.
        node.clear()

    def _checked(self, script: Element, number: int) -> _Block:
        """Report a block's bad syntax, which extruct forgives and search engines do not."""
        text = _HALF_CHARACTER.sub(r"\\ufffd", _unwrapped((script.text or "").strip()))
        try:
            msgspec.json.decode(text or "{}", type=msgspec.Raw)
        except RecursionError:
            self._source.faults.append(past_limit("levels of JSON", MAX_JSON_DEPTH))
            return _Block(script, "", is_valid=False)
        except ValueError as error:
            start = " ".join(text[:200].split())[:80]
            self._source.faults.append(Fault("broken-json-ld", start, f"block {number}: {error}"))
            return _Block(script, text, is_valid=False)
        return _Block(script, text, is_valid=bool(text))


def _data(block: _Block) -> object:
    if not block.is_valid:
        return _repaired(block.text)
    with suppress(ValueError):
        data = msgspec.json.decode(block.text)
        # Templates sometimes encode a block twice.
        return _repaired(data) if isinstance(data, str) else data
    return None


def _unwrapped(text: str) -> str:
    """A block without the CDATA section or HTML comment around it."""
    if text.startswith(("{", "[")):
        return text
    start, middle, end = text[:_EDGE], text[_EDGE:][:-_EDGE], text[_EDGE:][-_EDGE:]
    return (_WRAPPING.sub("", start) + middle + _WRAPPING.sub("", end)).strip()


def _repaired(text: str) -> object:
    """What can be saved of a broken block that speaks of a video."""
    if "video" not in text.lower():
        return None
    if '"' not in text:
        text = html.unescape(text)
    try:
        return extruct_readers.json_ld(text)
    except (ValueError, RecursionError):
        if len(text) > _MAX_REPAIR:
            return None
    import json_repair

    try:
        return json_repair.loads(text, skip_json_loads=True)
    except (ValueError, RecursionError):
        return None
