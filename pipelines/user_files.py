"""Open the files that users name, which may come zipped or in folders, and tell what they are."""

import codecs
import io
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from posixpath import dirname
from typing import NamedTuple

from pipelines.errors import UsageError

MAX_BYTES = 100 * 2**20
ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, NotImplementedError)

_ZIP, _OLD_EXCEL = (b"PK\x03\x04", b"PK\x05\x06"), b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "mimetype"}
# Inside a zip or a folder, whatever is hidden and Excel's lock files are passed over.
_SHOWN = r"(?:\./)?(?:[^./][^/]*/)*[^./~][^/]*\.(?:zip|%s)"
_TABLE_TYPES = "csv|tsv|txt|xls[xmb]?|ods"
_TABLES = re.compile(_SHOWN % _TABLE_TYPES, re.IGNORECASE)
TABLES_AND_XML = re.compile(_SHOWN % rf"{_TABLE_TYPES}|xml|xml\.gz", re.IGNORECASE)
_MOST_NESTED_ZIPS = 3
_KINDS = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x1f\x8b|Rar!|7z\xbc\xaf": "an archive that is not a zip",
    rb"(?s)....ftyp|\x1a\x45\xdf\xa3": "a video",
    rb"(?s)PK.{28}mimetype[\w/.]+opendocument\.(?:text|presentation)": "a document",
    rb"SQLite format": "a database",
    rb"\{\\rtf": "a rich-text document",
    rb"(?is)(?:<!--.*?-->\s*)*+<(?:!doctype html|html|table|head)": "a web page",
    rb"(?s)(?=<).{0,500}?<(?:urlset|sitemapindex|rss|feed)\b": "a sitemap or a feed",
    rb"<\?xml": "XML",
    rb'\[?\s*\{\s*"|\[\s*"': "JSON",
    rb"(?i)(?:#.*\s+)*+user-agent *:": "a robots.txt",
}
_ASCII_CELL = re.compile(rb"(?<![^,;\t\r\n])[ -+\--:<-~]*+(?:[,;\t\r\n]|\Z)")
# How much surer chardet must be of its first reading than of any other, found by trial on short
# titles in nineteen languages.
_CLEAR_LEAD = 0.01
_ENOUGH_SIGNS = 5
# Any bytes make letters in Greek, Cyrillic, Hebrew, Arabic and Thai, so these need more.
_OTHER_ALPHABET = re.compile("[\u0370-\u0e7f]")
_ENOUGH_SIGNS_OF_OTHER_ALPHABET = 7


class UserFile(NamedTuple):
    name: str
    data: bytes
    # The folder or zip that it lies in, or its own name if it was named by itself.
    download: str


def read_files(path: Path, wanted: re.Pattern[str] = _TABLES) -> list[UserFile]:
    """Give a file, or the tables in a zip or a folder at any depth. Raises `UsageError`."""
    try:
        if not path.is_dir():
            return files_in(_read(path), str(path), wanted)
        return [
            file
            for inner in sorted(path.rglob("*"))
            if wanted.fullmatch(inner.relative_to(path).as_posix()) and inner.is_file()
            for file in files_in(_read(inner), str(inner), wanted, str(inner.parent))
        ]
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


def files_in(
    data: bytes, name: str, wanted: re.Pattern[str] = _TABLES, folder: str = "", depth: int = 0
) -> list[UserFile]:
    """`read_files` for a file's content. `folder` is where the file lies."""
    if len(data) > MAX_BYTES:
        raise UsageError(f"{name} is over {MAX_BYTES >> 20} MB. Keep only the rows that you need.")
    if is_workbook(data):
        return [UserFile(name, data, name)]
    if not is_zip(data):
        return [UserFile(name, data, folder or name)]
    if depth == _MOST_NESTED_ZIPS:
        raise UsageError(f"{name} is a zip inside {depth} others. Unzip it first.")
    files: list[UserFile] = []
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in sorted(archive.infolist(), key=lambda each: each.filename):
                if wanted.fullmatch(member.filename.lstrip("/")):
                    if member.file_size + sum(len(each.data) for each in files) > MAX_BYTES:
                        raise UsageError(f"{name} unzips to over {MAX_BYTES >> 20} MB.")
                    inner = f"{name}/{member.filename}"
                    files += files_in(
                        archive.read(member), inner, wanted, dirname(inner), depth + 1
                    )
    except ZIP_DAMAGE as error:
        raise UsageError(f"{name} cannot be unzipped: {error}. Download it again.") from error
    return files


def content_of(path: Path) -> bytes:
    """Give a file's bytes or, for a folder, a zip of its tables and sitemaps."""
    if not path.is_dir():
        return path.read_bytes()
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        for number, file in enumerate(read_files(path, TABLES_AND_XML)):
            archive.writestr(f"{number} {Path(file.name).name}", file.data)
    return zipped.getvalue()


def is_zip(data: bytes) -> bool:
    return data.startswith(_ZIP)


def is_workbook(data: bytes) -> bool:
    with suppress(*ZIP_DAMAGE):
        if is_zip(data):
            return bool(_WORKBOOK_MEMBERS & set(zipfile.ZipFile(io.BytesIO(data)).namelist()))
    return data.startswith(_OLD_EXCEL)


def kind_of_content(data: bytes) -> str | None:
    """Say what a file seems to be, if its first bytes show that it is no table or list."""
    if is_workbook(data) and re.search(rb"word/document\.xml|ppt/presentation\.xml", data[-9999:]):
        return "a document"
    start = data[:2000].removeprefix(codecs.BOM_UTF8).lstrip()
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start.decode("utf-16", "replace").lstrip().encode()
    return next((kind for pattern, kind in _KINDS.items() if re.match(pattern, start)), None)


def _read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def decoded(data: bytes, name: str) -> str:
    # Cells in ASCII say nothing about the encoding, and would drown the few that do.
    encoding = _encoding_of(_ASCII_CELL.sub(b"", data))
    with suppress(UnicodeDecodeError):
        if encoding:
            return data.decode(encoding)
    raise UsageError(
        f"{name} is not all UTF-8, and its encoding cannot be told. "
        "Save it as 'CSV UTF-8', or as a workbook."
    )


def _encoding_of(sample: bytes) -> str | None:
    """Give chardet's guess, unless there is reason to doubt it."""
    from chardet import EncodingEra, detect_all

    guesses = detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=EncodingEra.MODERN_WEB | EncodingEra.LEGACY_MAC | EncodingEra.LEGACY_ISO,
        no_match_encoding="utf-8",
        max_bytes=MAX_BYTES,
    )
    confidence = {guess["encoding"] or "utf-8": guess["confidence"] for guess in guesses}
    best, *others = confidence
    if best.lower().startswith("utf"):
        return best
    text = sample.decode(best, "replace")
    rival = next((other for other in others if sample.decode(other, "replace") != text), "")
    signs = [sign for sign in sample.decode(errors="replace") if not sign.isascii()]
    enough = _ENOUGH_SIGNS_OF_OTHER_ALPHABET if _OTHER_ALPHABET.search(text) else _ENOUGH_SIGNS
    doubts = (
        confidence[best] - confidence.get(rival, 0) < _CLEAR_LEAD,
        # UTF-8 with a row from another file.
        signs.count("\ufffd") < len(signs) / 2,
        # A few accented letters fit most alphabets.
        0 < len(signs) < enough and text != sample.decode("cp1252", "replace"),
    )
    return None if any(doubts) else best
