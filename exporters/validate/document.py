"""Read an XML file as a stream of entries, and report the faults of the XML itself."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import Any

from lxml import etree

from exporters.validate.where import Where, line_of
from exporters.xmlio import xml_reading
from exporters.xmlio.xml_reading import Element, NotASitemap, SitemapError
from pipelines.model.fault import Fault

_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([^"']*)""")
_BARE_LESS_THAN = re.compile(rb"<[^A-Za-z_:/!?\x80-\xff]")
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)

# Faults that spoil one value and leave the structure as it was meant, and what they mean.
_BARE_AMPERSAND = "an & must be written &amp;"
_SURVIVABLE = {
    "ERR_ENTITYREF_SEMICOL_MISSING": _BARE_AMPERSAND,
    "ERR_NAME_REQUIRED": _BARE_AMPERSAND,
    "ERR_UNDECLARED_ENTITY": "XML does not know HTML's entities",
    "ERR_INVALID_CHAR": "XML forbids this character",
    "ERR_INVALID_ENCODING": "the file must be saved as UTF-8",
    "NS_ERR_UNDEFINED_NAMESPACE": "declare it on the root element",
}


class Document:
    """Reading raises `SitemapError` at a fault past which nothing can be checked."""

    def __init__(self, head: bytes, rest: io.BufferedReader, where: Where) -> None:
        self._where = where
        head = _checked_prolog(head, where)
        self._chunks = chain([head], xml_reading.chunks_of(rest))
        # Recovery only lets the check go on: every fault that it passes over is reported.
        self._parser: Any = etree.XMLPullParser(
            ("start",),
            tag=_root_tag(head),
            recover=True,
            # `_root_tag` has refused any file that declares one, so none is expanded.
            resolve_entities="internal",  # type: ignore[arg-type]
            no_network=True,
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,
        )
        self._errors_seen = 0
        self._has_bad_characters = False
        self._fatal: SitemapError | None = None
        self._feed(next(self._chunks))
        events: Any = self._parser.read_events()
        self.root: Element = next(events)[1]

    def children(self, parent: Element) -> Iterator[Element]:
        """Give each child of the root, or of its channel, once it is whole. Then it is freed."""
        for child in self._finished(parent):
            yield _decodable(child) if self._has_bad_characters else child

    def _finished(self, parent: Element) -> Iterator[Element]:
        pending = 0
        for chunk in self._chunks:
            if self._fatal:
                break
            # The last child may still be growing.
            finished = list(parent)[:-1]
            pending = 0 if finished else pending + len(chunk)
            if pending > xml_reading.MAX_ELEMENT_BYTES:
                raise SitemapError(f"one entry holds over {xml_reading.MAX_ELEMENT_BYTES:,} bytes")
            yield from finished
            # With no reference left to it, an element is freed rather than moved.
            del finished
            del parent[:-1]
            self._feed(chunk)
        if not self._fatal:
            self._feed(None)
        if self._fatal:
            yield from _before(parent, self._fatal.line or 0)
            raise self._fatal
        yield from parent

    def _feed(self, chunk: bytes | None) -> None:
        self._where.page = ""
        try:
            self._parser.close() if chunk is None else self._parser.feed(chunk)
        except etree.XMLSyntaxError as error:
            self._fatal = SitemapError(error.msg, error.lineno)
        errors = list(self._parser.feed_error_log.filter_from_errors())
        for entry in errors[self._errors_seen :]:
            cause = entry.message.strip()
            meaning = _SURVIVABLE.get(entry.type_name)
            # A bare < has the same code as a bare &, but it breaks the structure.
            is_bare_sign = entry.type_name == "ERR_NAME_REQUIRED"
            if meaning is None or (is_bare_sign and _BARE_LESS_THAN.search(chunk or b"")):
                self._fatal = SitemapError(cause, entry.line)
                break
            self._has_bad_characters |= entry.type_name == "ERR_INVALID_CHAR"
            once = entry.type_name.startswith("NS_")
            report = self._where.report_once if once else self._where.report
            report(Fault("malformed-xml", cause, meaning), entry.line)
        self._errors_seen = len(errors)


def _decodable(entry: Element) -> Element:
    """Drop the halves of surrogate pairs, which the parser keeps and Python cannot read."""
    for element in entry.iter():
        for part in ("text", "tail"):
            try:
                getattr(element, part)
            except UnicodeDecodeError as error:
                setattr(element, part, _legible(error.object))
        for name in element.attrib:
            try:
                element.get(name)
            except UnicodeDecodeError as error:
                element.set(name, _legible(error.object))
    return entry


def _legible(text: bytes) -> str:
    return "".join(filter(str.isprintable, text.decode(errors="replace")))


def _before(parent: Element, line: int) -> Iterator[Element]:
    """Give the children that had certainly ended before the XML broke."""
    for child, following in pairwise(parent):
        if line_of(following) >= line:
            break
        yield child


def _checked_prolog(head: bytes, where: Where) -> bytes:
    head = head.removeprefix(codecs.BOM_UTF8)
    start = head.lstrip()
    if len(start) < len(head) and start.startswith(b"<?xml "):
        where.report(Fault("leading-whitespace"), 1)
        where.skipped_lines = head[: -len(start)].count(b"\n")
        head = start
    declared = _DECLARED_ENCODING.match(head)
    encoding = declared[1].decode("ascii", "replace") if declared else "UTF-8"
    if head.startswith(_UTF_16_MARKS):
        encoding = "UTF-16"
    if encoding.upper() not in ("UTF-8", "UTF8", "US-ASCII"):
        where.report(Fault("not-utf-8", encoding), 1)
    return head


def _root_tag(head: bytes) -> str:
    if head.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
        raise NotASitemap("an HTML page")
    _, root = next(xml_reading.iterparse(io.BytesIO(head), ("start",)))
    dtd: Any = root.getroottree().docinfo.internalDTD
    if dtd is not None and dtd.entities():
        raise SitemapError("its DOCTYPE declares entities, which are never expanded", 1)
    return root.tag
