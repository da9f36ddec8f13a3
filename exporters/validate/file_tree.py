"""Check a file and, if it is an index, the files that it names."""

import os.path
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote

from exporters.validate.file import check_file
from exporters.validate.where import Validation, Where
from pipelines.errors import RunError
from pipelines.model.fault import Fault
from pipelines.model.tasks import MAX_INDEX_DEPTH
from pipelines.rules import Ignores
from pipelines.urls import absolute, path_and_query

Opener = Callable[[str], BinaryIO]

# These say nothing about the file itself.
_NO_ANSWER = (PermissionError, TimeoutError, ConnectionError)


def validate(location: str, open_file: Opener, ignores: Ignores | None = None) -> Validation:
    """Check the file at a path or URL, and an index's children.

    `open_file` raises OSError with the cause. For a child, PermissionError, TimeoutError and
    ConnectionError mean "could not check"; any other means that the child is broken.
    """
    result = Validation()
    try:
        _Tree(open_file, result, ignores).check(location, 0)
    except OSError as error:
        raise RunError(
            f"Cannot read {location}: {_cause(error)}. Check the path or URL."
        ) from error
    if result.urls and not result.videos:
        Where(location, result, ignores).report(Fault("no-videos"), 1)
    return result


class _Tree:
    def __init__(self, open_file: Opener, result: Validation, ignores: Ignores | None) -> None:
        self._open = open_file
        self._result = result
        self._ignores = ignores
        self._is_index: dict[str, bool] = {}

    def check(self, location: str, depth: int) -> bool:
        """Check a file unless that is done already, and say whether it is an index."""
        key = absolute(location) or str(Path(location).resolve())
        if key in self._is_index:
            return self._is_index[key]
        result = self._result
        where = Where(location, result, self._ignores)
        first = len(result.findings)
        with self._open(location) as stream:
            listing = check_file(stream, where)
        result.findings[first:] = sorted(result.findings[first:], key=lambda found: found.line or 0)
        result.files += 1
        result.urls += 0 if listing.is_index else listing.urls
        result.videos += listing.videos
        self._is_index[key] = listing.is_index
        for url, line in listing.children if depth < MAX_INDEX_DEPTH else ():
            self._check_child(url, line, where, depth + 1)
        return listing.is_index

    def _check_child(self, url: str, line: int, index: Where, depth: int) -> None:
        try:
            if self.check(_beside(index.file, url) or url, depth):
                index.report(Fault("nested-index", url), line)
        except _NO_ANSWER as error:
            index.report(Fault("sitemap-not-checked", url, _cause(error)), line)
        except OSError as error:
            index.report(Fault("sitemap-unreadable", url, _cause(error)), line)


def _beside(index: str, url: str) -> str | None:
    """Find the child of an index on disk, if it lies in the index's folder or below."""
    if absolute(index):
        return None
    parts = [part for part in unquote(path_and_query(url)).split("/") if part not in ("", "..")]
    paths = [Path(index).parent.joinpath(*parts[start:]) for start in range(len(parts))]
    # A child in another folder may have the index's own name.
    paths = [path for path in paths if path != Path(index) or len(parts) == 1]
    return next((str(path) for path in paths if os.path.isfile(path)), None)  # noqa: PTH113


def _cause(error: OSError) -> str:
    return error.strerror or str(error)
