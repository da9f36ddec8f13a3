"""Read the pages of a text sitemap, or of a table such as another crawler's export."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from exporters.xmlio.xml_reading import NotASitemap, SitemapError
from pipelines.errors import UsageError
from pipelines.tables import FIRST_ROWS, Table, address_in, tables_in, text_table
from pipelines.urls.file_types import IMAGE_EXTENSIONS, VIDEO_EXTENSIONS, extension_of
from pipelines.user_files import decoded, is_workbook, kind_of_content

_URL = re.compile(r"https?://", re.I)
# A path, or a URL without its scheme.
_PARTIAL_URL = re.compile(
    r"/(?![/*])\S*|(?:(?:[\w-]+\.)+[a-z]{2,}|\d+(?:\.\d+){3}|localhost)(?::\d+)?/\S*", re.I
)
_PAGE_HEADING = re.compile(
    r"(?:(?:page|full|top|landing|post) )?(?:url|address|loc|page|path|permalink)s?", re.I
)
_LIKE_PAGE_HEADING = re.compile(r"\b(?:page|permalink|link|path)", re.I)
_OTHER_HEADING = re.compile(r"(?:video|embed|player|image|thumb|poster)\w*[ _-](?!page)", re.I)
_LINE = re.compile(r"[^\r\n]+")
_FILES = {*IMAGE_EXTENSIONS, *VIDEO_EXTENSIONS}
_START = 2**16


def read_urls(content: io.BufferedReader, name: str) -> Iterator[str]:
    """Raises `NotASitemap` if the file names no page."""
    found = False
    try:
        for url in _urls(content, name):
            found = True
            yield url
    except UsageError as error:
        raise SitemapError(str(error).removesuffix(".")) from error
    if not found:
        raise NotASitemap("the file holds neither XML nor a list of URLs")


def _urls(content: io.BufferedReader, name: str) -> Iterator[str]:
    data = content.read()
    if kind := kind_of_content(data):
        raise NotASitemap(f"the file seems to be {kind}, not a sitemap or a list of URLs")
    if is_workbook(data):
        for table in tables_in(data, "the file"):
            yield from _page_column(table)
    elif _is_table((text := decoded(data, "the file"))[:_START], name):
        yield from _page_column(text_table(text, "the file"))
    else:
        lines = (line[0].strip().strip('"') for line in _LINE.finditer(text))
        yield from filter(None, map(_address, lines))


def _is_table(start: str, name: str) -> bool:
    """Tell a table from a list of URLs, which may have commas and semicolons of their own."""
    table = text_table(start, name)
    try:
        rows = [line.cells for line in islice(table.lines, FIRST_ROWS)]
    except UsageError:
        # The start of a file can end within a quoted cell.
        return f'{table.separator}"' in start
    sizes = Counter(map(len, rows)).most_common(1)
    rows = [row for row in rows if len(row) == sizes[0][0]]
    if rows and any(map(_PAGE_HEADING.fullmatch, rows[0])):
        return len(rows[0]) > 1 or not any(_URL.match(row[0]) for row in rows)
    return any(len(row) > 1 for row in rows) and (
        re.search(r"\.[ct]sv\b", name.lower()) is not None
        or table.separator == "\t"
        or f"{table.separator} " in start
        or any(not _address(row[0]) or " " in "".join(row) for row in rows)
    )


def _page_column(table: Table) -> Iterator[str]:
    """Take the column that is headed as the pages, or else the one that holds the most."""
    rows = (list(map(address_in, line.cells)) for line in table.lines)
    first = list(islice(rows, FIRST_ROWS))

    def merit(column: tuple[str, ...]) -> tuple[int, ...]:
        words = [cell for cell in column if not _address(cell)]
        pages = [cell for cell in column if _address(cell) and extension_of(cell) not in _FILES]
        return (
            bool(pages),
            any(map(_PAGE_HEADING.fullmatch, words)),
            not any(map(_OTHER_HEADING.match, words)),
            any(map(_LIKE_PAGE_HEADING.search, words)),
            any(map(_URL.match, pages)),
            len(set(pages)),
        )

    merits = list(map(merit, zip_longest(*first, fillvalue="")))
    if merits and max(merits)[0]:
        at = merits.index(max(merits))
        yield from filter(None, (_address(row[at]) for row in chain(first, rows) if at < len(row)))


def _address(text: str) -> str | None:
    if _URL.match(text):
        return text
    if _PARTIAL_URL.fullmatch(text):
        return text if text[0] == "/" else f"//{text}"
    return None
