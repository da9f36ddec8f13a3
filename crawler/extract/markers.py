"""The words without which a page, an element or a value cannot name a video."""

import base64
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ahocorasick_rs import AhoCorasick, MatchKind

from crawler.extract.placeholders import MARKS
from pipelines.identity import VIDEO_EXTENSIONS
from pipelines.providers import Providers

_FILES = (*(f".{extension}" for extension in VIDEO_EXTENSIONS), ".ism")
_WORDS = ("video", "player", "embed", "iframe", "<object", "<frame", "mediasite", "/w/")
# Letters and dots that are written as character references or escapes.
_ESCAPES = ("&#10", "&#11", "&#x6", "&#x7", "&#46", "&#x2e", "\\u006", "\\u007", "\\u002e", "%2e")
_HARMLESS = "max-video-preview"
# The library's fastest search takes only so many words.
_WORDS_PER_SEARCH = 48


def _in_base64(word: str) -> Iterator[str]:
    """What the word looks like at each of the three alignments."""
    for shift in range(3):
        encoded = base64.b64encode(bytes(shift) + word.encode()).decode()
        yield encoded[(shift * 4 + 2) // 3 : (shift + len(word)) * 4 // 3].lower()


class Words:
    """A search for many lower-case words at once."""

    def __init__(self, words: Iterable[str]) -> None:
        unique = set(words)
        needed = sorted(one for one in unique if not any(x in one for x in unique - {one}))
        self._searches = [
            AhoCorasick(needed[start : start + _WORDS_PER_SEARCH], MatchKind.LeftmostFirst)
            for start in range(0, len(needed), _WORDS_PER_SEARCH)
        ]

    def starts(self, lowered: str) -> list[int]:
        return [
            start
            for search in self._searches
            for _, start, _ in search.find_matches_as_indexes(lowered)
        ]


class Markers:
    def __init__(self, providers: Providers) -> None:
        encoded = [form for word in ("iframe", "<video", "https:") for form in _in_base64(word)]
        self.hosts = Words(providers.hosts)
        self.files = Words(_FILES)
        self._all = Words((*_WORDS, *_FILES, *_ESCAPES, *MARKS, *encoded, *providers.hosts))
        # A provider that the user added for any host may use any words.
        self._unbounded = providers.anywhere

    def within(self, text: str) -> bool:
        return self._unbounded or bool(self.starts(text.lower().replace(_HARMLESS, "")))

    def starts(self, lowered: str) -> list[int]:
        return self._all.starts(lowered)


@lru_cache(maxsize=4)
def markers_for(providers: Providers) -> Markers:
    return Markers(providers)
