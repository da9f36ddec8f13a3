"""Put vidmap's scripts into a page's HTML, or take them out, changing no other byte.

A parser would write the whole page anew, so this only scans it for the places to edit.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from w3lib.encoding import read_bom

_ATTRIBUTE = "data-vidmap"
_ATTRIBUTES = r"""(?=[\s/>])(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+"""
# A comment, an element whose content is not markup, or a tag. Any of them may be left unclosed.
_TOKEN = re.compile(
    r"<!--(?:-?>|.*?--!?>|(?P<open_comment>.*))"
    rf"|<(?P<raw>script|style|title|textarea|noscript|iframe|xmp)(?P<attributes>{_ATTRIBUTES})>"
    r"(?:(?P<content>.*?)</(?P=raw)(?=[\s/>])[^<>]*+>|(?P<open_element>.*))"
    rf"|<(?P<tag>/?[a-z][^\s/>]*+){_ATTRIBUTES}(?:>|(?P<open_tag>))",
    re.I | re.S | re.A,
)
_OURS = re.compile(rf"""(?<=[\s"']){_ATTRIBUTE}(?=[\s=]|$)""")


class NoPlace(ValueError):
    """A page ends inside a comment, script or tag, before any place where a script could stand."""


def with_scripts(page: bytes, objects: list[str]) -> bytes:
    """Give the page with one script for each of these JSON texts, and no other of vidmap's.

    The texts are ASCII, so they suit any encoding.
    """
    marked, _ = read_bom(page)
    # Latin-1 gives back the same bytes, and shows the tags of any encoding that extends ASCII.
    encoding = marked if marked and marked != "utf-8" else "latin-1"
    text = page.decode(encoding, "surrogatepass")
    ours = list(_our_scripts(text))
    with suppress(ValueError):
        # A minifier may have respelled them since.
        if [json.loads(script["content"]) for script in ours] == list(map(json.loads, objects)):
            return page
    edges = [0, *(edge for script in ours for edge in script.span()), len(text)]
    text = "".join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    if objects:
        at = _place(text)
        scripts = (
            f'<script type="application/ld+json" {_ATTRIBUTE}="">{o}</script>' for o in objects
        )
        text = text[:at] + "".join(scripts) + text[at:]
    return text.encode(encoding, "surrogatepass")


def _our_scripts(text: str) -> Iterator[re.Match[str]]:
    for token in _TOKEN.finditer(text) if _ATTRIBUTE in text else ():
        is_script = (token["raw"] or "").lower() == "script" and token["content"] is not None
        if is_script and _OURS.search(token["attributes"]):
            yield token


def _place(text: str) -> int:
    """Find the end of the head or, in a page that leaves out its tags, the end of the page."""
    templates = 0
    for token in _TOKEN.finditer(text):
        if token.lastgroup in ("open_comment", "open_element", "open_tag"):
            raise NoPlace
        name = (token["tag"] or "").lower()
        templates = max(0, templates + (name == "template") - (name == "/template"))
        if not templates and name in ("/head", "body", "/body", "/html"):
            return token.start()
    return len(text)
