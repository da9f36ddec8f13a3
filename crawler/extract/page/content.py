"""Find a page's own heading, its main content and the paragraphs that open it."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import region_of
from crawler.extract.document.tree import Element, names_of
from crawler.extract.hints import layout, outline
from crawler.extract.page import phrasing
from crawler.extract.page.blocks import HEADINGS, Block, blocks_from, text_in
from pipelines.model.sighting import Region
from pipelines.model.video import MAX_TITLE, UrlKind
from pipelines.urls import absolute, bare_host, is_home_url, path_and_query
from pipelines.values.clutter import is_list_of_times_or_names
from pipelines.values.plain_text import phrase, tidy, title_parts

MAX_PARAGRAPH = 1_000

_MAX_H1S = 8
_MAX_SUBHEADINGS = 12
_MAX_CANDIDATES = 3
_MAX_BLOCKS = 40
_MAX_LINES = 4
_MAX_BYLINE = 40
_MAX_EXTRAS_WORDS = 4
_IN_MAIN = 2
_PLACES = {Region.MAIN: _IN_MAIN, Region.BODY: 1}


class _Heading(NamedTuple):
    element: Element
    text: str
    in_title: bool
    # It is the last of the title's parts, which is where most sites put their name.
    ends_title: bool
    is_h1: bool
    # 2 in the main region, 1 elsewhere in the body, and 0 in a header or sidebar.
    place: int

    def merit(self) -> tuple[int, ...]:
        return self.in_title, not self.ends_title, self.is_h1, self.place


class Content:
    """The part of a page that is its own, as opposed to the site's."""

    def __init__(self, source: Source, titles: Iterable[str], canonical: str | None) -> None:
        self._source = source
        self._own_urls = {_page_key(url) for url in (source.url, canonical) if url}
        titles = list(titles)
        self._titles = [f" {phrase(title)} " for title in titles]
        self._parts = {phrase(part) for title in titles for part in (title, *title_parts(title))}
        self._endings = {phrase(part) for title in titles for part in title_parts(title)[1:][-1:]}
        self._site_name = phrase(source.meta.get("og:site_name", ""))

    @cached_property
    def headings(self) -> dict[Element, str]:
        """The elements that could be the page's own heading, the likeliest first."""
        return {one.element: one.text for one in self._candidates[:_MAX_CANDIDATES]}

    @property
    def heading_outranks_title(self) -> bool:
        """Whether the first of `headings` names the page better than its title does.

        A title that has no word of the only `h1`, and no second part, is likely the site's name.
        """
        if not self._candidates or self._candidates[0].in_title:
            return bool(self._candidates)
        title_words = set(" ".join(self._titles).split())
        is_unrelated = title_words.isdisjoint(phrase(self._candidates[0].text).split())
        return bool(self._only_h1) and is_unrelated and not self._endings

    @property
    def page_headings(self) -> set[Element]:
        """The headings that name the page or the site, and so are no card's."""
        return {one.element for one in self._candidates if one.in_title or one is self._only_h1}

    @property
    def heading(self) -> Element | None:
        return next(iter(self.headings), None)

    @cached_property
    def element(self) -> Element:
        """The article that the heading is in, else `<main>`, else the body."""
        article = (
            None if self.heading is None else next(self.heading.iterancestors("article"), None)
        )
        players = (one for one, seen in self._source.placed if seen.region == Region.MAIN)
        if article is not None and any(article in one.iterancestors("article") for one in players):
            return article
        return self._scope

    def lead(self, players: Collection[Element]) -> list[str]:
        """The first paragraphs after the heading. `players` has one for each video.

        Among several videos, short lines are labels, and the text after the last closes the page.
        """
        has_one_video = len(players) <= 1
        stops = () if has_one_video else list(players)[-1:]
        # A heading outside `<main>` may be the site's, with its tagline and menu after it.
        scope, heading = self._scope, self.heading
        is_top = heading is not None and (heading.tag == "h1" or heading in self.page_headings)
        if heading is not None and is_top and scope in heading.iterancestors(scope.tag):
            blocks = blocks_from(heading, within=scope, stops=stops)
        else:
            blocks = blocks_from(scope, enter=True, within=scope, stops=stops)
        return paragraphs(self._until_teasers(islice(blocks, _MAX_BLOCKS)), has_one_video)

    def owns(self, element: Element) -> bool:
        """Whether an element is part of the page's own content, and not of a comment or teaser."""
        for box in islice(element.iterancestors(), _MAX_BLOCKS):
            if box is self.element:
                break
            if box.tag in ("article", "li", "tr"):
                is_byline = (
                    box.tag == "li" and box.find("a") is None and len(text_in(box)) < _MAX_BYLINE
                )
                if not is_byline and self.headings.keys().isdisjoint(box.iter(*HEADINGS)):
                    return False
            elif box.tag in ("aside", "nav") or _is_beside_content(names_of(box)):
                return False
        return self.element.tag != "body" or region_of(element) != Region.FURNITURE

    def other_page(self, links: Iterable[Element | None]) -> str | None:
        """The first page of this site that the links lead to, other than this and the home page."""
        for link in links:
            url = None if link is None else absolute(link.get("href", ""), self._source.base)
            if not url or _page_key(url) in self._own_urls or is_home_url(url):
                continue
            is_on_site = any(key.startswith(f"{bare_host(url)}/") for key in self._own_urls)
            if is_on_site and self._source.locate(url).kind == UrlKind.UNKNOWN:
                return url
        return None

    @cached_property
    def _scope(self) -> Element:
        source = self._source
        return next(iter(source.tags["main"] or source.root.findall("body")), source.root)

    @cached_property
    def _candidates(self) -> list[_Heading]:
        found = list(filter(None, map(self._candidate, self._source.tags["h1"][:_MAX_H1S])))
        if not any(one.in_title and not one.ends_title and one.place == _IN_MAIN for one in found):
            elements = islice(self._scope.iter("h2", "h3"), _MAX_SUBHEADINGS)
            lesser = list(filter(None, map(self._candidate, elements)))
            # A lesser heading heads the page if the title repeats it, or if nothing else does.
            is_headed = any(one.in_title and not one.ends_title for one in found)
            found += [one for one in lesser if one.in_title] or ([] if is_headed else lesser[:1])
        found.sort(key=_Heading.merit, reverse=True)
        own = self._last_before_player([one for one in found if one.in_title and one.place])
        return sorted(found, key=lambda one: one is not own)

    def _last_before_player(self, headings: list[_Heading]) -> _Heading | None:
        """A page shows the site's name before its own heading, whichever its title has first."""
        player = next((one for one, seen in self._source.placed if seen.region in _PLACES), None)
        if len({phrase(one.text) for one in headings}) < 2 or player is None:
            return None
        by_element = {one.element: one for one in headings}
        before = takewhile(
            lambda one: one is not player, self._source.root.iter(*HEADINGS, player.tag)
        )
        return next((by_element[one] for one in reversed(list(before)) if one in by_element), None)

    @property
    def _only_h1(self) -> _Heading | None:
        h1s = [one for one in self._candidates if one.is_h1 and one.place]
        return h1s[0] if h1s and h1s == self._candidates[:1] else None

    def _candidate(self, element: Element) -> _Heading | None:
        text = tidy(text_in(element), MAX_TITLE)
        words, link = phrase(text), link_of(element)
        if not text or words == self._site_name or self._leads_home(link):
            return None
        in_title = words in self._parts or any(
            f" {words} " in title and 2 * len(words) > len(title) for title in self._titles
        )
        if not in_title and (self.other_page([link]) or not phrasing.as_title(text)):
            return None
        place = _PLACES.get(region_of(element), 0)
        if not (in_title or place or element.tag == "h1"):
            return None
        return _Heading(element, text, in_title, words in self._endings, element.tag == "h1", place)

    def _leads_home(self, link: Element | None) -> bool:
        if link is None or link.get("href", "#").startswith("#"):
            return False
        url = absolute(link.get("href", ""), self._source.base)
        return link.get("rel") == "home" or bool(url and is_home_url(url))

    def _until_teasers(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            if opens_extras(block) or (block.heading is not None and self.other_page([block.link])):
                return
            yield block


def _is_beside_content(names: str) -> bool:
    return "comment" in names or layout.TEASER.search(names) is not None


def opens_extras(block: Block) -> bool:
    """Whether it is the heading of comments, a transcript or suggested videos."""
    if block.heading is None or block.text.count(" ") >= _MAX_EXTRAS_WORDS:
        return False
    text = block.text.lower()
    return any(x.search(text) for x in (outline.COMMENTS, outline.TRANSCRIPT, outline.MORE_VIDEOS))


def paragraphs(blocks: Iterable[Block], joins_lines: bool = True) -> list[str]:
    """The first blocks of running text or, if there are none, the short lines put together."""
    prose: list[str] = []
    lines: list[str] = []
    gap = 0
    for block in blocks:
        # Once there is a paragraph, a run of other lines shows that the text is over.
        if prose and (gap := gap + 1) > _MAX_LINES:
            break
        text = block.text
        if block.heading is not None and not text.endswith("."):
            continue
        if phrasing.is_aside(text) or phrasing.is_dateline(text) or block.link is not None:
            continue
        if is_list_of_times_or_names(text) or _captions_a_photo(block):
            continue
        if phrasing.is_prose(text):
            prose.append(text)
            gap = 0
        elif not block.is_heading and phrasing.as_title(text) and not _is_data_cell(block):
            lines.append(text.rstrip(":"))
        if len(prose) == _MAX_CANDIDATES:
            break
    if joins_lines and not prose and (joined := ". ".join(lines[:_MAX_LINES])).count(" ") > 1:
        prose.append(joined)
    return list(filter(None, (tidy(text, MAX_PARAGRAPH) for text in prose)))


def _is_data_cell(block: Block) -> bool:
    """Whether it is in a table with header cells, which one that only lays out a page lacks."""
    table = next(block.wrappers[0].iterancestors("table"), None)
    return table is not None and next(table.iter("th"), None) is not None


def _captions_a_photo(block: Block) -> bool:
    figure = next((one for one in block.wrappers if one.tag == "figure"), None)
    if figure is None or not block.is_caption or figure.find(".//img") is None:
        return False
    return next(figure.iter("video", "iframe", "button"), None) is None


def link_of(heading: Element) -> Element | None:
    return next(heading.iter("a"), next(heading.iterancestors("a"), None))


def _page_key(url: str) -> str:
    """The same for the usual spellings of one page's URL."""
    path = path_and_query(url).removesuffix(".html").removesuffix("/index").rstrip("/")
    return f"{bare_host(url)}{path}/"
