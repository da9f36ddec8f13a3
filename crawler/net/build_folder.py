"""A build folder, answered from disk as a static host would answer it."""

import mimetypes
import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePath, PureWindowsPath
from typing import TypeVar
from urllib.parse import quote, unquote

from pipelines.urls import without_query

P = TypeVar("P", bound=PurePath)

_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_INDEXES = ("index.html", "index.htm")
_ERROR_PAGE = re.compile(
    r"(?:[a-z]{2}(?:[-_][a-z]{2})?/)?(?:40[0134]|410|50[023x]|_?not[-_]found)(?:/index)?\.html?",
    re.IGNORECASE,
)
# On Windows, a colon names a drive or a hidden stream, and these names are devices.
_NO_WINDOWS_FILE = re.compile(r":|^(?:con|prn|aux|nul|com\d|lpt\d|con(?:in|out)\$) *(?:\.|$)", re.I)


class BuildFolder:
    def __init__(self, root: Path, site: str) -> None:
        self.root = root
        self.site = site

    def page_urls(self) -> Iterator[str]:
        for parent, folders, files in os.walk(self.root, followlinks=True):
            here = Path(parent)
            if here.is_symlink() and here != self.root and _is_loop(here, self.root):
                folders.clear()
                continue
            folders[:] = sorted(f for f in folders if f[0] != "." and f != "node_modules")
            prefix = "".join(f"{part}/" for part in here.relative_to(self.root).parts)
            for name in sorted(files):
                if name.lower().endswith(_PAGE_SUFFIXES) and not _ERROR_PAGE.fullmatch(
                    prefix + name
                ):
                    path = os.fsencode(prefix + ("" if name in _INDEXES else name))
                    yield self.site + quote(path, safe="/!$&'()*+,;=:@")

    def file_for(self, url: str) -> Path | None:
        if not url.startswith(self.site):
            return None
        candidates = files_at(self.root, without_query(url.removeprefix(self.site)))
        return next(filter(os.path.isfile, candidates), None)

    def spellings_of(self, url: str) -> set[str]:
        """Return the URLs under which a static host may serve the page at `url`."""
        bare = url.removesuffix("/").removesuffix(".html")
        return {url, bare, *(f"{bare}/{name}" for name in ("", *_INDEXES))}


def files_at(root: P, url_path: str) -> Iterator[P]:
    """Yield the files that a URL's path may stand for, none of them outside `root`.

    `a/` is `a/index.html`, and `a` is `a`, `a.html` or `a/index.html`.
    """
    path = unquote(url_path, errors="surrogateescape")
    parts = [part for part in re.split(r"[/\\]", path) if part]
    # Windows ignores dots and spaces at the end of a name, so ".. " leads upwards too.
    if "\0" in path or not all(part.rstrip(". ") for part in parts):
        return
    if isinstance(root, PureWindowsPath) and any(map(_NO_WINDOWS_FILE.search, parts)):
        return
    named = root.joinpath(*parts)
    if parts and not path.endswith("/"):
        yield named
        yield named.with_name(f"{named.name}.html")
    for index in _INDEXES:
        yield named / index


def _is_loop(link: Path, root: Path) -> bool:
    """Return whether a symbolic link leads to a folder that contains it."""
    way = (root / above for above in link.relative_to(root).parents)
    return any(folder.resolve().is_relative_to(link.resolve()) for folder in way)


def content_type_of(file: Path) -> str:
    return mimetypes.guess_type(file)[0] or "application/octet-stream"
