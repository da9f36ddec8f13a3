"""URL patterns: a path and query with `*` for what varies among pages of one kind.

There are three widths. For `/de/blog/2024/knots-3?page=2` they are:

    section_of    /de/blog/*                   a part of the site
    pattern_of    /de/blog/*/*?page            pages that one template probably builds
    series_of     /de/blog/*/knots*?page=*     pages that differ only in their numbers
"""

import re

from pipelines.urls import path_and_query, path_of, query_of

_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2})?")
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"-?\d+")
# Folders below these tend to be named after single pages.
_NAMED_FOLDERS = 2


def section_of(url: str) -> str:
    """Return the URL's first folder, after any language, as a glob that `--ignore` accepts."""
    folders, name = folders_and_name(url)
    if not name:
        return "/"
    kept = folders[: _language_folders(folders) + 1]
    return "/".join(["", *(folder for folder in kept if not folder.isdigit()), "*"])


def pattern_of(url: str) -> str:
    """Return the URL's first folders, its depth and the names of its parameters."""
    folders, _ = folders_and_name(url)
    named = folders[: _language_folders(folders) + _NAMED_FOLDERS]
    kept = ["*" if _DIGIT.search(folder) else folder for folder in named]
    path = "/".join(["", *kept, *"*" * (len(folders) - len(kept) + 1)])
    if not (query := query_of(url)):
        return path
    names = {parameter.partition("=")[0] for parameter in query.split("&")}
    return f"{path}?{'&'.join(sorted(names))}"


def series_of(url: str) -> str:
    """Return the URL's path and query with `*` for each number."""
    return _NUMBER.sub("*", path_and_query(url))


def folders_and_name(url: str) -> tuple[list[str], str]:
    """Split a URL's path. `/a/b` and `/a/b/` both give `["a"]` and `"b"`."""
    *folders, name = path_of(url)[1:].rstrip("/").split("/")
    return folders, name


def _language_folders(folders: list[str]) -> int:
    return int(bool(folders and _LANGUAGE.fullmatch(folders[0])))
