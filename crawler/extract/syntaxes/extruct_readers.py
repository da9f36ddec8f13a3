"""extruct's readers of JSON-LD and microdata. No other module imports extruct.

It is imported on first use, because that takes as long as reading twenty pages.
"""

from typing import Any

from lxml import etree

from crawler.extract.document.tree import Element

_REFUSED_BY_LXML = dict.fromkeys({*range(32), 0xFFFE, 0xFFFF} - {ord("\n")}, " ")


def json_ld(block: str) -> list[Any]:
    """The objects in one block of JSON-LD. Raises ValueError if it is broken."""
    from extruct import JsonLdExtractor

    script = etree.Element("script", type="application/ld+json")
    try:
        script.text = block
    except ValueError:
        script.text = block.translate(_REFUSED_BY_LXML)
    return list(JsonLdExtractor().extract_items(script))


def microdata(item: Element) -> list[dict[str, Any]]:
    """The microdata items in an element."""
    from extruct import MicrodataExtractor

    return list(MicrodataExtractor().extract_items(item, ""))
