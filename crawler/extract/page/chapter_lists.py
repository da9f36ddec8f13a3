"""Find the chapters that a page lists, as times in its text or as links to times in the video."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from urllib.parse import parse_qsl

from lxml import etree

from crawler.extract.document.source import Source
from crawler.extract.document.tree import Element, names_of, text_of
from crawler.extract.page.blocks import HEADINGS
from crawler.extract.page.places import Place
from pipelines.model.sighting import Region
from pipelines.model.video import MAX_DURATION, MAX_TITLE, Chapter
from pipelines.urls import absolute, query_of, without_query
from pipelines.values.chapters import MOST_CHAPTERS, chapter_in, chapters_in
from pipelines.values.durations import seconds
from pipelines.values.plain_text import tidy

_MAY_LIST_CHAPTERS = re.compile(r"0:0[0-5]\b|[?&#;](?:t|start|time|seek|wtime)=\d")
_FIRST_TIME = re.compile(r"(?<![\d:])(?:0?0:)?0?0:0[0-5](?![\d:])")
_TIME_PARAMETERS = ("t", "start", "time", "seek", "wtime")
_LINE_BOXES = frozenset({"p", "div", "li", "tr", "dt", "br", "h2", "h3", "h4", "h5", "h6"})
_NOT_CHAPTERS = re.compile("transcript|comment|schedule|timetable|agenda|programme")
_TURNS_PAGE = re.compile(
    r"^\W*(?:next|prev\w*|older|newer|first|last|end|start)(?: \w+)?\W*$", re.I
)
_WITH_FIRST_TIME = etree.XPath(".//text()[contains(., '0:0')][not(ancestor::script)]")
_MOST_LISTS = 20
_MOST_LEVELS = 5
_MOST_ELEMENTS = 3000


def read_chapter_lists(source: Source, places: list[Place]) -> None:
    """Give each list to the player before it, or else to the first."""
    own = [one for one in places if one.sighting.region != Region.FURNITURE]
    if not (own and _MAY_LIST_CHAPTERS.search(source.html)):
        return
    lists = dict(_timed_lists(source)) | dict(_linked_lists(source, own))
    players, last = {one.player: one for one in own}, own[0]
    for element in source.root.iter() if lists else ():
        last = players.get(element, last)
        if element in lists and (card := last.sighting.card):
            # Of a list that is seen both ways, the one with links says more.
            is_better = not card.chapters or lists[element][0].url
            card.chapters = lists[element] if is_better else card.chapters


def _timed_lists(source: Source) -> Iterator[tuple[Element, list[Chapter]]]:
    texts: Any = _WITH_FIRST_TIME(source.root)
    for text in islice(filter(_FIRST_TIME.search, texts), _MOST_LISTS):
        start: Element = text.getparent()
        if _is_other_list(start):
            continue
        for box in (start, *islice(start.iterancestors(), _MOST_LEVELS)):
            lines = _lines(box)
            if _count_chapters(lines) > 1:
                if chapters := chapters_in(lines):
                    yield start, chapters
                break


def _is_other_list(start: Element) -> bool:
    """Whether a class or the heading above it calls the list a transcript or a timetable."""
    boxes = [start, *islice(start.iterancestors(), _MOST_LEVELS)]
    headings = (x for box in boxes for x in islice(box.itersiblings(preceding=True), 2))
    heading = next((text_of(one) for one in headings if one.tag in HEADINGS), "")
    names = (names_of(one) for one in boxes if one.tag not in ("body", "html", "main", "article"))
    return any(_NOT_CHAPTERS.search(text.lower()) for text in (heading[:40], *names))


def _lines(box: Element) -> list[str]:
    pieces = []
    for event, element in islice(etree.iterwalk(box, ("start", "end")), _MOST_ELEMENTS):
        text = element.text if event == "start" else None if element is box else element.tail
        pieces += ["\n" if element.tag in _LINE_BOXES else " ", text or ""]
    text = "".join(pieces)
    # Markdown keeps a list's lines in one paragraph, parted only by line breaks in the HTML.
    by_tags = "".join(x if x == "\n" else x.replace("\n", " ") for x in pieces)
    return max((by_tags.split("\n"), text.split("\n")), key=_count_chapters)


def _count_chapters(lines: list[str]) -> int:
    return sum(1 for _ in filter(chapter_in, lines))


def _linked_lists(source: Source, places: list[Place]) -> Iterator[tuple[Element, list[Chapter]]]:
    """Links to times in this page, or in one of its videos at their host."""
    players = {one.key: one.player for one in places}
    found: dict[Element, list[Chapter]] = {}
    first_own = None
    for link in source.root.iter("a"):
        href = link.get("href", "")
        if "=" not in href or not (timed := _time_in(href)) or not (title := _label(link)):
            continue
        url = absolute(href, source.base) or ""
        if without_query(url).rstrip("/") == without_query(source.url).rstrip("/"):
            if _leads_elsewhere(link, source.url):
                continue
            first_own = link if first_own is None else first_own
            # A fragment never reaches Google.
            seeks = None if timed[1] else url
            found.setdefault(first_own, []).append(Chapter(timed[0], title, url=seeks))
        elif (player := players.get(source.locate(href).key)) is not None:
            found.setdefault(player, []).append(Chapter(timed[0], title))
    for element, chapters in found.items():
        if len({each.start for each in chapters}) > 1 and not _is_other_list(element):
            yield element, chapters[:MOST_CHAPTERS]


def _leads_elsewhere(link: Element, page_url: str) -> bool:
    """A forum's `t` names a topic, and a list's `start` a row, unless a time stands beside it."""
    names = {name for name, _ in parse_qsl(query_of(link.get("href", "").partition("#")[0]))}
    doubtful = {"start", *(name for name, _ in parse_qsl(query_of(page_url)))}
    if not names & doubtful & {*_TIME_PARAMETERS}:
        return False
    line = next((x for x in link.iterancestors() if x.tag in _LINE_BOXES), link)
    return not _count_chapters(_lines(line))


def _time_in(href: str) -> tuple[int, bool] | None:
    """Give the second at which a link starts a video, and whether its fragment says that."""
    rest, _, fragment = href.partition("#")
    for text, is_fragment in ((query_of(rest), False), (fragment, True)):
        for name, value in parse_qsl(text[:500]):
            if name in _TIME_PARAMETERS and value[:1].isdigit():
                start = seconds(value)
                if start is not None and start <= MAX_DURATION:
                    return start, is_fragment
    return None


def _label(link: Element) -> str | None:
    """Its own words or, if it is only a time, those of its line."""
    text = " ".join(text_of(link).split())
    if own := chapter_in(text):
        return own.title
    # Pages of search results have a `start` too, and their links are numbers or "Next".
    if any(map(str.isalpha, text)) and not _TURNS_PAGE.search(text):
        return tidy(text, MAX_TITLE)
    line = next((x for x in link.iterancestors() if x.tag in _LINE_BOXES), link)
    timed = (chapter_in(each) for each in _lines(line) if text and text in each)
    return next((each.title for each in timed if each), None)
