"""Open a file, see what kind it is, and follow an index to its children."""

import codecs
import io
import os.path
from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from exporters import xmlinput
from exporters.validate import values
from exporters.validate.document import Document
from exporters.validate.listing import Listing
from exporters.validate.mrss import check_feed
from exporters.validate.sitemap import check_index, check_urlset
from exporters.validate.tags import split_name
from exporters.validate.where import Validation, Where
from exporters.xmlinput import BadGzip, NotASitemap, SitemapError, TooLarge
from pipelines.errors import RunError
from pipelines.observations import Fault
from pipelines.rules import Ignores
from pipelines.urls import absolute

Opener = Callable[[str], BinaryIO]

MAX_BYTES = 52_428_800
MAX_INDEX_DEPTH = 5
# These say nothing about the file itself.
_NO_ANSWER = (PermissionError, TimeoutError, ConnectionError)


def validate(location: str, open_file: Opener, ignores: Ignores | None = None) -> Validation:
    """Check the file at a path or URL, and an index's children.

    `open_file` raises OSError with the cause. For a child, PermissionError, TimeoutError and
    ConnectionError mean "could not check"; any other means that the child is broken.
    """
    validator = Validator(open_file, ignores or Ignores([]))
    try:
        validator.check(location)
    except OSError as error:
        raise RunError(f"Cannot read {location}: {_cause(error)}. Check the address.") from error
    result = validator.result
    if result.urls and not result.videos:
        Where(location, result, validator.ignores).report(Fault("no-videos"), 1)
    return result


class Validator:
    """Checks any number of files into one result, each file once."""

    def __init__(self, open_file: Opener, ignores: Ignores) -> None:
        self.result = Validation()
        self.ignores = ignores
        self._open = open_file
        self._is_index: dict[str, bool] = {}

    def check(self, location: str, depth: int = 0) -> bool:
        """Says whether the file is an index. Raises OSError if it cannot be read."""
        key = absolute(location) or str(Path(location).resolve())
        if key in self._is_index:
            return self._is_index[key]
        where = Where(location, self.result, self.ignores)
        first = len(self.result.findings)
        children: list[tuple[str, int]] = []
        with self._open(location) as stream:
            self.result.files += 1
            self._read(stream, where, children)
        self._is_index[key] = bool(children)
        self.result.findings[first:] = sorted(
            self.result.findings[first:], key=lambda f: f.line or 0
        )
        for url, line in children if depth < MAX_INDEX_DEPTH else ():
            self._check_child(url, line, where, depth + 1)
        return bool(children)

    def _read(self, stream: BinaryIO, where: Where, children: list[tuple[str, int]]) -> None:
        listing = Listing(where)
        try:
            content = xmlinput.open_unzipped(stream, MAX_BYTES)
            _check_content(content, where, listing, children)
            if not listing.urls:
                where.report(Fault("empty-sitemap"), 1)
        except SitemapError as error:
            where.entry = None
            where.report(_fault_of(error), error.line or 1)
        if not children:
            self.result.urls += listing.urls
            self.result.videos += listing.videos

    def _check_child(self, child: str, line: int, index: Where, depth: int) -> None:
        url = absolute(child)
        if url is None:
            return
        try:
            if self.check(_beside(index.file, url) or url, depth):
                index.report(Fault("nested-index", url), line)
        except _NO_ANSWER as error:
            index.report(Fault("sitemap-not-checked", url, _cause(error)), line)
        except OSError as error:
            index.report(Fault("sitemap-unreadable", url, _cause(error)), line)


def _check_content(
    content: io.BufferedReader, where: Where, listing: Listing, children: list[tuple[str, int]]
) -> None:
    head = content.read(xmlinput.CHUNK_BYTES)
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if not start:
        return
    if start.lower().startswith((b"http://", b"https://")):
        _check_text(xmlinput.stream_of(chain([head], xmlinput.chunks_of(content))), where, listing)
        return
    document = Document(head, content, where)
    match split_name(document.root.tag)[1]:
        case "urlset":
            check_urlset(document, where, listing)
        case "sitemapindex":
            for child in check_index(document, where, listing):
                children.append(child)
        case "rss":
            check_feed(document, where, listing)
        case "feed":
            for entry in document.children(document.root):
                if split_name(entry.tag)[1] == "entry":
                    listing.add("", entry)
        case other:
            raise NotASitemap(f"an XML file whose root is <{other}>")


def _check_text(content: io.BufferedReader, where: Where, listing: Listing) -> None:
    for number, line in enumerate(io.TextIOWrapper(content, "utf-8-sig", "replace"), 1):
        if url := line.strip():
            if fault := values.loc(url):
                where.report_value(fault, "each line", number)
            listing.add(url, number)


def _fault_of(error: SitemapError) -> Fault:
    match error:
        case TooLarge():
            return Fault("file-too-large", f"{MAX_BYTES:,}")
        case BadGzip():
            return Fault("bad-gzip", error.cause)
        case NotASitemap():
            return Fault("not-a-sitemap", error.cause)
    cause = error.cause.removeprefix("malformed XML: ")
    return Fault("malformed-xml", cause, "the rest of the file could not be checked")


def _beside(index: str, url: str) -> str | None:
    """The child of an index on disk, if it lies in the index's folder or below."""
    if absolute(index):
        return None
    parts = [part for part in unquote(urlsplit(url).path).split("/") if part not in ("", "..")]
    paths = (Path(index).parent.joinpath(*parts[start:]) for start in range(len(parts)))
    return next((str(path) for path in paths if os.path.isfile(path)), None)  # noqa: PTH113


def _cause(error: OSError) -> str:
    return error.strerror or str(error)
