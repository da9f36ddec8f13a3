"""Finding in the saved state the page or the videos that a person means."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from pipelines.model.page import Page
from pipelines.model.reasons import Reason
from pipelines.model.standing import key_of
from pipelines.model.tasks import MAX_REDIRECTS
from pipelines.model.verdicts import Verdict
from pipelines.model.video import Video
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.urls.identity import keys_of

_KEPT_PER_REASON = 1000
_WORD = re.compile(r"[^\W_]+")
_UNTYPED = re.compile("['\u2019\u0300-\u036f]")


@dataclass
class PagesWithOneOutcome:
    """The pages on which one video is listed, or is left out for one reason."""

    count: int = 0
    pages: list[tuple[str, Verdict]] = field(default_factory=list)


class Matches:
    def __init__(self) -> None:
        self.videos: dict[str, dict[Reason | None, PagesWithOneOutcome]] = {}

    def add(self, loc: str, verdict: Verdict) -> None:
        fate = self.videos.setdefault(key_of(verdict), {}).setdefault(
            verdict.reason, PagesWithOneOutcome()
        )
        fate.count += 1
        if fate.count <= _KEPT_PER_REASON:
            fate.pages.append((loc, verdict))

    def __iter__(self) -> Iterator[tuple[str, Verdict]]:
        for fates in self.videos.values():
            for fate in fates.values():
                yield from fate.pages


class _Likeness(IntEnum):
    NONE = 0
    PART_OF_A_WORD = 1
    PAGE_TITLE = 2
    VIDEO = 3


def find_page(store: Store, url: str) -> Page | None:
    """With or without its final slash, and where it redirects if that page has videos."""
    other = url.removesuffix("/") if url.endswith("/") else f"{url}/"
    first = page = store.pages.get(url) or store.pages.get(other)
    for _ in range(MAX_REDIRECTS):
        if page and page.redirect and not page.videos:
            page = store.pages.get(page.redirect)
    return page if page and page.videos else first


def videos_of(judge: Judge, page: Page) -> Matches:
    matches = Matches()
    for verdict in judge.selected(page).verdicts:
        matches.add(page.url, verdict)
    return matches


def find_videos(judge: Judge, text: str, url: str | None) -> Matches:
    """Those that come closest to a URL, an id, or words of a title."""
    keys = set(keys_of(Video(player_loc=url), judge.policy.providers)) if url else set()
    words = _words(text)
    matches, best = Matches(), _Likeness.PART_OF_A_WORD
    for judged in judge.pages():
        facts = judged.page.facts
        titled = _has_words(f"{facts.heading or ''} {facts.title or ''}", words)
        for verdict in judged.verdicts:
            names = [verdict.video.title or "", *verdict.seen.keys]
            if keys.intersection(verdict.seen.keys) or any(_has_words(n, words) for n in names):
                likeness = _Likeness.VIDEO
            elif titled and verdict.reason is not Reason.FURNITURE:
                likeness = _Likeness.PAGE_TITLE
            else:
                likeness = _Likeness(any(text.casefold() in name.casefold() for name in names))
            if likeness > best:
                matches, best = Matches(), likeness
            if likeness == best:
                matches.add(judged.page.url, verdict)
    return matches


def _words(text: str) -> set[str]:
    """Letter case, accents and punctuation aside."""
    return set(_WORD.findall(_UNTYPED.sub("", unicodedata.normalize("NFKD", text.casefold()))))


def _has_words(text: str, words: set[str]) -> bool:
    return bool(words) and words <= _words(text)
