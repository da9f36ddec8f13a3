"""HTML as an lxml tree."""

import re
from collections import Counter
from typing import TypeAlias

from lxml import etree

from pipelines.model.fault import Fault
from pipelines.model.rule_ids import RuleId

Element: TypeAlias = etree._Element

_GATHERED = ("script", "meta", "link", "base", "frame", "title", "h1", "main", "article")
_RUNAWAY = 50
_ATTEMPTS = 3
_TEXT = etree.XPath(
    "descendant::text()[not(parent::script or parent::style or parent::noscript)]",
    smart_strings=False,
)

PAST_LIMIT: RuleId = "page-too-large"
MAX_TAGS = 400_000
MAX_LINKS = 50_000
MAX_ATTRIBUTES = 500
MAX_SIGHTINGS = 2_000
# Elements that might be a player, and so are looked at closely.
MAX_EXAMINED = 20_000
MAX_JSON_DEPTH = 200
# Tags that are left open, beyond the 2,048 levels that the HTML parser can nest.
MAX_UNCLOSED = 50_000
# Characters of script data that are searched for videos.
MAX_DATA = 8_000_000
# Levels of values inside values, such as markup in JSON in an attribute.
MAX_REREADS = 4


class Tags:
    """The elements that many readers look for, gathered in one walk instead of one each."""

    def __init__(self, root: Element) -> None:
        self._by_name: dict[str, list[Element]] = {name: [] for name in _GATHERED}
        for element in root.iter(*_GATHERED):
            self._by_name[element.tag].append(element)

    def __getitem__(self, name: str) -> list[Element]:
        return self._by_name[name]


def parse(html: bytes) -> Element:
    """Parse a document in UTF-8.

    The parser gives up at 2,048 levels. Tags that are left open that often become `<br>`.
    """
    flattened = 0
    for _ in range(_ATTEMPTS):
        root, too_deep = _parsed(html)
        if not too_deep:
            return root
        names = "|".join(map(re.escape, _runaway_tags(root)))
        html, count = re.subn(rf"(?i)<(?:{names})(?=[\s>])".encode(), b"<br", html)
        flattened += count
        if flattened > MAX_UNCLOSED:
            break
    raise LimitError("nested elements", MAX_UNCLOSED)


def _parsed(html: bytes) -> tuple[Element, bool]:
    parser = etree.HTMLParser(
        encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(html or b" ", parser)
    if root is None:
        return etree.Element("html"), False
    # Browsers read on after `</html>`, where lxml starts another root.
    root.extend(list(root.itersiblings()))
    last = parser.error_log.last_error
    return root, last is not None and last.type == etree.ErrorTypes.ERR_RESOURCE_LIMIT


def serialised(root: Element) -> bytes:
    """The tree as well-nested HTML in UTF-8."""
    return etree.tostring(root, method="html", encoding="utf-8")


def _runaway_tags(root: Element) -> list[str]:
    open_tags: Counter[str] = Counter()
    element = root
    while len(element):
        element = element[-1]
        open_tags[element.tag] += 1
    return [tag for tag, count in open_tags.items() if count > _RUNAWAY]


def text_of(element: Element) -> str:
    """What a reader sees, with whitespace collapsed."""
    return " ".join("".join(_TEXT(element)).split())  # type: ignore[arg-type]


def word_count(element: Element) -> int:
    return len(" ".join(_TEXT(element)).split())  # type: ignore[arg-type]


def paragraph_words(paragraph: Element) -> int:
    """Count the words of an element that holds no script, quicker than `word_count` can."""
    return len(etree.tostring(paragraph, method="text", encoding="utf-8", with_tail=False).split())


def attributes_of(element: Element) -> dict[str, str]:
    return dict(element.items())  # type: ignore[arg-type]


def names_of(element: Element) -> str:
    """Its tag, classes and id in lower case: what the page's author called it."""
    get = element.get
    return f"{element.tag} {get('class', '')[:500]} {get('id', '')[:200]}".lower()


def past_limit(what: str, limit: int) -> Fault:
    return Fault(PAST_LIMIT, f"over {limit:,} {what}")


class LimitError(Exception):
    def __init__(self, what: str, limit: int) -> None:
        self.fault = past_limit(what, limit)
