"""Count how much of a page's main content is about something other than its video.

Transcripts, comments and teasers for other pages go with any watch page, so they do not count.
"""

import re
from collections.abc import Collection
from itertools import islice

from crawler.extract.tree import Element, names_of, paragraph_words, text_of
from pipelines.model.outline import MOST_WORDS, Placement

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_LABELS = _HEADINGS | {"summary", "strong", "b"}
_APART_TAGS = frozenset({"aside", "nav", "footer", "dialog", "details"})
_TEXTLESS_TAGS = frozenset(
    {"a", "script", "style", "noscript", "template", "svg", "video", "iframe", "object"}
    | {"button", "label", "select", "textarea"}
)
_APART_ROLES = ("complementary", "navigation", "contentinfo", "dialog", "alertdialog")
_APART_NAMES = re.compile(
    r"(?<![a-z])(?<!has-)(?<!with-)(?<!no-)(?<!tag-)(?<!category-)"
    r"(?:transcript\w*|comments?|commentlist|replies|disqus|related\w*|recommend\w*|up-?next"
    r"|playlist|teasers?|sidebar|footer|cookies?|consent|newsletter|modal|author)(?![a-z])"
)
_TRANSCRIPT = re.compile(
    r"trans[ck]ri[pbcçt]|trascrizione|transkrypcja|расшифровка|транскри|стенограмма"
    r"|文字起こし|文字稿|逐字稿"
)
_COMMENTS = re.compile(
    r"\b(?:comment(?:s|i|aires?)?|coment[aá]rios?|kommentare?|replies|responses)\b|комментари"
)
_MORE_VIDEOS = re.compile(
    r"\b(?:related|recommended|up next|watch next|you (?:may|might) also|relacionados|similaires"
    r"|ähnliche|weitere|correlati|похожие|(?:more|other|latest|popular|más|otros|autres) vid[eé]os"
    r"|more (?:from|episodes|like))\b"
)
_ICON = re.compile(r"icon|logo|avatar|\.svg")
_TIMESTAMP = re.compile(r"\s*[\[(]?\d{1,2}:\d\d[\d:\])]*\s*")
# Chinese, Japanese and Thai have no spaces between words.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_CHARACTERS_PER_WORD = 2
# A shorter run of text is a label, a date or a menu entry, unless it is part of a paragraph.
_SHORTEST_RUN = 40
_LONGEST_LABEL = 50
_LONGEST_TEASER = 80
_SMALLEST_PICTURE = 200
_WRAPPERS = 4


class RunningText:
    """One pass over the main content, which also notes what comes before each player."""

    def __init__(self, content: Element, spine: Collection[Element]) -> None:
        """`spine` is the elements around the page's heading and player, which always count."""
        self.words = self.pictures = 0
        self._content = content
        self._spine = spine
        self._apart: dict[Element, bool] = dict.fromkeys((content, *spine), False)
        self._too_large: set[Element] = set()

    def read(self, players: Collection[Element]) -> dict[Element, Placement]:
        placements: dict[Element, Placement] = {}
        for element in self._content.iter():
            if element in players:
                aside = self._is_apart(element)
                placements[element] = Placement(
                    len(placements) + 1, self.words, self.pictures, aside
                )
            if self.words < MOST_WORDS:
                self._count(element, after_player=bool(placements))
            elif len(placements) == len(players):
                break
        self.words = min(self.words, MOST_WORDS)
        return placements

    def _count(self, element: Element, after_player: bool) -> None:
        tag, text, tail = element.tag, element.text, element.tail
        if tag in _LABELS:
            self._read_label(element, after_player)
        elif tag == "img":
            self.pictures += _is_large(element) and self._is_content(element)
        elif text and (len(text) >= _SHORTEST_RUN or tag in ("p", "li")):
            self._add(text, element, element)
        if tail and len(tail) >= _SHORTEST_RUN and element not in self._spine:
            self._add(tail, element.getparent(), element)

    def _add(self, text: str, holder: Element | None, beside: Element) -> None:
        if holder is None or text.isspace() or not self._is_content(holder):
            return
        is_timed = _TIMESTAMP.match(text) or _TIMESTAMP.fullmatch(beside.text or "")
        if not (is_timed or self._is_apart(beside)):
            unspaced = 0 if text.isascii() else len(_UNSPACED.findall(text))
            self.words += len(text.split()) + unspaced // _CHARACTERS_PER_WORD

    def _is_content(self, element: Element) -> bool:
        near = (element, *islice(element.iterancestors(), _WRAPPERS))
        return not any(one.tag in _TEXTLESS_TAGS for one in near) and not self._is_apart(element)

    def _is_apart(self, element: Element) -> bool:
        """Whether it is, or is inside, a transcript, comment, teaser or piece of furniture."""
        unknown = []
        one: Element | None = element
        while one is not None and one not in self._apart:
            unknown.append(one)
            one = one.getparent()
        apart = one is not None and self._apart[one]
        for one in reversed(unknown):
            apart = self._apart[one] = apart or _says_apart(one)
        return apart

    def _read_label(self, label: Element, after_player: bool) -> None:
        """A heading can set the section below it apart, or show that its box is a teaser."""
        if label.tag == "h1" and label in self._spine:
            return
        if label.tag in _HEADINGS and _leads_elsewhere(label):
            self._set_teaser_apart(label)
        elif after_player and len(text := text_of(label).lower()) <= _LONGEST_LABEL:
            is_heading = label.tag in _HEADINGS
            if _TRANSCRIPT.search(text) or (is_heading and _COMMENTS.search(text)):
                self._apart |= dict.fromkeys(self._section_of(label), True)
            elif is_heading and _MORE_VIDEOS.search(text):
                # An article goes on below an inset of related links.
                boxes = (one for one in self._section_of(label) if one.tag != "p")
                self._apart |= dict.fromkeys(boxes, True)

    def _set_teaser_apart(self, heading: Element) -> None:
        for box in islice(heading.iterancestors(), _WRAPPERS):
            if box in self._spine or box in self._too_large:
                return
            if paragraph_words(box) > _LONGEST_TEASER:
                self._too_large.add(box)
                return
            self._apart[box] = True

    def _section_of(self, label: Element) -> list[Element]:
        """The elements from a label to the next heading of its rank."""
        start = label
        for box in islice(label.iterancestors(), _WRAPPERS):
            if box in self._spine or paragraph_words(box) > paragraph_words(label) + 2:
                break
            start = box
        rank = label.tag if label.tag in _HEADINGS else "h6"
        section = [start]
        for sibling in start.itersiblings():
            if (sibling.tag in _HEADINGS and sibling.tag <= rank) or self._apart.get(sibling):
                break
            section.append(sibling)
        return section


def _says_apart(element: Element) -> bool:
    return (
        element.tag in _APART_TAGS
        or element.get("role") in _APART_ROLES
        or element.get("itemprop") in ("transcript", "comment")
        or _APART_NAMES.search(names_of(element)) is not None
    )


def _leads_elsewhere(heading: Element) -> bool:
    links = (*islice(heading.iter("a"), 2), *heading.iterancestors("a"))
    return any((href := link.get("href")) and "#" not in href for link in links)


def _is_large(image: Element) -> bool:
    width = image.get("width", "")[:5]
    if width.isdecimal():
        return int(width) >= _SMALLEST_PICTURE
    return not _ICON.search(f"{names_of(image)} {image.get('src', '')[:300]}")
