"""A page as a browser saves it: plain HTML, or a single-file MHTML archive."""

import email
import email.policy
from pathlib import Path
from typing import NamedTuple

from crawler.net.messages import MAX_PAGE_BYTES
from pipelines.errors import RunError, UsageError
from pipelines.urls import absolute

_ARCHIVES = (".mhtml", ".mht")


class SavedPage(NamedTuple):
    html: bytes
    content_type: str = "text/html"
    # Where it was saved from, if the file says.
    url: str | None = None


def read_saved_page(path: Path) -> SavedPage:
    if not path.is_file():
        raise UsageError(f"{path} is a folder. Name one of its pages, or use `vidmap audit`.")
    if path.stat().st_size > MAX_PAGE_BYTES:
        raise RunError(f"{path} is over the limit of {MAX_PAGE_BYTES // 2**20} MB for a page.")
    content = path.read_bytes()
    if content.startswith(b"bplist"):
        raise UsageError(f"{path} is a Safari web archive. Save the page as HTML instead.")
    is_archive = path.suffix.lower() in _ARCHIVES or content.startswith((b"From: ", b"MIME-"))
    return _from_archive(content, path) if is_archive else SavedPage(content)


def _from_archive(content: bytes, path: Path) -> SavedPage:
    """The first HTML part is the page. An iframe names another part, which has the real URL."""
    parts = list(email.message_from_bytes(content, policy=email.policy.default).walk())
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    html = page.get_payload(decode=True) if page is not None else None
    if page is None or not isinstance(html, bytes):
        raise UsageError(f"{path} is an MHTML archive with no HTML page in it.")
    for part in parts:
        if part["Content-ID"] and (url := absolute(part.get("Content-Location", ""))):
            html = html.replace(f"cid:{part['Content-ID'].strip('<>')}".encode(), url.encode())
    return SavedPage(html, str(page["Content-Type"]), absolute(page.get("Content-Location", "")))
