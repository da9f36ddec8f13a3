"""A build folder, answered from disk as a static host would answer it."""

import mimetypes
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote

_PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
_INDEXES = ("index.html", "index.htm")
_ERROR_PAGE = re.compile(
    r"(?:[a-z]{2}(?:[-_][a-z]{2})?/)?(?:40[0134]|410|50[023x]|_?not[-_]found)(?:/index)?\.html?",
    re.IGNORECASE,
)


class Folder:
    def __init__(self, root: Path, site: str) -> None:
        self.root = root
        self._site = site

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
                    yield self._site + quote(path, safe="/!$&'()*+,;=:@")

    def file_for(self, url: str) -> Path | None:
        """`/a/` is `a/index.html`, and `/a` is `a`, `a.html` or `a/index.html`."""
        if not url.startswith(self._site):
            return None
        path = unquote(url[len(self._site) :].partition("?")[0], errors="surrogateescape")
        parts = [part for part in re.split(r"[/\\]", path) if part]
        if ".." in parts or "\0" in path:
            return None
        named = self.root.joinpath(*parts)
        candidates = [named / index for index in _INDEXES]
        if parts and not path.endswith("/"):
            candidates = [named, named.with_name(f"{named.name}.html"), *candidates]
        return next(filter(os.path.isfile, candidates), None)


def _is_loop(link: Path, root: Path) -> bool:
    """It leads to a folder on the way to itself, or to one above that."""
    way = (root / above for above in link.relative_to(root).parents)
    return any(folder.resolve().is_relative_to(link.resolve()) for folder in way)


def content_type_of(file: Path) -> str:
    return mimetypes.guess_type(file)[0] or "application/octet-stream"
