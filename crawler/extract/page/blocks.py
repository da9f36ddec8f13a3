"""Read a page's text as a visitor sees it, one block at a time, from any element outwards.

Only the few blocks around a player or a heading are ever needed, so the walk is lazy and bounded.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from crawler.extract.document.tree import Element, attributes_of, names_of
from crawler.extract.hints import outline
from crawler.extract.hints import text as hints
from crawler.extract.page.controls import CONTROLS
from pipelines.model.video import MAX_TITLE

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

_INLINE = frozenset(
    {"a", "abbr", "b", "bdi", "big", "cite", "code", "del", "em", "font", "i", "img", "ins", "kbd"}
    | {"mark", "nobr", "q", "s", "samp", "small", "span", "strong", "sub", "sup", "time", "tt"}
    | {"u", "var", "wbr"}
)
_UNREAD = frozenset(
    {"script", "style", "noscript", "template", "svg", "iframe", "video", "audio", "object", "head"}
    | {"nav", "aside", "footer", "dialog", "button", "select", "textarea", "label", "pre", "canvas"}
)
# Text on one side of these says nothing about a player on the other.
_LANDMARKS = frozenset({"article", "main", "aside", "footer", "nav", "dialog", "body", "html"})
_PERMALINK_SIGNS = "¶§🔗\u200b "
_DASHES = ("- ", "\u2013", "\u2014")
_OPENS_LIGHTBOX = ("data-fancybox", "data-lity", "data-fslightbox")
_MAX_STEPS = 600
_MAX_CAPTION_ELEMENTS = 8
_MAX_TEXT = 5_000
_MAX_NAMES = 300
_STYLED_LEVELS = 4


@dataclass(eq=False)
class Block:
    """A paragraph, heading, caption or other line of text."""

    text: str
    # Each run of text, with the element that it is directly in.
    runs: list[tuple[str, Element]]

    @cached_property
    def wrappers(self) -> list[Element]:
        """The element that holds most of the text, and the few around that."""
        holder = max(self.runs, key=lambda run: len(run[0]))[1]
        return [holder, *islice(holder.iterancestors(), _STYLED_LEVELS - 1)]

    @cached_property
    def heading(self) -> Element | None:
        """Its `h1` to `h6` element. A paragraph that is only set in one is no heading."""
        heading = next((one for one in self.wrappers if one.tag in HEADINGS), None)
        return heading if len(self.text) <= 2 * MAX_TITLE else None

    @cached_property
    def is_heading(self) -> bool:
        """Whether it is a heading, or a short line whose class says that it is one."""
        if self.heading is not None:
            return True
        classes = (one.get("class") for one in self.wrappers[:2])
        return len(self.text) <= MAX_TITLE and any(map(_names_title, filter(None, classes)))

    @property
    def level(self) -> int:
        """1 to 6 for a heading element, and 7 for any other block."""
        return len(HEADINGS) + 1 if self.heading is None else int(self.heading.tag[1])

    @property
    def is_bold(self) -> bool:
        return self._share_in("b", "strong", "dt", "summary", "button") > 0.9

    @cached_property
    def is_caption(self) -> bool:
        return any(
            one.tag == "figcaption"
            or hints.CAPTION.search(one.get("class", "")[:_MAX_NAMES].lower())
            for one in self.wrappers[:3]
        )

    @cached_property
    def link(self) -> Element | None:
        """The link that makes up most of its text."""
        if self._share_in("a") < 0.7:
            return None
        holder = self.wrappers[0]
        link = holder if holder.tag == "a" else next(holder.iterancestors("a"), None)
        # One that leads nowhere is a button, and often wraps a whole card.
        if link is None or link.get("href", "#") in ("#", ""):
            return None
        # So is one that runs a script or opens a lightbox.
        is_button = link.get("href", "").startswith("javascript:") or any(
            name in link.attrib for name in _OPENS_LIGHTBOX
        )
        return None if is_button else link

    @property
    def style(self) -> tuple[str, str]:
        """Equal for blocks that a page's author set alike."""
        element = next((one for one in self.wrappers if one.tag not in _INLINE), self.wrappers[0])
        return element.tag, element.get("class", "")

    @cached_property
    def opening(self) -> "Block | None":
        """The words in bold that head its text, as in `<b>Launch day</b> - down she went`."""
        if len(self.runs) < 2:
            return None
        # Before a colon they may only label a fact, such as a date, unless a sentence follows.
        words, rest = self.runs[0][0], self.runs[1][0]
        is_set_off = ":" in (words[-1], rest[0]) or (" " in words and rest[0].isupper())
        if not ((is_set_off and self.text.endswith(".")) or rest.startswith(_DASHES)):
            return None
        opening = Block(words.rstrip(":"), self.runs[:1])
        return opening if opening.is_bold else None

    def is_in(self, container: Element) -> bool:
        holder = self.wrappers[0]
        return holder is container or container in holder.iterancestors(container.tag)

    def _share_in(self, *tags: str) -> float:
        inside = sum(
            len(text)
            for text, holder in self.runs
            if holder.tag in tags or next(holder.iterancestors(*tags), None) is not None
        )
        return inside / sum(len(text) for text, _ in self.runs)


def blocks_from(
    start: Element,
    *,
    backwards: bool = False,
    enter: bool = False,
    within: Element | None = None,
    stops: Container[Element] = (),
    tile: Element | None = None,
) -> Iterator[Block]:
    """The blocks after `start`, or before it, the nearest first.

    With `enter` the walk begins inside `start`. It ends at one of `stops`, and on leaving `within`.
    Without `within`, it ends at the far side of a landmark such as `<article>` or `<nav>`. Inside
    a gallery's `tile`, even a footer is read if it has a heading or a title.
    """
    pieces: list[tuple[str, Element]] = []
    for piece in _walk(start, backwards, enter, within, stops, tile):
        if piece:
            pieces.append(piece)
        elif pieces:
            if block := _block(pieces[::-1] if backwards else pieces):
                yield block
            pieces = []


def are_alike(blocks: Iterable[Block | None], fits: Callable[[Block], bool]) -> bool:
    """Whether the blocks all exist, fit and are set in one style."""
    styles = {block.style if block and fits(block) else None for block in blocks}
    return len(styles) == 1 and None not in styles


def text_in(element: Element) -> str:
    """What a visitor reads in an element, without permalink signs and hidden parts."""
    return " ".join(block.text for block in blocks_from(element, enter=True, within=element))


def _is_unread(element: Element) -> bool:
    """Whether an element is invisible, or holds something other than content."""
    if element.tag in _UNREAD:
        return not (element.tag == "button" and _heads_panel(element))
    # MkDocs gives a folded callout only its kind as a class.
    if element.tag == "details" and (
        element.get("class") in ("note", "tip", "info", "warning", "danger")
        or outline.TRANSCRIPT.search((element.findtext("summary") or "").lower())
    ):
        return True
    for name, value in attributes_of(element).items():
        if name in ("class", "id", "role"):
            names = value[:_MAX_NAMES].lower()
            if hints.CLUTTER.search(names) or (
                element.tag in _INLINE and hints.BADGE.search(names)
            ):
                return True
        elif name == "hidden" or (name == "aria-hidden" and value == "true" and not len(element)):
            return True
        elif name == "href" and "#" in value and not len(element):
            return not any(map(str.isalnum, element.text or ""))
    return False


def _heads_panel(button: Element) -> bool:
    """Whether a button holds the heading of a panel that it unfolds."""
    is_in_heading = next(button.iterancestors(*HEADINGS), None) is not None
    return is_in_heading or hints.ACCORDION.search(names_of(button)) is not None


def _heads(tile: Element | None, element: Element) -> bool:
    if tile is None or element.get("hidden") == CONTROLS:
        return False
    if tile not in element.iterancestors(tile.tag):
        return False
    classes = (one.get("class", "") for one in islice(element.iter("*"), _MAX_CAPTION_ELEMENTS))
    is_titled = any("title" in names and _names_title(names) for names in classes)
    return is_titled or next(element.iter(*HEADINGS), None) is not None


def _walk(
    node: Element,
    backwards: bool,
    enter: bool,
    within: Element | None,
    stops: Container[Element],
    tile: Element | None,
) -> Iterator[tuple[str, Element] | None]:
    """Yield each run of text with its element, and None wherever a block ends."""
    after_break = False
    for step in range(_MAX_STEPS):
        tag = node.tag
        if tag == "br":
            # One line break is a space, and two in a row end a paragraph.
            if enter:
                yield None if after_break or _ends_bold_line(node) else (" ", node)
            after_break = True
        elif tag not in _INLINE or (tag == "span" and _names_title(node.get("class", ""))):
            yield None
        if enter and step and node in stops:
            break
        if enter:
            if step and _is_unread(node) and not _heads(tile, node):
                enter = False
                continue
            holder, following = node, next(reversed(node) if backwards else iter(node), None)
            text = following.tail if backwards and following is not None else node.text
        else:
            parent = node.getparent()
            if parent is None or node is within or (within is None and tag in _LANDMARKS):
                break
            holder, following = parent, node.getprevious() if backwards else node.getnext()
            if backwards:
                text = parent.text if following is None else following.tail
            else:
                text = node.tail
        if text:
            yield text[:_MAX_TEXT], holder
            after_break = after_break and text.isspace()
        node, enter = (holder, False) if following is None else (following, True)
    yield None


def _ends_bold_line(line_break: Element) -> bool:
    """Whether a paragraph opens with a bold or linked line, which then serves as its heading."""
    bold, paragraph = line_break.getprevious(), line_break.getparent()
    if bold is None or paragraph is None or bold.tag not in ("b", "strong", "a"):
        return False
    is_alone = not f"{bold.tail or ''}{paragraph.text or ''}".strip()
    return is_alone and bold.getprevious() is None and paragraph.tag not in HEADINGS


def _block(pieces: list[tuple[str, Element]]) -> Block | None:
    runs = [(run, holder) for text, holder in pieces if (run := text.strip())]
    if not runs:
        return None
    texts = [pieces[0][0], *(_set_apart(*pair) for pair in pairwise(pieces))]
    text = " ".join("".join(texts).split()).rstrip(_PERMALINK_SIGNS).removesuffix(" #")
    return Block(text, runs) if any(map(str.isalnum, text)) else None


def _set_apart(before: tuple[str, Element], piece: tuple[str, Element]) -> str:
    """A style sheet often puts a span on a line of its own, so no space comes before it."""
    text, holder = piece
    is_new_line = holder.tag in ("span", "small") and text[0].isupper() and before[0][-1].islower()
    return f" {text}" if is_new_line else text


def _names_title(classes: str) -> bool:
    return hints.TITLE.search(classes[:_MAX_NAMES].lower()) is not None
