"""The words without which a page, an element or a value cannot name a video."""

import base64
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from crawler.extract.placeholders import MARKS
from pipelines.urls.extensions import VIDEO_EXTENSIONS
from pipelines.urls.providers import Providers

_FILES = (*(f".{extension}" for extension in VIDEO_EXTENSIONS), ".ism/", ".isml/", "{variant}")
_WORDS = ("video", "player", "embed", "iframe", "<object", "<frame")
_ANY_HOST = ("mediasite", "/w/", "/videos/embed/", "/videos/watch/", "wvideo=")
_ENCODED_TEXT = ("borlabs-hide",)
# Letters and dots that are written as character references or escapes.
_ESCAPES = ("&#10", "&#11", "&#x6", "&#x7", "&#46", "&#x2e", "\\u006", "\\u007", "\\u002e", "%2e")
# The robots directive `max-video-preview`, and words that only begin like a file's extension.
_HARMLESS = (b"video-preview:", b".move", b".movi", b".avif", b".avia")
# The library's fastest search takes only so many words, and pays off only in a long text.
_WORDS_PER_SEARCH = 16
_LONG_TEXT = 1_000


def _in_base64(word: str) -> Iterator[str]:
    """What the word looks like at each of the three alignments."""
    for shift in range(3):
        encoded = base64.b64encode(bytes(shift) + word.encode()).decode()
        yield encoded[(shift * 4 + 2) // 3 : (shift + len(word)) * 4 // 3].lower()


def folded(text: str) -> bytes:
    """Lower-case bytes, which are several times quicker to fold and to search than text."""
    return text.encode(errors="ignore").lower()


class Words:
    """A search for many lower-case words at once."""

    def __init__(self, words: Iterable[str]) -> None:
        unique = {word.encode() for word in words}
        needed = sorted(one for one in unique if not any(x in one for x in unique - {one}))
        self._at_once = [BytesAhoCorasick(needed, MatchKind.LeftmostFirst)]
        self._in_turn = [
            BytesAhoCorasick(needed[start : start + _WORDS_PER_SEARCH], MatchKind.LeftmostFirst)
            for start in range(0, len(needed), _WORDS_PER_SEARCH)
        ]

    def within(self, text: bytes) -> bool:
        return bool(self.starts(text))

    def starts(self, text: bytes) -> list[int]:
        return [
            start
            for search in (self._in_turn if len(text) > _LONG_TEXT else self._at_once)
            for _, start, _ in search.find_matches_as_indexes(text)
            if not text.startswith(_HARMLESS, start)
        ]


class Markers:
    def __init__(self, providers: Providers) -> None:
        encoded = [form for word in ("iframe", "<video", "https:") for form in _in_base64(word)]
        self.hosts = Words(providers.hosts)
        self.files = Words(_FILES)
        specific = (*_FILES, *_ANY_HOST, *_ENCODED_TEXT, *MARKS, *providers.hosts)
        self.specific = Words(specific)
        self.all = Words((*specific, *_WORDS, *_ESCAPES, *encoded))
        # A provider that the user added for any host may use any words.
        self.match_everything = providers.anywhere

    def within(self, text: str) -> bool:
        return self.match_everything or self.all.within(folded(text))

    def lines(self, html: bytes) -> list[int]:
        """The numbers of the lines that hold a marker."""
        if self.match_everything:
            return [1]
        text = html.lower()
        return [index + 1 for index in _parts(text, b"\n", self.all.starts(text))]

    def marked(self, texts: list[str]) -> Container[int]:
        """The positions of the texts that hold a marker, found in one search."""
        if self.match_everything:
            return range(len(texts))
        whole = folded("\0".join(texts))
        return set(_parts(whole, b"\0", self.all.starts(whole)))


def _parts(text: bytes, separator: bytes, positions: Iterable[int]) -> list[int]:
    """Which parts of the text, counted from 0, the positions lie in."""
    found, index, counted = {}, 0, 0
    for position in sorted(positions):
        index += text.count(separator, counted, position)
        found[index] = counted = position
    return list(found)


@lru_cache(maxsize=4)
def markers_for(providers: Providers) -> Markers:
    return Markers(providers)
