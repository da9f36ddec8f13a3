"""React Server Components' data, which names the players that only a browser will render.

A page streams it in many scripts, cut at any character. Joined, it is a series of numbered rows.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from crawler.extract.document.source import Source
from crawler.extract.document.tree import Element
from crawler.extract.syntaxes import scripts
from pipelines.model.sighting import Sighting

_CHUNK = re.compile(r'\(?self\.__(?:next_f|FLIGHT_DATA)\b[^"]{0,60}?\.push\((?:\[1,\s*)?(?=")')
# A row of text states its length in bytes. Any other row ends with its line.
_ROW = re.compile(rb"[0-9a-f]*:(?:T([0-9a-f]{1,8}),)?")
# An element is `["$", type, key, properties]`. A component's type is a reference, such as `$L5`.
_ELEMENT = re.compile(r'\["\$",\s?"(\$?)([^"]{1,40})",\s?(?:null|"[^"]{0,200}"),\s?\{')
_REFERENCE = re.compile(r'(?<!\\)"\$[\w@:]+"')


def is_chunk(code: str) -> bool:
    return bool(_CHUNK.match(code))


def sightings(source: Source, reread: scripts.Reread) -> list[Sighting]:
    """The videos in the whole stream. Each chunk asks for them, and only the first gets them."""
    if source.has_read_flight:
        return []
    source.has_read_flight = True
    found: list[Sighting] = []
    for row, is_text in _rows(_joined(source.tags["script"])):
        if not scripts.may_name_video(source, row):
            continue
        if is_text:
            found += (scripts.placed_at(one, "") for one in reread(row))
        else:
            code = _REFERENCE.sub("null", _ELEMENT.sub(_labelled, row))
            found += scripts.videos_in_data(source, code, "", reread)
    for sighting in found:
        sighting.via = f"script {sighting.via}".strip()
    return found


def _joined(elements: list[Element]) -> bytes:
    chunks = []
    decoder = json.JSONDecoder(strict=False)
    for code in ((script.text or "").lstrip() for script in elements):
        if start := _CHUNK.match(code):
            with suppress(ValueError):
                chunks.append(decoder.raw_decode(code, start.end())[0])
    return "".join(chunks).encode(errors="replace")


def _rows(stream: bytes) -> Iterator[tuple[str, bool]]:
    """Each row without its number, and whether it is text and not JSON."""
    position = 0
    while position < len(stream):
        head = _ROW.match(stream, position)
        start = head.end() if head else position
        if head and head[1]:
            position = start + int(head[1], 16)
        else:
            position = stream.find(b"\n", start) + 1 or len(stream)
        yield stream[start:position].decode(errors="ignore"), bool(head and head[1])


def _labelled(element: re.Match[str]) -> str:
    """Give the properties the element's type as their key."""
    return f'["{scripts.COMPONENT if element[1] else element[2]}":{{'
