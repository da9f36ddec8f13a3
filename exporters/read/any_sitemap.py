"""Read anyone's sitemap, index, feed or list of URLs, repairing common faults.

Since it is lenient, it must not be used to validate or to rewrite a file.
"""

import codecs
import html.entities
import io
import re
from collections.abc import Callable, Iterator
from typing import IO

from w3lib.encoding import read_bom

from exporters.read.lists import read_urls
from exporters.read.xml_values import (
    Children,
    children_of,
    feed_date,
    feed_videos,
    local_name,
    sitemap_video,
    text_of,
)
from exporters.xmlio.writing import SIGNATURE
from exporters.xmlio.xml_reading import (
    GZIP_MAGIC,
    MAX_ELEMENT_BYTES,
    MAX_UNZIPPED_BYTES,
    BadNamespace,
    Element,
    NotASitemap,
    SitemapError,
    chunks_of,
    iterparse,
    open_unzipped,
    release,
    stream_of,
)
from pipelines.errors import UsageError
from pipelines.model.record import Record
from pipelines.model.video import Entry
from pipelines.user_files import (
    TABLES_AND_XML,
    UserFile,
    files_in,
    is_workbook,
    is_zip,
    kind_of_content,
)

__all__ = ["Child", "NotASitemap", "SitemapError", "read_sitemap"]

_BYSTANDERS = (None, "XML", "a robots.txt")
_ROOTS = {"urlset", "sitemapindex", "rss", "feed", "RDF"}
_FIRST_TAG = re.compile(rb"<!--.*?-->|<(?:[\w.-]+:)?([\w.-]+)", re.DOTALL)
_DECLARATION = re.compile(rb"<\?xml\s+version")
_ROOT_TAG = re.compile(rb"<(?:html|urlset|sitemapindex|rss|feed)\b", re.I)
_STRAY_AMPERSAND = rb"&(?!(?:amp|lt|gt|quot|apos);)(?:#?\w{1,31};)?"
_REPAIRS = re.compile(rb"<!\[CDATA\[.*?\]\]>|" + _STRAY_AMPERSAND, re.DOTALL)
_CHARACTER_NUMBER = re.compile(r"&#(?:x([0-9a-fA-F]+)|([0-9]+));")
_XML_CHARACTERS = ((9, 10, 13), range(32, 0xD800), range(0xE000, 0xFFFE), range(0x10000, 0x110000))
_CONTROL_CODES = bytes(set(range(32)) - set(b"\t\n\r"))


class Child(Record):
    """A file that an index names."""

    loc: str
    lastmod: str | None = None


def read_sitemap(
    stream: IO[bytes],
    *,
    name: str = "",
    with_videos: bool = True,
    limit: int | None = MAX_UNZIPPED_BYTES,
) -> Iterator[Entry | Child]:
    """Yield what can be read, then raise `SitemapError` if that was not the whole file.

    URLs and dates come as they are written. The file's `name` helps to tell a CSV file from a list
    of URLs with commas in them. `limit=None` lifts every size limit.
    """
    content = open_unzipped(stream, limit)
    if not is_zip(content.peek()):
        yield from _read_file(content, name, with_videos, limit)
        return
    try:
        files = files_in(content.read(), "the file", TABLES_AND_XML)
    except UsageError as error:
        raise SitemapError(str(error).removesuffix(".")) from error
    # The gzipped files share the limit, however many there are.
    share = limit and limit // max(1, sum(file.data.startswith(GZIP_MAGIC) for file in files))
    refused: list[tuple[UserFile, NotASitemap]] = []
    for file in files:
        most = share if file.data.startswith(GZIP_MAGIC) else limit
        member = open_unzipped(io.BytesIO(file.data), most)
        try:
            yield from _read_file(member, file.name, with_videos, limit)
        except NotASitemap as error:
            refused.append((file, error))
    for file, reason in refused:
        # A download holds tables without URLs too, such as its chart's.
        if len(refused) == len(files) or kind_of_content(file.data) not in _BYSTANDERS:
            raise NotASitemap(reason.cause.replace("the file", file.name, 1))
    if not files:
        raise NotASitemap("it holds no sitemap and no table")


def _read_file(
    content: io.BufferedReader, name: str, with_videos: bool, limit: int | None
) -> Iterator[Entry | Child]:
    encoding, bom = read_bom(content.peek())
    content.read(len(bom or b""))
    chunks = chunks_of(content)
    if encoding:
        chunks = map(str.encode, codecs.iterdecode(chunks, encoding, "replace"))
    content = stream_of(chunks)
    start = content.peek().lstrip()
    # Caches put comments before the declaration, and PHP its warnings.
    declared = None if is_zip(start) or is_workbook(start) else _DECLARATION.search(start)
    if declared and not _ROOT_TAG.search(start, 0, declared.start()):
        start = start[declared.start() :]
    if not start.startswith(b"<"):
        yield from (Entry(url, []) for url in read_urls(content, name))
        return
    root = next(filter(None, _FIRST_TAG.findall(start)), b"").decode()
    if root not in _ROOTS:
        kind = "an HTML page" if root.lower() == "html" else "not a sitemap or a feed"
        raise NotASitemap(f"the file is {kind}")
    skipped_lines = content.read(len(content.peek()) - len(start)).count(b"\n")
    events = iterparse(
        stream_of(_repaired(content)),
        tag=[f"{{*}}{name}" for name in _RECORD_READERS],
        encoding=encoding and "utf-8",
        max_gap=limit and MAX_ELEMENT_BYTES,
    )
    records = _read_records(events, with_videos)
    try:
        yield from records if root in ("urlset", "sitemapindex") else _one_per_page(records)
    except BadNamespace:
        pass
    except SitemapError as error:
        raise type(error)(error.cause, error.line and error.line + skipped_lines) from error
    if b"<!ENTITY" in start:
        raise SitemapError("the file declares entities, which are never expanded")


def is_written_by_vidmap(body: bytes) -> bool:
    try:
        return SIGNATURE.encode() in open_unzipped(io.BytesIO(body)).peek()
    except SitemapError:
        return False


def _repaired(content: io.BufferedReader) -> Iterator[bytes]:
    """Escape bare ampersands, spell out HTML's entities, and drop what XML forbids."""
    rest = b""
    for chunk in chunks_of(content):
        text = rest + chunk.translate(None, _CONTROL_CODES)
        # Keep back an entity or a CDATA section that the next chunk may complete.
        end = text.find(b"<![CDATA[", text.rfind(b"]]>") + 1)
        if end < 0:
            end = text.rfind(b">") + 1
        if len(text) > MAX_ELEMENT_BYTES:
            end = len(text)
        text, rest = text[:end], text[end:]
        yield _REPAIRS.sub(_repair, text) if b"&" in text else text
    yield rest


def _repair(match: re.Match[bytes]) -> bytes:
    if match[0].startswith(b"<"):
        return match[0]
    stray = match[0].decode()
    if number := _CHARACTER_NUMBER.fullmatch(stray):
        code = int(number[1], 16) if number[1] else int(number[2])
        return match[0] if any(code in allowed for allowed in _XML_CHARACTERS) else b""
    meant = html.entities.html5.get(stray[1:], stray)
    return html.escape(meant).encode("ascii", "xmlcharrefreplace")


def _read_records(
    events: Iterator[tuple[str, Element]], with_videos: bool
) -> Iterator[Entry | Child]:
    for _, element in events:
        parent = element.getparent()
        # An element of the same name can occur inside a record, such as a feed image's `url`.
        if parent is None or local_name(parent.tag) not in _RECORD_PARENTS:
            continue
        record = _RECORD_READERS[local_name(element.tag)](element, with_videos)
        release(element)
        if record.loc:
            yield record


def _one_per_page(records: Iterator[Entry | Child]) -> Iterator[Entry | Child]:
    """A feed has an item for each video, so join neighbours that link to the same page."""
    last = None
    try:
        for record in records:
            if isinstance(last, Entry) and isinstance(record, Entry) and last.loc == record.loc:
                last.videos += record.videos
                continue
            if last:
                yield last
            last = record
    except SitemapError:
        if last:
            yield last
        raise
    if last:
        yield last


def _url(element: Element, with_videos: bool) -> Entry:
    entry = Entry("", [])
    for child in element:
        name = local_name(child.tag)
        if name == "loc":
            entry.loc = entry.loc or text_of(child)
        elif name == "lastmod":
            entry.lastmod = text_of(child) or None
        elif name == "link" and child.get("hreflang"):
            entry.translations.append(child.get("href", ""))
        elif name == "video" and with_videos:
            entry.videos.append(sitemap_video(child))
    return entry


def _sitemap(element: Element, with_videos: bool) -> Child:
    entry = _url(element, with_videos=False)
    return Child(entry.loc, entry.lastmod)


def _item(element: Element, with_videos: bool) -> Entry:
    """An RSS item or an Atom entry."""
    children = children_of(element)
    loc = _link_of(children)
    date = feed_date(children, "updated", "pubDate", "published", "date")
    return Entry(loc, feed_videos(element) if with_videos else [], date)


def _link_of(children: Children) -> str:
    links = children.get("link", [])
    candidates = [
        *map(text_of, links),
        *(link.get("href", "") for link in links if link.get("rel", "alternate") == "alternate"),
        *(
            text_of(guid)
            for guid in children.get("guid", [])
            if guid.get("isPermaLink") != "false" and text_of(guid).startswith("http")
        ),
    ]
    return next(filter(None, candidates), "").strip()


_RECORD_PARENTS = _ROOTS | {"channel"}
_RECORD_READERS: dict[str, Callable[[Element, bool], Entry | Child]] = {
    "url": _url,
    "sitemap": _sitemap,
    "item": _item,
    "entry": _item,
}
