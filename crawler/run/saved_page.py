"""A page as a browser saves it: HTML alone, HTML with a folder of files, or MHTML."""

import email
import email.policy
import html
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from crawler.net.messages import MAX_PAGE_BYTES
from pipelines.errors import RunError, UsageError
from pipelines.urls import absolute
from pipelines.user_files import is_zip, kind_of_content

_ARCHIVES = (".mhtml", ".mht")

# The comment with which Chromium, Internet Explorer or SingleFile records where a page is from.
_RECORDED_URL = re.compile(
    rb"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url: )(\S+)"
)
_CANONICAL = re.compile(rb'<link rel="canonical" href="(https?://[^"]+)"')
# Firefox records no URL, and ends the folder's name in its own language's word for files.
_FOLDER_ENDINGS = (
    rb"[_.-](?:files?|Dateien|fichiers|bestanden|archivos|arquivos|ficheiros|filer|tiedostot|pliki"
    rb"|soubory|elemei|dosyalar)"
)
_SOURCE_VIEW = re.compile(rb'<body[^>]*(?: id="viewsource"|><div class="line-gutter-backdrop")')
_RENDERED = (
    "so it holds what scripts had added by then, and not the server's HTML or headers. "
    "Inspect the URL itself to see what a crawl reads."
)


class SavedPage(NamedTuple):
    html: bytes
    content_type: str = "text/html"
    # Where it was saved from, if the file says.
    url: str | None = None
    # What this kind of save cannot show, as a sentence.
    caveat: str = ""
    has_scripts: bool = True


def read_saved_page(path: Path) -> SavedPage:
    if not path.is_file():
        raise UsageError(f"{path} is a folder. Name one of its pages, or use `vidmap audit`.")
    if path.stat().st_size > MAX_PAGE_BYTES:
        raise RunError(f"{path} is over the limit of {MAX_PAGE_BYTES // 2**20} MB for a page.")
    content = path.read_bytes()
    if content.startswith(b"bplist"):
        raise UsageError(f"{path} is a Safari web archive. Save the page as HTML instead.")
    is_archive = path.suffix.lower() in _ARCHIVES or content.startswith((b"From: ", b"MIME-"))
    if is_archive:
        return _from_archive(content, path)
    kind = "a zip or a workbook" if is_zip(content) else kind_of_content(content)
    if kind not in (None, "a web page", "XML"):
        raise UsageError(f"{path} seems to be {kind}, not a web page.")
    if b"<" not in content:
        raise UsageError(f"{path} holds no HTML.")
    if _SOURCE_VIEW.search(content, 0, 10_000):
        raise UsageError(f"{path} is the browser's view of a page's source. Save the page itself.")
    return _from_html(content, path)


def _from_html(content: bytes, path: Path) -> SavedPage:
    """Undo "Webpage, Complete", which points iframes, posters and files to copies on disk."""

    def original(reference: re.Match[bytes]) -> bytes:
        copy = path.parent / unquote(html.unescape(reference["copy"].decode(errors="replace")))
        is_beside = copy.resolve().is_relative_to(path.parent.resolve()) and copy.is_file()
        is_page = is_beside and copy.suffix.lower() in (".html", ".htm")
        framed = copy.read_bytes() if is_page else b""
        canonical = _CANONICAL.search(framed)
        url = _recorded_url(framed) or (canonical and canonical[1].decode(errors="replace"))
        return f'="{html.escape(url or "")}"'.encode()

    url = _recorded_url(content)
    # The folder's name ends in the browser's word for files.
    stems = b"|".join(re.escape(each) for each in _spellings(path.stem))
    folder = rb"(?:\./[^\"/]+_files|(?:\./)?(?:%s)[_-][^\"/]+)" % stems if url else b""
    folder = folder or rb"(?:\./)?(?:%s)%s" % (stems, _FOLDER_ENDINGS)
    restored, copies = re.subn(rb'="(?P<copy>%s/[^"]+)"' % folder, original, content)
    if not (url or copies):
        return SavedPage(content)
    has_copies = copies or b"Page saved with SingleFile" in content[:10_000]
    lost = "The addresses of the posters, files and players that it copied may be lost. "
    lost *= bool(has_copies)
    return SavedPage(restored, url=url, caveat=f"{lost}A browser saved this page, {_RENDERED}")


def _spellings(name: str) -> set[bytes]:
    return {each.encode(errors="replace") for each in (name, html.escape(name), quote(name))}


def _recorded_url(content: bytes) -> str | None:
    found = _RECORDED_URL.search(content, 0, 10_000)
    return absolute(found[1].decode(errors="replace")) if found else None


def _from_archive(content: bytes, path: Path) -> SavedPage:
    """The first HTML part is the page. An iframe names another part, which has the real URL."""
    parts = list(email.message_from_bytes(content, policy=email.policy.default).walk())
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    text = page.get_payload(decode=True) if page is not None else None
    if page is None or not isinstance(text, bytes):
        raise UsageError(f"{path} is an MHTML archive with no HTML page in it.")
    for part in parts:
        if part["Content-ID"] and (url := absolute(part.get("Content-Location", ""))):
            text = text.replace(f"cid:{part['Content-ID'].strip('<>')}".encode(), url.encode())
    caveat = f"MHTML leaves out every script, JSON-LD included. A browser saved it, {_RENDERED}"
    url = absolute(page.get("Content-Location", ""))
    return SavedPage(text, str(page["Content-Type"]), url, caveat, has_scripts=False)
