"""Microdata, and RDFa Lite as microdata."""

import copy
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from lxml import etree

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import is_among_teasers
from crawler.extract.document.tree import Element, attributes_of
from crawler.extract.syntaxes import extruct_readers
from crawler.extract.syntaxes.video_objects import Graph, local
from pipelines.model.sighting import Sighting, Syntax
from pipelines.model.video import UrlKind

_VALUE_ATTRIBUTES = ("content", "href", "src", "data-src", "resource", "datetime")
_URL_PROPERTIES = ("contenturl", "embedurl")
_MAX_NESTED_ITEMS = 3
_MAX_PROPERTIES = 500
_MAX_REFERENCES = 20


def is_video_item(element: Element) -> bool:
    declared = element.get("itemtype") or element.get("typeof") or ""
    return "videoobject" in declared.lower()


def items(source: Source, candidates: list[Element]) -> Iterator[tuple[Element, Sighting]]:
    """The VideoObjects among `candidates`, and players that give the properties but no type."""
    roots = (_root(source, element) for element in candidates)
    references = _References(source)
    for root in dict.fromkeys(root for root in roots if root is not None):
        is_rdfa = root.get("typeof") and not root.get("itemtype")
        syntax = Syntax.RDFA if is_rdfa else Syntax.MICRODATA
        node = _properties(copy.deepcopy(root), syntax)
        for name in root.get("itemref", "").split()[:_MAX_REFERENCES]:
            for key, value in references.properties(name).items():
                node[key] = [node[key], value] if key in node else value
        holders = (root, *islice(root.iterancestors(), 4))
        listed = any(one.get("itemprop") == "itemListElement" for one in holders)
        listed = listed or is_among_teasers(root)
        if sighting := Graph(source, syntax).sighting(node | {"@type": "VideoObject"}, "", listed):
            yield root, sighting


class _References:
    """The elements that items name in `itemref`. Each is read once, however many share it."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._read: dict[str, dict[str, Any]] = {}

    @cached_property
    def _by_id(self) -> dict[str, Element]:
        return {one.get("id", ""): one for one in reversed(self._source.root.findall(".//*[@id]"))}

    def properties(self, name: str) -> dict[str, Any]:
        if name not in self._read and name in self._by_id:
            item = etree.Element("div")
            item.append(copy.deepcopy(self._by_id[name]))
            self._source.count_element(sum(1 for _ in item.iter()))
            self._read[name] = _properties(item, Syntax.MICRODATA)
        return self._read.get(name, {})


def _root(source: Source, element: Element) -> Element | None:
    """The element that holds the video item of which `element` is the root or a URL."""
    is_item = is_video_item(element)
    if not is_item and element.get("itemprop", "").lower() not in _URL_PROPERTIES:
        return None
    outer = list(islice(filter(is_video_item, element.iterancestors()), _MAX_NESTED_ITEMS))
    if is_item:
        return element if len(outer) < _MAX_NESTED_ITEMS else None
    kind = source.locate(element.get("content") or element.get("href") or "").kind
    parent = element.getparent()
    if outer or kind not in (UrlKind.FILE, UrlKind.PLAYER) or parent is None:
        return None
    return parent if parent.tag not in ("head", "body") else None


def _properties(item: Element, syntax: Syntax) -> dict[str, Any]:
    """Read a copy of one item, so that extruct's cost follows its size and not the page's."""
    for element in list(item.iter()):
        if syntax == Syntax.RDFA:
            _as_microdata(element)
        element.attrib.pop("itemref", "")
        if element is not item and is_video_item(element):
            element.clear()
        elif element.get("itemprop") and element.get("itemscope") is None:
            _state_value(element)
    _bound(item)
    item.set("itemscope", "")
    found = extruct_readers.microdata(item)
    return dict(_as_json_ld(found[0])) if found and "properties" in found[0] else {}


def _bound(item: Element) -> None:
    """Drop excess properties and nested items, because extruct's time grows with their cube."""
    marked = (one for one in item.iterdescendants() if {"itemprop", "itemscope"} & set(one.keys()))
    for number, element in enumerate(list(marked)):
        scopes = (one for one in element.iterancestors() if one.get("itemscope") is not None)
        if (
            number >= _MAX_PROPERTIES
            or next(islice(scopes, _MAX_NESTED_ITEMS, None), None) is not None
        ):
            element.attrib.pop("itemprop", "")
            element.attrib.pop("itemscope", "")


def _as_microdata(element: Element) -> None:
    """Rename RDFa Lite's attributes to microdata's. A full RDFa processor is 50 times slower."""
    attributes = attributes_of(element)
    names = f"{attributes.get('property', '')} {attributes.get('rel', '')}".split()
    if names:
        element.set("itemprop", " ".join(filter(str.isprintable, names)))
    if "typeof" in attributes:
        element.set("itemscope", "")


def _state_value(element: Element) -> None:
    """Take a value from whichever attribute has it, as search engines do."""
    wants_text = local(element.get("itemprop", "")) in ("name", "headline", "description")
    names = ("content",) if wants_text else _VALUE_ATTRIBUTES
    values = (element.get(name, "") for name in names)
    if value := next((one for one in values if one and not one.startswith("data:")), ""):
        element.tag = "meta"
        element.set("content", "".join(filter(str.isprintable, " ".join(value.split()))))
    elif element.tag in ("a", "time"):
        element.tag = "span"


def _as_json_ld(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_json_ld(member) for member in value]
    if not isinstance(value, dict):
        return value
    if "properties" not in value:
        return value.get("value") or value.get("type")
    properties = {name: _as_json_ld(member) for name, member in value["properties"].items()}
    return properties | {"@type": value.get("type")}
