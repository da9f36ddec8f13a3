"""The words without which a page, an element or a value cannot name a video."""

import base64
import re
from collections.abc import Container, Iterable, Iterator
from functools import lru_cache

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from pipelines.urls.file_types import VIDEO_EXTENSIONS
from pipelines.urls.providers import Providers

_FILES = (*(f".{extension}" for extension in VIDEO_EXTENSIONS), ".ism/", ".isml/", "{variant}")
_GENERAL = ("video", "player", "embed", "iframe", "<object", "<frame")
# The class of an element whose text is a player's markup in base64.
_ENCODED_TEXT = ("borlabs-hide",)
# Letters and dots that are written as character references or escapes.
_ESCAPES = ("&#10", "&#11", "&#x6", "&#x7", "&#46", "&#x2e", "\\u006", "\\u007", "\\u002e", "%2e")
_EXTENSION = f"(?:{'|'.join(VIDEO_EXTENSIONS)}|isml?)"
# The robots directive `max-video-preview`, and words that only begin like an extension: `.movie`.
_HARMLESS = re.compile(rf"video-preview:|\.(?={_EXTENSION})(?!{_EXTENSION}(?![a-z]))".encode())
# The library's fastest search takes only so many words, and pays off only in a long text.
_WORDS_PER_SEARCH = 16
_LONG_TEXT = 400


def folded(text: str) -> bytes:
    """Lower-case bytes, which are several times quicker to fold and to search than text."""
    return text.encode(errors="ignore").lower()


class Words:
    """A search for many lower-case words at once."""

    def __init__(self, words: Iterable[str]) -> None:
        needed: list[bytes] = []
        for word in sorted({word.encode() for word in words}, key=len):
            if not any(shorter in word for shorter in needed):
                needed.append(word)
        # A word of three letters slows down the search that it is in, so those go together.
        needed.sort(key=lambda word: (len(word) > 3, word))
        self._at_once = [BytesAhoCorasick(needed, MatchKind.LeftmostFirst)]
        self._in_turn = [
            BytesAhoCorasick(needed[start : start + _WORDS_PER_SEARCH], MatchKind.LeftmostFirst)
            for start in range(0, len(needed), _WORDS_PER_SEARCH)
        ]

    def starts(self, text: bytes) -> list[int]:
        """Where the words start, in no particular order."""
        return [
            start
            for search in (self._in_turn if len(text) > _LONG_TEXT else self._at_once)
            for _, start, _ in search.find_matches_as_indexes(text)
            if not _HARMLESS.match(text, start)
        ]

    def lines(self, text: bytes) -> list[int]:
        """Which lines hold a word, counted from 0 and in order."""
        found, line, counted = {}, 0, 0
        for start in sorted(self.starts(text)):
            line += text.count(b"\n", counted, start)
            found[line] = counted = start
        return list(found)


class Markers:
    """The marker words for one set of providers."""

    def __init__(self, providers: Providers) -> None:
        encoded = [form for word in ("iframe", "<video", "https:") for form in _in_base64(word)]
        own = [word for provider in providers.by_name.values() for word in provider.words]
        specific = (*_FILES, *_ENCODED_TEXT, *own, *providers.hosts)
        self.hosts = Words(providers.hosts)
        self.files = Words(_FILES)
        # These name a file or a provider, where the others only say "video" or the like.
        self.specific = Words(specific)
        self.all = Words((*specific, *_GENERAL, *_ESCAPES, *encoded))
        # A provider that the user added for any host may use any words.
        self.match_everything = providers.anywhere

    def within(self, text: str) -> bool:
        return self.match_everything or bool(self.all.starts(folded(text)))

    def marked(self, texts: list[str]) -> Container[int]:
        """The indexes of the texts that hold a marker, found in one search."""
        if self.match_everything:
            return range(len(texts))
        return set(self.all.lines(folded("\n".join(text.replace("\n", " ") for text in texts))))


@lru_cache(maxsize=4)
def markers_for(providers: Providers) -> Markers:
    return Markers(providers)


def _in_base64(word: str) -> Iterator[str]:
    """What the word looks like in base64, at each of the three alignments."""
    for shift in range(3):
        encoded = base64.b64encode(bytes(shift) + word.encode()).decode()
        yield encoded[(shift * 4 + 2) // 3 : (shift + len(word)) * 4 // 3].lower()
