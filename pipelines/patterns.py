"""Patterns of URLs, as users write them in options, overrides and selector rules.

`*` stands for anything, a final `$` for the end, and a pattern that starts with `^` is a regular
expression for the path and query. Percent escapes make no difference.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Generic, TypeVar
from urllib.parse import unquote

from pipelines.errors import UsageError
from pipelines.model.fault import Fault
from pipelines.urls import bare_host, host_of, path_and_query, path_of, query_of

T = TypeVar("T")

_SCHEME = re.compile(r"^[a-z*]+://(?:www\.)?|^www\.", re.I)
_ORIGIN = re.compile(r"^\^?https?\??://[^/]*", re.I)
_WHOLE_URL = re.compile(r"https?://[^/]+/")
_REGEX_SIGNS = re.compile(r"\.[*+]|[\\(|]|\][*+{]")
_INDEX_PAGE = re.compile(r"/index\.html(?=\?|$)")
# Up to this many wildcard patterns, trying each is quicker than searching for their text.
_FEW = 8


class UrlPattern:
    """A pattern for whole URLs or paths. The scheme, `www.` and a final slash do not matter.

    With `prefix=True` it works as a robots.txt rule does: it need match only the start of the
    path, or any part of it if the pattern does not begin with a slash.
    """

    def __init__(self, pattern: str, *, prefix: bool = False) -> None:
        text = unquote(pattern)
        self._prefix = prefix
        self._regex = None
        # The text between the stars.
        self.pieces: list[str] = []
        if text.startswith("^") or (prefix and _REGEX_SIGNS.search(text)):
            try:
                self._regex = re.compile(_ORIGIN.sub("^", text))
            except re.error as error:
                raise UsageError(
                    f"{pattern!r} is not a valid regular expression: {error}."
                ) from error
        elif prefix:
            text = _ORIGIN.sub("", text) or "/"
            text = text if text.startswith("/") else f"*{text}"
            self.pieces = (text[:-1] if text.endswith("$") else f"{text}*").split("*")
        else:
            text = _SCHEME.sub("", text).removesuffix("$")
            self.pieces = (text if "*" in text else _INDEX_PAGE.sub("/", text)).split("*")

    @property
    def is_exact(self) -> bool:
        return len(self.pieces) == 1

    def matches(self, url: str) -> bool:
        if self._regex or self._prefix:
            path = unquote(path_and_query(url) if _WHOLE_URL.match(url) else url)
            return bool(self._regex.search(path)) if self._regex else self._fits(path)
        return any(map(self._fits, _spellings(url)))

    def _fits(self, text: str) -> bool:
        if self.is_exact:
            return text == self.pieces[0]
        first, *middle, last = self.pieces
        if not text.startswith(first):
            return False
        at = len(first)
        for piece in middle:
            if (found := text.find(piece, at)) < 0:
                return False
            at = found + len(piece)
        return text.endswith(last, at)


class Exclusions:
    """The pages that `--include` and `--exclude` leave out."""

    def __init__(self, include: Sequence[str], exclude: Sequence[str]) -> None:
        self._given = [*(f"--include {x}" for x in include), *(f"--exclude {x}" for x in exclude)]
        self._include = [UrlPattern(pattern, prefix=True) for pattern in include]
        self._exclude = [UrlPattern(pattern, prefix=True) for pattern in exclude]

    def __call__(self, url: str) -> bool:
        if any(pattern.matches(url) for pattern in self._exclude):
            return True
        return bool(self._include) and not any(pattern.matches(url) for pattern in self._include)

    def unmatched(self, urls: Iterable[str]) -> list[Fault]:
        patterns = zip(self._given, [*self._include, *self._exclude], strict=True)
        return unmatched_patterns(dict(patterns), urls)


def unmatched_patterns(patterns: dict[str, UrlPattern], urls: Iterable[str]) -> list[Fault]:
    """Report each pattern that matches none of the URLs. The keys say how they were given."""
    for url in urls if patterns else ():
        patterns = {given: each for given, each in patterns.items() if not each.matches(url)}
        if not patterns:
            break
    return [Fault("pattern-unmatched", given) for given in patterns]


class PatternMap(Generic[T]):
    """Values under patterns for whole URLs. A look-up costs the same however many there are."""

    def __init__(self, items: Iterable[tuple[UrlPattern, T]]) -> None:
        self._exact: dict[str, list[T]] = {}
        self._wild: list[tuple[UrlPattern, T]] = []
        for pattern, value in items:
            if pattern.is_exact:
                self._exact.setdefault(pattern.pieces[0], []).append(value)
            else:
                self._wild.append((pattern, value))

    def matching(self, url: str) -> Iterator[T]:
        """The values of the patterns that match, in no particular order."""
        spellings = _spellings(url)
        for spelling in spellings:
            yield from self._exact.get(spelling, ())
        few = len(self._wild) <= _FEW
        for pattern, value in self._wild if few else self._candidates("\n".join(spellings)):
            if pattern.matches(url):
                yield value

    @cached_property
    def _candidates(self) -> Callable[[str], list[tuple[UrlPattern, T]]]:
        """A search for the patterns whose rarest piece of text occurs in a URL."""
        from ahocorasick_rs import AhoCorasick

        uses = Counter(piece for pattern, _ in self._wild for piece in pattern.pieces)
        by_piece: dict[str, list[tuple[UrlPattern, T]]] = {}
        for pattern, value in self._wild:
            pieces = filter(None, pattern.pieces)
            rarest = min(pieces, key=lambda piece: (uses[piece], -len(piece)), default="")
            by_piece.setdefault(rarest, []).append((pattern, value))
        always = by_piece.pop("", [])
        search = AhoCorasick(list(by_piece)).find_matches_as_strings
        return lambda text: (
            always
            + [item for piece in set(search(text, overlapping=True)) for item in by_piece[piece]]
        )


def _spellings(url: str) -> set[str]:
    """The ways in which a pattern may write this URL. Anything else, such as a file, has one."""
    if not _WHOLE_URL.match(url):
        return {url}
    path, query = unquote(path_of(url)), unquote(query_of(url))
    bare = path.removesuffix("/index.html").rstrip("/")
    return {
        f"{host}{each}?{query}" if query else host + each
        for host in ("", host_of(url), bare_host(url))
        for each in (path, bare, f"{bare}/")
    }
