"""Read the pages of a text sitemap, or of a table such as another crawler's export."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from exporters.xmlio.reading import CHUNK_BYTES, NotASitemap, SitemapError
from pipelines.errors import UsageError
from pipelines.tables import FIRST_ROWS, MAX_BYTES, Table, is_workbook, tables_in, text_table

_URL = re.compile(r"https?://", re.I)
_PAGE_HEADING = re.compile(r"(?:(?:page|full|top) )?(?:url|address|loc|page|path)s?", re.I)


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
    start = content.peek()
    if is_workbook(start):
        for table in tables_in(content.read(MAX_BYTES + 1), "the file"):
            yield from _page_column(table)
    elif _is_table(start.decode(errors="replace"), name):
        yield from _page_column(text_table(content.read().decode(errors="replace"), "the file"))
    else:
        for raw in iter(partial(content.readline, CHUNK_BYTES), b""):
            lines = (line.strip().strip('"') for line in raw.decode(errors="replace").splitlines())
            yield from filter(_URL.match, lines)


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
        name.lower().endswith((".csv", ".tsv"))
        or table.separator == "\t"
        or f"{table.separator} " in start
        or any(not _URL.match(row[0]) or " " in "".join(row) for row in rows)
    )


def _page_column(table: Table) -> Iterator[str]:
    """Take the column that is headed as the pages, or else the first that holds URLs."""
    rows = (line.cells for line in table.lines)
    first = list(islice(rows, FIRST_ROWS))
    places = [(at, cell) for row in first for at, cell in enumerate(row)]
    with_urls = {at for at, cell in places if _URL.match(cell)}
    with_paths = {at for at, cell in places if cell.startswith("/")}
    headed = [at for at, cell in places if _PAGE_HEADING.fullmatch(cell)]
    choices = [at for found in (with_urls, with_paths) for at in headed if at in found]
    for column in (choices or sorted(with_urls))[:1]:
        cells = (row[column] for row in chain(first, rows) if column < len(row))
        yield from (cell for cell in cells if _URL.match(cell) or cell.startswith("/"))
