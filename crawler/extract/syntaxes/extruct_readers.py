"""extruct's readers of JSON-LD and microdata. No other module imports extruct."""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from threading import Lock
from typing import Any

from lxml import etree

from crawler.extract.document.tree import Element

_IMPORTING = Lock()
_REFUSED_BY_LXML = dict.fromkeys({*range(32), 0xFFFE, 0xFFFF} - {ord("\n")}, " ")


def json_ld(block: str) -> list[Any]:
    """The objects in one block of JSON-LD. Raises ValueError if it is broken."""
    script = etree.Element("script", type="application/ld+json")
    try:
        script.text = block
    except ValueError:
        script.text = block.translate(_REFUSED_BY_LXML)
    return list(_module("jsonld").JsonLdExtractor().extract_items(script))


def microdata(item: Element) -> list[dict[str, Any]]:
    """The microdata items in an element."""
    return list(_module("w3cmicrodata").MicrodataExtractor().extract_items(item, ""))


@cache
def _module(name: str) -> Any:
    """Import one of extruct's modules without running the package's `__init__`.

    That would load the RDFa and microformat parsers too, which costs every worker process as
    much time as twenty pages do.
    """
    with _IMPORTING:
        package = None if "extruct" in sys.modules else find_spec("extruct")
        if package is None:
            return import_module(f"extruct.{name}")
        sys.modules["extruct"] = module_from_spec(package)
        try:
            return import_module(f"extruct.{name}")
        finally:
            # Whoever imports extruct later gets all of it.
            for loaded in [x for x in sys.modules.copy() if x.partition(".")[0] == "extruct"]:
                del sys.modules[loaded]
