"""JSON-LD, block by block, so that a broken one costs only itself."""

import html
import json
import re
from collections.abc import Iterator

import msgspec

from crawler.extract.limits import MAX_JSON_DEPTH, past_limit
from crawler.extract.source import Source
from crawler.extract.syntaxes.schema import Graph, Node, nodes_in
from crawler.extract.tree import Element
from pipelines.model.fault import Fault
from pipelines.model.sighting import Sighting, Syntax

_WRAPPING = re.compile(r"(?://|/\*)?\s{0,9}(?:<!\[CDATA\[|\]\]>|<!--|-->)\s{0,9}(?:\*/)?")
# Repair is slow, and a VideoObject is small.
_MAX_REPAIR = 100_000
_EDGE = 40


def is_json_ld(script: Element) -> bool:
    return "ld+json" in script.get("type", "").lower()


class JsonLd:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._graph = Graph(source, Syntax.JSON_LD)
        self._found: list[tuple[Element, tuple[Node, str, bool]]] = []
        blocks = filter(is_json_ld, source.tags["script"])
        for number, script in enumerate(blocks, 1):
            for found in nodes_in(self._data(script.text or "", number)):
                self._graph.add(found[0])
                self._found.append((script, found))

    @property
    def own_nodes(self) -> Iterator[Node]:
        """The objects that describe this page: those that no other object holds."""
        return (node for _, (node, key, _) in self._found if key in ("", "@graph"))

    def sightings(self) -> Iterator[tuple[Element, Sighting]]:
        for script, found in self._found:
            if sighting := self._graph.sighting(*found):
                yield script, sighting

    def _data(self, block: str, number: int) -> object:
        text = _unwrapped(block.strip())
        try:
            data = msgspec.json.decode(text) if text else None
            # Templates sometimes encode a block twice.
            return _repaired(data) if isinstance(data, str) else data
        except RecursionError:
            self._source.faults.append(past_limit("levels of JSON", MAX_JSON_DEPTH))
            return None
        except ValueError as error:
            start = " ".join(text[:200].split())[:80]
            self._source.faults.append(Fault("broken-json-ld", start, f"block {number}: {error}"))
        return _repaired(text)


def _unwrapped(text: str) -> str:
    if text.startswith(("{", "[")):
        return text
    start, middle, end = text[:_EDGE], text[_EDGE:][:-_EDGE], text[_EDGE:][-_EDGE:]
    return (_WRAPPING.sub("", start) + middle + _WRAPPING.sub("", end)).strip()


def _repaired(text: str) -> object:
    if "video" not in text.lower():
        return None
    if '"' not in text:
        text = html.unescape(text)
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        if len(text) > _MAX_REPAIR:
            return None
    import json_repair

    try:
        return json_repair.loads(text, skip_json_loads=True)
    except (ValueError, RecursionError):
        return None
