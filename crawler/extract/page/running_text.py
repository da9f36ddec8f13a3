"""Count how much of a page's main content is about something other than its video.

Transcripts, comments and teasers for other pages go with any watch page, so they do not count.
"""

import re
from collections.abc import Collection
from itertools import islice

from lxml import etree

from crawler.extract.document.tree import Element, attributes_of, names_of
from crawler.extract.hints import outline as hints
from pipelines.model.sighting import Placement

_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_LABELS = _HEADINGS | {"strong", "b"}
_APART_TAGS = frozenset({"aside", "nav", "header", "footer", "dialog", "details"})
_SKIPPED_TAGS = _APART_TAGS | (
    {"a", "script", "style", "noscript", "template", "svg", "video", "iframe", "object"}
    | {"button", "label", "select", "textarea"}
)
_APART_ROLES = ("complementary", "navigation", "contentinfo", "dialog", "alertdialog")
_NAMING_ATTRIBUTES = ("class", "id", "itemprop", "aria-label")
_HIDDEN_STYLE = re.compile(r"display:\s*none")
_TIMESTAMP = re.compile(r"\s*[\[(]?\d{1,2}:\d\d[\d:\])]*\s*")
_TURN = re.compile(r"\s*(?!Note|Tip|Update|Warning|Example)((?:[^\W\da-z][\w.'-]*\s?){1,3}):")
# In words.
_LONGEST_INTRODUCTION = 60
# Chinese, Japanese and Thai have no spaces between words.
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_CHARACTERS_PER_WORD = 2
# In characters. A shorter run of text is a label or a date, unless it is part of a paragraph.
_SHORTEST_RUN = 40
_LONGEST_LABEL = 50
_LONGEST_KICKER = 25
_LONGEST_TEASER = 500
_LONGEST_NAMES = 800
_MOST_ELEMENTS = 40
_ELEMENTS_BEFORE_LINK = 12
_SMALLEST_PICTURE = 200
_WRAPPERS = 4


class RunningText:
    """One pass over the main content, which also notes what comes before each player."""

    def __init__(self, content: Element, spine: Collection[Element]) -> None:
        """`spine` is the page's heading, its player and their ancestors, which always count."""
        self.words = self.pictures = 0
        # The subheadings in lower case. A long one is empty.
        self.headings: list[str] = []
        self.has_transcript = False
        # The names that have opened a paragraph, as in "Ana: Hello".
        self._speakers: set[str] = set()
        self._content = content
        self._spine = spine
        self._apart: dict[Element, bool] = dict.fromkeys((content, *spine), False)
        # In a gallery, the main player's tile looks as much like a teaser as the others do.
        self._own_tiles = {_kind_of(x) for x in spine if x.get("class") and _is_teaser(x)}
        # Nor is a player set apart by wrappers that the main player has too, such as a library's.
        self._own_wrappers = {_wrapping(x) for x in spine if _says_apart(x)}
        self._holders: set[Element] = set()
        self._placements: dict[Element, Placement] = {}

    def read(self, players: Collection[Element], most_words: int) -> dict[Element, Placement]:
        """Count up to `most_words`, and return the placement of each player in the content."""
        holders = {*self._spine, *(one for player in players for one in player.iterancestors())}
        self._holders = {*holders, *players}
        walk = etree.iterwalk(self._content, events=("start",))
        for _, element in walk:
            if self.words >= most_words:
                break
            if element in players:
                self._place(element)
            if (tag := element.tag) in _SKIPPED_TAGS:
                if element not in holders:
                    walk.skip_subtree()
            elif tag in _LABELS:
                self._read_label(element)
            elif tag == "img":
                self.pictures += _is_large(element) and not self._is_apart(element)
            elif (text := element.text) and (len(text) >= _SHORTEST_RUN or tag in ("p", "li")):
                self._add(text, element)
            if (tail := element.tail) and len(tail) >= _SHORTEST_RUN and element not in self._spine:
                self._add(tail, element)
        self.words = min(self.words, most_words)
        for player in players:
            if player not in self._placements and self._content in player.iterancestors():
                self._place(player)
        return self._placements

    def _place(self, player: Element) -> None:
        position, aside = len(self._placements) + 1, self._is_apart(player)
        self._placements[player] = Placement(position, self.words, self.pictures, aside)

    def _add(self, text: str, element: Element) -> None:
        """Count a text that is in or right after an element."""
        if text.isspace() or self._is_apart(element) or _is_timed(text, element):
            return
        if not self._is_spoken(text, element):
            unspaced = 0 if text.isascii() else len(_UNSPACED.findall(text))
            self.words += len(text.split()) + unspaced // _CHARACTERS_PER_WORD

    def _is_spoken(self, text: str, element: Element) -> bool:
        """Whether a speaker has a second turn in this text, below a player that leads the page."""
        player = next(iter(self._placements.values()), None)
        if not player or player.words > _LONGEST_INTRODUCTION:
            return False
        label = element.text if element.tag in _LABELS else ""
        if not (turn := _TURN.match(f"{label or ''}{text[:_LONGEST_LABEL]}")):
            return False
        is_known = turn[1] in self._speakers
        self._speakers.add(turn[1])
        return is_known

    def _is_apart(self, element: Element) -> bool:
        """Whether it is, or is inside, a transcript, comment, teaser or piece of furniture."""
        unknown = []
        one: Element | None = element
        while one is not None and one not in self._apart:
            unknown.append(one)
            one = one.getparent()
        apart = one is not None and self._apart[one]
        for one in reversed(unknown):
            apart = self._apart[one] = apart or self._sets_apart(one) or self._is_item(one)
        return apart

    def _sets_apart(self, box: Element) -> bool:
        if not _says_apart(box):
            return False
        return box not in self._holders or _wrapping(box) not in self._own_wrappers

    def _is_item(self, box: Element) -> bool:
        return _is_in_row_of_articles(box) or (
            _is_teaser(box) and _kind_of(box) not in self._own_tiles
        )

    def _read_label(self, label: Element) -> None:
        """A heading or a bold line below the player can set the section after it apart."""
        is_heading = label.tag in _HEADINGS
        # On a page with no `h1`, a later heading such as "Transcript" may pass for its own.
        is_title = label in self._spine and (label.tag == "h1" or not self._placements)
        if is_title or not (is_heading or self._placements) or self._is_apart(label):
            return
        text = _short_text(label, _LONGEST_LABEL) or ""
        if self._placements and (
            hints.TRANSCRIPT.search(text) or (is_heading and hints.COMMENTS.search(text))
        ):
            self.has_transcript |= hints.TRANSCRIPT.search(text) is not None
            self._apart |= dict.fromkeys(self._section_of(label), True)
        elif is_heading and self._placements and hints.MORE_VIDEOS.search(text):
            # An article goes on below an inset of related links.
            boxes = (one for one in self._section_of(label) if one.tag != "p")
            self._apart |= dict.fromkeys(boxes, True)
        elif is_heading and label.find("a") is None:
            self.headings.append(text)

    def _section_of(self, label: Element) -> list[Element]:
        """Return the elements from a label, or its wrapper, to the next heading of its rank."""
        start = label
        for box in islice(label.iterancestors(), _WRAPPERS):
            if box in self._spine or not _short_text(box, _LONGEST_LABEL):
                break
            start = box
        rank = label.tag if label.tag in _HEADINGS else "h6"
        section = [start]
        for sibling in start.itersiblings():
            if sibling.tag in _HEADINGS and sibling.tag <= rank:
                break
            section.append(sibling)
        return section


def _short_text(element: Element, longest: int) -> str | None:
    """Return its text in lower case, or None if it is longer. The cost is bounded by `longest`."""
    text = ""
    for count, one in enumerate(element.iter()):
        tail = one.tail if count else None
        text = " ".join(f"{text} {one.text or ''} {tail or ''}"[: 20 * longest].split())
        if len(text) > longest or count > _MOST_ELEMENTS:
            return None
    return text.lower()


def _says_apart(element: Element) -> bool:
    if element.tag in _APART_TAGS:
        return True
    if not (attributes := attributes_of(element)):
        return False
    if _is_hidden(element) or attributes.get("role") in _APART_ROLES:
        return True
    names = " ".join([attributes[name] for name in _NAMING_ATTRIBUTES if name in attributes])
    names = names[:_LONGEST_NAMES].lower()
    return hints.BESIDE_CONTENT.search(names) is not None and any(
        hints.BESIDE_CONTENT.search(name) and not hints.DESCRIBING_CLASS.search(name)
        for name in names.split()
    )


def _is_hidden(element: Element) -> bool:
    return "hidden" in element.attrib or bool(_HIDDEN_STYLE.search(element.get("style", "")))


def _wrapping(box: Element) -> tuple[str, str | None, bool]:
    return *_kind_of(box), _is_hidden(box)


def _kind_of(box: Element) -> tuple[str, str | None]:
    return box.tag, box.get("class")


def _is_in_row_of_articles(box: Element) -> bool:
    """Comments are set so."""
    neighbours = (box.getprevious(), box.getnext()) if box.tag == "article" else ()
    return any(one is not None and one.tag == "article" for one in neighbours)


def _is_teaser(box: Element) -> bool:
    is_box = box.tag in ("article", "div", "li") and len(box) > 0
    return is_box and _opens_with_link(box) and _short_text(box, _LONGEST_TEASER) is not None


def _opens_with_link(box: Element) -> bool:
    """Whether a link to another page stands by itself before any text but a short label."""
    before = 0
    for one in islice(box.iter(), _ELEMENTS_BEFORE_LINK):
        if one.tag == "a" and "#" not in one.get("href", "#"):
            return not (one.tail or "").strip()
        before += len((one.text or "").strip())
        if before > _LONGEST_KICKER:
            break
    return False


def _is_timed(text: str, element: Element) -> bool:
    """Whether a time comes first in the line, in an element of its own or not."""
    if _TIMESTAMP.match(text):
        return True
    label = element.getprevious() if text == element.text else element
    return label is not None and _TIMESTAMP.fullmatch(label.text or "") is not None


def _is_large(image: Element) -> bool:
    width = image.get("width", "")[:5]
    if width.isdecimal():
        return int(width) >= _SMALLEST_PICTURE
    return not hints.ICON.search(f"{names_of(image)} {image.get('src', '')[:300].lower()}")
