"""Another tool's sitemap, parsed strictly and edited as bytes, so that all else stays as it is.

It uses expat because lxml does not tell where an element lies in its file.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple
from xml.parsers import expat

from exporters.xmlio import namespaces
from exporters.xmlio.xml_reading import NotASitemap, SitemapError

# A comment before a `url` records what vidmap put there, and so what it may take away.
OWN_VIDEOS = "vidmap: videos"
OWN_PAGE = "vidmap: page"

_RECORDS = {"urlset": "url", "sitemapindex": "sitemap"}
_START_TAG = re.compile(rb"""<([^\s/>]+)(?:"[^"]*"|'[^']*'|[^>"'])*>""")
_SPACE = b" \t\r\n"


class Edit(NamedTuple):
    start: int
    end: int
    text: bytes = b""


class Span(NamedTuple):
    """An element or comment, with the white space before it."""

    start: int
    end: int


_NOWHERE = Span(0, 0)


@dataclass(slots=True)
class Item:
    """A `url` or a `sitemap`."""

    span: Span = _NOWHERE
    loc: str = ""
    videos: list[Span] = field(default_factory=list)
    # Where a last child would go.
    content_end: int = 0
    has_other_extensions: bool = False
    # The comment just before it.
    comment: str = ""
    comment_span: Span = _NOWHERE


class EditableSitemap:
    def __init__(self, data: bytes) -> None:
        """Raises `SitemapError` unless this is a well-formed urlset or index."""
        self.data = data
        self.items: list[Item] = []
        self.root = ""
        # Of the sitemap's own elements, with its colon.
        self.prefix = ""
        # Where a last child of the root would go.
        self.end = 0
        self._encoding = "utf-8"
        self._declared: dict[str | None, str] = {}
        self._root_tag = _NOWHERE
        self._open: list[int] = []
        self._item = Item()
        self._text: list[str] = []
        self._parse()

    @property
    def is_index(self) -> bool:
        return self.root == "sitemapindex"

    def encode(self, text: str) -> bytes:
        """Encode new content in the file's encoding and with its line ends."""
        if self.data.find(b"\r\n", 0, self._root_tag.end + 2) >= 0:
            text = text.replace("\n", "\r\n")
        return text.encode(self._encoding, "xmlcharrefreplace")

    def video_prefix(self) -> tuple[str, Edit | None]:
        """Give the prefix for video tags, and the edit that declares it if the root does not."""
        for prefix, uri in self._declared.items():
            if prefix and uri == namespaces.VIDEO:
                return prefix, None
        prefix = "video"
        while prefix in self._declared:
            prefix = f"g{prefix}"
        end = self._root_tag.end - 1
        return prefix, Edit(end, end, f' xmlns:{prefix}="{namespaces.VIDEO}"'.encode())

    def edited(self, edits: Iterable[Edit]) -> Iterator[bytes]:
        position = 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            yield self.data[position:start]
            yield text
            position = end
        yield self.data[position:]

    def _parse(self) -> None:
        if b"\0" in self.data[:4]:
            raise SitemapError("it is not UTF-8, which a sitemap must be")
        self._parser = parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.XmlDeclHandler = self._on_declaration
        parser.StartDoctypeDeclHandler = self._on_doctype
        parser.StartNamespaceDeclHandler = self._on_namespace
        parser.StartElementHandler = self._on_start
        parser.EndElementHandler = self._on_end
        parser.CharacterDataHandler = self._text.append
        parser.CommentHandler = self._on_comment
        try:
            parser.Parse(self.data, True)
        except expat.ExpatError as error:
            cause = f"malformed XML: {expat.ErrorString(error.code)}"
            raise SitemapError(cause, error.lineno) from error
        except (LookupError, ValueError) as error:
            raise SitemapError("it is not UTF-8, which a sitemap must be") from error
        finally:
            # The handlers form a cycle that would keep the file in memory.
            del self._parser

    def _on_declaration(self, version: str, encoding: str | None, standalone: int) -> None:
        self._encoding = encoding or self._encoding

    def _on_doctype(self, name: str, *details: object) -> None:
        if name.lower() == "html":
            raise NotASitemap("it is an HTML page")
        raise SitemapError("it has a DOCTYPE", self._parser.CurrentLineNumber)

    def _on_namespace(self, prefix: str | None, uri: str) -> None:
        if not self._open:
            self._declared[prefix] = uri

    def _on_start(self, name: str, attributes: object) -> None:
        start = self._parser.CurrentByteIndex
        if not self._open:
            self.root = name.rpartition(" ")[2]
            if self.root not in _RECORDS:
                raise NotASitemap(f"its root is <{self.root}>, not <urlset> or <sitemapindex>")
            tag = self._start_tag(start)
            self._root_tag = Span(start, tag.end())
            self.prefix = tag[1].decode(self._encoding).removesuffix(self.root)
        self._open.append(start)
        self._text.clear()

    def _on_end(self, name: str) -> None:
        start = self._open.pop()
        depth = len(self._open)
        if depth > 2:
            return
        close = None if self._start_tag(start)[0].endswith(b"/>") else self._parser.CurrentByteIndex
        namespace, _, local = name.rpartition(" ")
        item = self._item
        if depth == 0:
            self.end = self._before_space(close) if close else self._open_empty_root()
        elif depth == 1:
            if local == _RECORDS[self.root]:
                item.span = self._span(start, close)
                item.content_end = self._before_space(close or start)
                self.items.append(item)
            self._item = Item()
        elif (namespace, local) == (namespaces.VIDEO, "video"):
            item.videos.append(self._span(start, close))
        elif local == "loc" and not item.loc:
            item.loc = "".join(self._text).strip()
        elif local not in ("lastmod", "changefreq", "priority"):
            item.has_other_extensions = True

    def _on_comment(self, text: str) -> None:
        if len(self._open) == 1:
            start = self._parser.CurrentByteIndex
            self._item.comment = text.strip()
            end = self.data.index(b"-->", start + 4) + 3
            self._item.comment_span = Span(self._before_space(start), end)

    def _open_empty_root(self) -> int:
        """Spell `<urlset/>` as two tags, and return the place between them."""
        end = self._root_tag.end
        close = self.encode(f"></{self.prefix}{self.root}>")
        self.data = self.data[: end - 2] + close + self.data[end:]
        self._root_tag = self._root_tag._replace(end=end - 1)
        return end - 1

    def _start_tag(self, start: int) -> re.Match[bytes]:
        tag = _START_TAG.match(self.data, start)
        assert tag, "expat has just read this tag"
        return tag

    def _span(self, start: int, close: int | None) -> Span:
        end = self._start_tag(start).end() if close is None else self.data.index(b">", close) + 1
        return Span(self._before_space(start), end)

    def _before_space(self, position: int) -> int:
        while self.data[position - 1] in _SPACE:
            position -= 1
        return position
