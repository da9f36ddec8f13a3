"""The `[[selector]]` rules of the settings file, which say where on a page each field is."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from lxml import etree

from pipelines.errors import UsageError
from pipelines.model.fault import Fault
from pipelines.model.video import TABLE_FIELDS, Video
from pipelines.patterns import UrlPattern

_FIELDS = {
    spelling.replace(" ", "_"): name
    for name, field in TABLE_FIELDS.items()
    for spelling in (name, *filter(None, field.headings.split(", ")))
} | {"date": "publication_date"}
# Scrapy's way to name the part of an element that is wanted.
_PART = re.compile(r"::(?:text|attr\(\s*([\w:.-]+)\s*\))\s*$")

# Browsers add this element to a table that lacks it, so a selector copied from one names it.
_TBODY = re.compile(r"(?:\s*>\s*|\s+)tbody(?::nth-[\w-]+\(\d\))?(?![\w.#:\[-])")


class Selector(NamedTuple):
    field: str
    find: Callable[[Any], Any]
    # The attribute that holds the value. Without one, the element's usual value is read.
    attribute: str | None
    # The rule's pattern, field and CSS as written. Stored pages name it by this.
    name: str
    where: str


class Selectors:
    """Building it checks the rules."""

    def __init__(self, rules: Iterable[Mapping[str, Any]] = ()) -> None:
        self._rules = [_rule(rule, number) for number, rule in enumerate(rules, 1)]

    def for_page(self, url: str) -> list[Selector]:
        """The selectors that apply to a page, those of later rules first."""
        return [
            selector
            for pattern, selectors in reversed(self._rules)
            if pattern.matches(url)
            for selector in selectors
        ]

    def unmatched(self, matched: set[str], url: str | None = None) -> Iterator[Fault]:
        """Report each selector whose name is not among those that gave some page a value.

        Given a page, report only those that apply to it or, if none does, all.
        """
        applying = self.for_page(url) if url else []
        for selector in applying or (each for _, selectors in self._rules for each in selectors):
            if selector.name not in matched:
                why = ", a pattern that does not match this page" * bool(url and not applying)
                yield Fault("selector-unmatched", selector.where, selector.name + why)


def _rule(rule: Mapping[str, Any], number: int) -> tuple[UrlPattern, list[Selector]]:
    settings = dict(rule)
    lines, page = settings.pop("line", None) or {}, settings.pop("page", None)
    where = f"The [[selector]] rule on line {lines['']}" if lines else f"Selector rule {number}"
    if not isinstance(page, str) or not page.strip():
        raise UsageError(f'{where} needs a page pattern. For all pages, write page = "/*".')
    if not settings:
        raise UsageError(f'{where} names no field. Add a line such as title = "h2.name".')
    try:
        pattern = UrlPattern(page.strip())
    except UsageError as error:
        raise UsageError(f"{where}: {error}") from error
    return pattern, [
        _selector(where, page, key, css, lines.get(key)) for key, css in settings.items()
    ]


def _selector(where: str, page: str, key: str, css: object, line: int | None) -> Selector:
    from cssselect import HTMLTranslator, SelectorError

    field = _FIELDS.get(key.lower().replace("-", "_"))
    setting = f"{where}: {key} on line {line}" if line else f"{where}: {key}"
    if not field:
        known = ", ".join(Video.__struct_fields__[:8])
        raise UsageError(f"{setting} is not a field. Fields include {known}.")
    if not isinstance(css, str):
        raise UsageError(f"{setting} must be a CSS selector in quotes.")
    part = _PART.search(css)
    try:
        written = _PART.sub("", css)
        without_tbody = _TBODY.sub("", re.sub(r"^\s*tbody\b", "table", written))
        find, otherwise = (
            etree.XPath(HTMLTranslator().css_to_xpath(each)) for each in (written, without_tbody)
        )
        # A namespace prefix is found to be wrong only when the selector is used.
        find(etree.Element("html"))
    except (SelectorError, etree.XPathError, ValueError) as error:
        raise UsageError(f"{setting}, {css!r}, is not a valid CSS selector: {error}.") from error
    attribute = part[1].lower() if part and part[1] else None
    search = find if written == without_tbody else lambda root: find(root) or otherwise(root)
    return Selector(field, search, attribute, f"{key} = {css!r} on {page}", where)
