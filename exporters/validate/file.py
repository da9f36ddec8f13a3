"""Check one file, whatever its kind."""

import codecs
import io
import re
from itertools import chain
from typing import IO

from w3lib.encoding import read_bom

from exporters.formats import MAX_BYTES
from exporters.validate import values
from exporters.validate.document import Document
from exporters.validate.feed_rules import check_atom, check_rss
from exporters.validate.listing import UrlListCheck
from exporters.validate.sitemap_rules import check_index, check_urlset
from exporters.validate.tags import split_name
from exporters.validate.where import Where
from exporters.xmlio import xml_reading
from exporters.xmlio.xml_reading import BadGzip, NotASitemap, SitemapError, TooLarge
from pipelines.model.fault import Fault

# A line that starts with a URL, and no tag before it.
_TEXT_LIST = re.compile(rb"""(?:[^<]*[\r\n])?[ \t"]*https?://""", re.I)


def check_file(stream: IO[bytes], where: Where, site: str | None = None) -> UrlListCheck:
    """Give `site` if the file is known to be that site's, though it is kept somewhere else."""
    listing = UrlListCheck(where, site)
    try:
        _check_content(xml_reading.open_unzipped(stream, MAX_BYTES), where, listing)
        listing.whole = True
        if not listing.urls:
            where.report(Fault("empty-sitemap"), 1)
    except SitemapError as error:
        where.page = ""
        where.report(_fault_of(error), error.line or 1)
    return listing


def _check_content(content: io.BufferedReader, where: Where, listing: UrlListCheck) -> None:
    head = content.read(xml_reading.CHUNK_BYTES)
    start = head.removeprefix(codecs.BOM_UTF8).lstrip()
    if not start:
        return
    if _TEXT_LIST.match(start):
        listing.root = "text"
        _check_text(
            xml_reading.stream_of(chain([head], xml_reading.chunks_of(content))), where, listing
        )
        return
    if b"<" not in start:
        encoding, _ = read_bom(start)
        raise NotASitemap(
            f"text in {encoding.upper()} instead of UTF-8" if encoding else "text that lists no URL"
        )
    document = Document(head, content, where)
    listing.root = split_name(document.root.tag)[1]
    match listing.root:
        case "urlset":
            check_urlset(document, where, listing)
        case "sitemapindex":
            check_index(document, where, listing)
        case "rss":
            check_rss(document, where, listing)
        case "feed":
            check_atom(document, where, listing)
        case other:
            raise NotASitemap(f"an XML file whose root is <{other}>")


def _check_text(content: io.BufferedReader, where: Where, listing: UrlListCheck) -> None:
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
