"""Read a download of Search Console's Video indexing report.

Its file names and headings follow the account's language, so everything is found by its content.
"""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from pipelines.errors import UsageError
from pipelines.rules import RULES
from pipelines.tables import MAX_BYTES, Table, read_tables, tables_in
from pipelines.urls import absolute, bare_host, plain_escapes
from pipelines.urls.extensions import IMAGE_EXTENSIONS, VIDEO_EXTENSIONS, extension_of
from pipelines.values.dates import w3c_date

Rows = list[list[str]]

# A date, a number, or a mark for no value.
_NO_WORDS = re.compile(r"[\W\d]*|n/?a|.*\b\d{4}\b.*", re.IGNORECASE)
# The status of indexed videos. Any longer text, or one with a "not", is a reason.
_INDEXED = re.compile(
    r"(?:v[ií]d[eé]os? |film |видео )?(?:ind[ei][xkc]\w+|geïndexeerd\w*|z\w?indeks\w+|проиндекс\w+)"
    r"(?: v[ií]d[eé]o'?s?)?|(?:動画.?)?インデックス.?登録済み(?:の動画)?",
    re.IGNORECASE,
)
# The name of a row or a column that holds reasons. A download's own reason needs no such name.
_REASON_LABEL = re.compile(
    r"reason|issue|status|grund|problem[ae]?|problème|raison|motivo|motif|reden|理由|問題|原因"
    r"|ursache|przyczyna|powód|důvod|orsak|årsag|årsak|syy|neden|alasan|причина|проблема|사유|이유",
    re.IGNORECASE,
)
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}


class ReportedVideo(NamedTuple):
    page_url: str
    video_url: str | None = None
    last_crawled: str | None = None
    # Why the video is not indexed, in Google's words, if the download says.
    reason: str | None = None
    # None if the download does not say whether it lists indexed videos or the others.
    indexed: bool | None = None


def read_indexing_report(path: Path, site: str | None = None) -> list[ReportedVideo]:
    """Read a CSV file, a zip of them or a workbook. Raises `UsageError` for anything else."""
    tables = [[line.cells for line in table.lines] for table in _tables(path)]
    status = next(filter(None, map(_stated_reason, tables)), None)
    if not status and "-Valid-" in path.name:
        status = "Indexed"
    videos = [video for rows in tables for video in _videos(rows, site, status)]
    is_only_headings = len(tables) == 1 and len(tables[0]) == 1 and len(tables[0][0]) > 1
    if not (videos or is_only_headings):
        raise UsageError(
            f"{path} lists no pages. In the Video indexing report, open one reason or the list "
            "of indexed videos, and export that."
        )
    return list(dict.fromkeys(videos))


def _tables(path: Path) -> list[Table]:
    if not zipfile.is_zipfile(path):
        return read_tables(path)
    try:
        with zipfile.ZipFile(path) as archive:
            if _WORKBOOK_MEMBERS & set(archive.namelist()):
                return read_tables(path)
            # macOS adds hidden files to a zip that it makes.
            members = [
                each
                for each in archive.infolist()
                if re.search(r"(?:^|/)[^./][^/]*\.(?:csv|tsv|xlsx)$", each.filename, re.IGNORECASE)
            ]
            if sum(each.file_size for each in members) > MAX_BYTES:
                raise UsageError(f"{path} unzips to over {MAX_BYTES >> 20} MB.")
            files = [(archive.read(each), f"{each.filename} in {path}") for each in members]
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UsageError(f"{path} cannot be unzipped: {error}. Download it again.") from error
    return [table for data, name in files for table in tables_in(data, name)]


def _stated_reason(rows: Rows) -> str | None:
    """Read the small table of the report's filters, which names the sitemap and then the reason."""
    if not _is_filters(rows):
        return None
    others = [row for row in rows[1:] if not _names_sitemap(row)]
    # A lone row in another language may be the sitemap's.
    if not others or (len(rows) == 2 and not _REASON_LABEL.fullmatch(others[0][0])):
        return None
    return others[-1][1]


def _is_filters(rows: Rows) -> bool:
    """The chart's table has dates and numbers, and the table of pages has their URLs."""
    return all(
        len(row) == 2
        and (
            _names_sitemap(row) or not any(_url(cell) or _NO_WORDS.fullmatch(cell) for cell in row)
        )
        for row in rows
    )


def _names_sitemap(row: list[str]) -> bool:
    name, value = row
    return not _url(name) and ("sitemap" in name.lower() or extension_of(value) in ("xml", "gz"))


def _videos(rows: Rows, site: str | None, status: str | None) -> Iterator[ReportedVideo]:
    if _is_filters(rows) or not any(map(_has_url, rows)):
        return
    columns = [list(column) for column in zip_longest(*rows, fillvalue="")]

    def take(score: Callable[[str], object]) -> list[str]:
        """Remove and give the column whose cells score most, or the first of several."""
        totals = [sum(bool(score(cell)) for cell in column) for column in columns]
        return columns.pop(totals.index(max(totals))) if any(totals) else [""] * len(rows)

    own_host = site and bare_host(site)
    on_site = any(
        bare_host(url) == own_host for row in rows for url in filter(None, map(_url, row))
    )
    pages = take(lambda cell: _is_page(cell, own_host if on_site else None))
    videos = take(lambda cell: _url(cell) and extension_of(cell) not in IMAGE_EXTENSIONS)
    dates = take(w3c_date)
    # Any other column of words holds the user's own notes.
    known = {rule.search_console for rule in RULES.values() if rule.search_console}
    reasons = take(lambda cell: cell in known or _REASON_LABEL.fullmatch(cell))
    for page, video, crawled, said in zip(pages, videos, dates, reasons, strict=True):
        if page_url := _url(page):
            day = found[:10] if (found := w3c_date(crawled)) else None
            reason = status or (None if _NO_WORDS.fullmatch(said) else said)
            indexed = bool(_INDEXED.fullmatch(reason)) if reason else None
            yield ReportedVideo(page_url, _url(video), day, None if indexed else reason, indexed)


def _is_page(cell: str, host: str | None) -> bool:
    if not (url := _url(cell)) or extension_of(url) in VIDEO_EXTENSIONS + IMAGE_EXTENSIONS:
        return False
    return not host or bare_host(url) == host


def _has_url(row: list[str]) -> bool:
    return any(map(_url, row))


def _url(cell: str) -> str | None:
    url = cell[:4].lower() == "http" and absolute(cell)
    return plain_escapes(url) if url else None
