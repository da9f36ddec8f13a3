"""Read a download of Search Console's Video indexing report.

Its file names and headings follow the account's language, so everything is found by its content.
"""

import re
from collections.abc import Callable, Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from pipelines.errors import UsageError
from pipelines.rules import RULES
from pipelines.tables import FIRST_ROWS, address_in, kind_of_table, tables_in
from pipelines.urls import absolute, bare_host, plain_escapes
from pipelines.urls.file_types import IMAGE_EXTENSIONS, VIDEO_EXTENSIONS, extension_of
from pipelines.user_files import read_files
from pipelines.values.dates import is_day_first, serial_date, w3c_date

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
# A heading of the report's table, in the languages of Search Console.
_VIDEO_WORD = re.compile(
    r"v[ií]d[eé]o|wideo|film|видео|відео|動画|视频|影片|동영상|فيديو|वीडियो", re.IGNORECASE
)


_EXPORT_HEADINGS = {"loc", "severity", "exclude", "description", "content type", "status code"}
_EXPORT_HEADINGS |= {"include", "expires", "expiration_date", "countries", "duration"}
_HOW_TO_EXPORT = (
    "In the Video indexing report, open one reason or the list of indexed videos, and export that."
)


class ReportedVideo(NamedTuple):
    page_url: str
    video_url: str | None = None
    last_crawled: str | None = None
    # Why the video is not indexed, in Google's words, if the download says.
    reason: str | None = None
    # None if the download does not say whether it lists indexed videos or the others.
    indexed: bool | None = None


def read_indexing_report(path: Path, site: str | None = None) -> list[ReportedVideo]:
    """Read one download, or several in a zip or a folder. Raises `UsageError` for anything else."""
    downloads: dict[str, list[Rows]] = {}
    for file in read_files(path):
        downloads.setdefault(file.download, []).extend(
            [list(map(address_in, line.cells)) for line in table.lines]
            for table in tables_in(file.data, file.name)
        )
    videos = [
        video for name, tables in downloads.items() for video in _read_download(name, tables, site)
    ]
    tables = [rows for each in downloads.values() for rows in each]
    is_only_headings = len(tables) == 1 and len(tables[0]) == 1 and len(tables[0][0]) > 1
    if not (videos or is_only_headings):
        raise UsageError(f"{path} lists no pages. {_HOW_TO_EXPORT}")
    return list(dict.fromkeys(videos))


def _read_download(name: str, tables: list[Rows], site: str | None) -> Iterator[ReportedVideo]:
    of_pages = [rows for rows in tables if not _is_filters(rows) and any(map(_has_url, rows))]
    reasons = set(filter(None, map(_stated_reason, tables)))
    for rows in of_pages:
        _refuse_other_report(name, rows, reasons)
    if reasons and max(len(reasons), len(of_pages)) > 1:
        raise UsageError(
            f"{name} mixes the files of several downloads, so a page's reason cannot be told. "
            "Keep each download in a zip or a folder of its own."
        )
    status = reasons.pop() if reasons else "Indexed" if "-Valid-" in Path(name).name else None
    # The chart's dates help to tell the order of day and month.
    day_first = is_day_first(
        cell for rows in tables for row in rows for cell in row if len(cell) < 30
    )
    for rows in of_pages:
        yield from _videos(rows, site, status, day_first)


def _refuse_other_report(name: str, rows: Rows, reasons: set[str]) -> None:
    """Other reports have the same layout. Only this one names videos, and no figures."""
    kind = kind_of_table(rows[:FIRST_ROWS])
    words = [*reasons, *(cell for row in rows[:FIRST_ROWS] for cell in row if not _url(cell))]
    names_videos = any(map(_VIDEO_WORD.search, words)) or any(
        len(set(filter(None, map(_url, row)))) > 1 and any(map(_is_date_or_file, row))
        for row in rows
    )
    is_export = any(cell.lower() in _EXPORT_HEADINGS for cell in rows[0])
    if is_export or not names_videos or (kind and "indexing" not in kind):
        kind = "a table of videos or of overrides" if is_export else kind or "a list of pages"
        raise UsageError(
            f"{name} seems to be {kind}, not the Video indexing report. {_HOW_TO_EXPORT}"
        )


def _is_date_or_file(cell: str) -> bool:
    return any(w3c_date(cell, it) for it in (True, False)) or extension_of(cell) in VIDEO_EXTENSIONS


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


def _videos(
    rows: Rows, site: str | None, status: str | None, day_first: bool | None
) -> Iterator[ReportedVideo]:
    columns = [list(column) for column in zip_longest(*rows, fillvalue="")]

    def take(score: Callable[[str], object]) -> list[str]:
        """Remove and give the column whose cells score most, or the first of several."""
        totals = [sum(bool(score(cell)) for cell in column) for column in columns]
        return columns.pop(totals.index(max(totals))) if any(totals) else [""] * len(rows)

    def date_in(cell: str) -> str | None:
        return serial_date(cell) or w3c_date(cell, day_first)

    own_host = site and bare_host(site)
    on_site = any(
        bare_host(url) == own_host for row in rows for url in filter(None, map(_url, row))
    )
    pages = take(lambda cell: _is_page(cell, own_host if on_site else None))
    videos = take(lambda cell: _url(cell) and extension_of(cell) not in IMAGE_EXTENSIONS)
    dates = take(date_in)
    # Any other column of words holds the user's own notes.
    known = {rule.search_console for rule in RULES.values() if rule.search_console}
    reasons = take(lambda cell: cell in known or _REASON_LABEL.fullmatch(cell))
    for page, video, crawled, said in zip(pages, videos, dates, reasons, strict=True):
        if page_url := _url(page):
            day = found[:10] if (found := date_in(crawled)) else None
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
