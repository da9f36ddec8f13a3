"""Finding in the saved state the page or the videos that a person means."""

import re
import unicodedata
from collections.abc import Iterable
from enum import IntEnum

from pipelines.model.page import Page
from pipelines.model.reasons import Reason
from pipelines.model.results import L, Result
from pipelines.store import Store

_MOST_FOUND = 100_000
_WORD = re.compile(r"[^\W_]+")
_UNTYPED = re.compile("['\u2019\u0300-\u036f]")


class _Likeness(IntEnum):
    NONE = 0
    PART_OF_A_WORD = 1
    PAGE_TITLE = 2
    VIDEO = 3


def find_page(store: Store, url: str) -> Page | None:
    """With or without its final slash, and where it redirects if that page has videos."""
    other = url.removesuffix("/") if url.endswith("/") else f"{url}/"
    page = store.pages.get(url) or store.pages.get(other)
    end = page and store.pages.get(store.pages.destination_of(page.url))
    return end if end and end.videos else page


def find_videos(listings: Iterable[L], text: str, keys: set[str]) -> list[L]:
    """Those that come closest to a video's keys, its id, or words of its title."""
    found: list[L] = []
    words, best = _words(text), _Likeness.PART_OF_A_WORD
    for listing in listings:
        names = [listing.video.title or "", *listing.keys]
        is_own = isinstance(listing, Result) and listing.reason is not Reason.FURNITURE
        page_title = listing.page_title if isinstance(listing, Result) and is_own else ""
        if keys.intersection(listing.keys) or any(_has_words(name, words) for name in names):
            likeness = _Likeness.VIDEO
        elif _has_words(page_title, words):
            likeness = _Likeness.PAGE_TITLE
        else:
            likeness = _Likeness(any(text.casefold() in name.casefold() for name in names))
        if likeness > best:
            found, best = [], likeness
        if likeness == best and len(found) < _MOST_FOUND:
            found.append(listing)
    return found


def _words(text: str) -> set[str]:
    """Letter case, accents and punctuation aside."""
    return set(_WORD.findall(_UNTYPED.sub("", unicodedata.normalize("NFKD", text.casefold()))))


def _has_words(text: str, words: set[str]) -> bool:
    return bool(words) and words <= _words(text)
