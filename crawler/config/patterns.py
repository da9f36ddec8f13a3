"""The pages that `--include` and `--exclude` leave out."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from pipelines.errors import UsageError

_REGEX_SIGNS = re.compile(r"^\^|\.[*+]|[\\(|]|\][*+{]")
_ORIGIN = re.compile(r"^\^?https?\??://[^/]*", re.IGNORECASE)


class Exclusions:
    """A pattern is matched against a page's path and query, as a robots.txt rule is."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._include = [_compile(pattern) for pattern in include]
        self._exclude = [_compile(pattern) for pattern in exclude]

    def __call__(self, url: str) -> bool:
        if not (self._include or self._exclude):
            return False
        path = unquote(url[url.index("/", 8) :])
        if any(pattern.search(path) for pattern in self._exclude):
            return True
        return bool(self._include) and not any(pattern.search(path) for pattern in self._include)


def _compile(pattern: str) -> re.Pattern[str]:
    text = unquote(pattern)
    if _REGEX_SIGNS.search(text):
        try:
            return re.compile(_ORIGIN.sub("^", text))
        except re.error as error:
            raise UsageError(f"{pattern!r} is not a valid regular expression: {error}.") from error
    text = _ORIGIN.sub("", text) or "/"
    start = "^" if text.startswith("/") else ""
    end = "$" if text.endswith("$") else ""
    return re.compile(start + ".*".join(map(re.escape, text.removesuffix("$").split("*"))) + end)
