"""The site's template: the titles, texts, images and dates that many of its pages share.

What they share says nothing about any one video. Every threshold here is a count and not a share
of the site, so a new page can change only the entries that have something in common with it.
"""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from itertools import chain

from pipelines.model.page import Page
from pipelines.model.sighting import SOCIAL_TAGS, PageVideo
from pipelines.store.template_index import Spread, Use
from pipelines.urls import without_query
from pipelines.values.plain_text import join_parts, phrase, title_parts

SHARED = 3
# A series of posts may begin their titles alike, so the start of a title takes more to prove.
_SHARED_PREFIX = 10
# Pages without video keep only the start of their description.
_COMPARED = 150
# The home page and the lists that a post is in take its date, but they are seldom this many.
_SHARED_MINUTE = 10
# A clock gave this time, since people type round ones.
_CLOCK_TIME = re.compile(r".{10}T\d\d:\d(?![05]:00)\d")
_UNSHARED = Spread(0, 0, on_home_page=False)


class _Role(IntEnum):
    PREFIX = 0
    SUFFIX = 1
    TITLE = 2
    # A heading, or a video's own title.
    NAME = 3
    TEXT = 4
    IMAGE = 5
    # The minute of its date in the site's sitemap or feed.
    MINUTE = 6


class Template:
    """Without arguments, it is that of a site of which nothing is known."""

    def __init__(self, spread_of: Callable[[int], Spread | None] = lambda key: None) -> None:
        self._spread_of = spread_of
        # The URLs that the home page names as its translations.
        self.translated_homes: frozenset[str] = frozenset()

    def has_name(self, name: str) -> bool:
        """Whether a heading or a video's title is the site's name, or is given to many videos."""
        return self._is_shared(_Role.NAME, name) or self._is_shared(_Role.SUFFIX, name)

    def has_title(self, title: str) -> bool:
        return self._is_shared(_Role.TITLE, title) or self._is_shared(_Role.SUFFIX, title)

    def has_text(self, text: str, least: int = SHARED) -> bool:
        return self._is_shared(_Role.TEXT, text, least)

    def has_image(self, url: str) -> bool:
        spread = self._spread(_Role.IMAGE, url)
        return spread.videos > 1 or spread.subjects >= SHARED

    def is_build_time(self, date: str) -> bool:
        """Whether a sitemap's date tells when the site was built or imported, and not the page."""
        minute = _CLOCK_TIME.match(date)
        spread = self._spread(_Role.MINUTE, minute[0]) if minute else _UNSHARED
        return spread.videos >= SHARED or spread.subjects >= _SHARED_MINUTE

    def without_site_name(self, title: str) -> str:
        """A page's title without the parts that other pages' titles begin or end with."""
        parts = title_parts(title)
        start, end = 0, len(parts)
        while end - start > 1 and self._is_shared(_Role.SUFFIX, parts[end - 1]):
            end -= 1
        while end - start > 1 and self._is_shared(_Role.PREFIX, parts[start], _SHARED_PREFIX):
            start += 1
        rest = join_parts(title, start, end)
        # `Lesson - 12` keeps its word.
        return rest if any(map(str.isalpha, rest)) else join_parts(title, 0, end)

    def _is_shared(self, role: _Role, text: str, least: int = SHARED) -> bool:
        """What a page shares with the home page is the site's, even if no third page has it."""
        spread = self._spread(role, text)
        return spread.subjects >= (2 if spread.on_home_page else least)

    def _spread(self, role: _Role, text: str) -> Spread:
        return self._spread_of(_key(role, text)) or _UNSHARED


def uses_of(page: Page, videos: list[PageVideo], is_home: bool) -> Iterator[Use]:
    """Each value that a page shows, with what the page shows it for.

    A post's text is repeated on its comment pages and in lists, but always for the same video.
    Counting those subjects, and not pages, keeps it from looking like template.
    """
    facts = page.facts
    has_video = bool(videos)
    subject = hash(videos[0].keys[0] if videos else without_query(facts.canonical or page.url))
    own = 0 if is_home else subject
    if title := facts.full_title or facts.title:
        # A promo on every page would give them all one subject.
        titled = 0 if is_home else hash((subject, title))
        yield Use(_key(_Role.TITLE, title), titled, titled, is_home, has_video)
        parts = title_parts(title)
        for role, side in ((_Role.PREFIX, parts[:-1]), (_Role.SUFFIX, parts[1:])):
            for part in parts if is_home else side:
                yield Use(_key(role, part), titled, titled, is_home, has_video)
    if facts.description:
        yield Use(_key(_Role.TEXT, facts.description), own, own, is_home, has_video)
    if facts.image:
        yield Use(_key(_Role.IMAGE, facts.image), subject, subject, False, has_video)
    if minute := _CLOCK_TIME.match(page.sitemap_lastmod or ""):
        yield Use(_key(_Role.MINUTE, minute[0]), subject, subject, False, has_video)
    for key in _keys([facts.heading, facts.title, *facts.other_headings], facts.lead):
        yield Use(key, subject, subject, False, has_video)
    for video in videos:
        for key in _keys(*_wording_of(video)):
            yield Use(key, hash(video.keys[0]), subject, False, True)


def _wording_of(video: PageVideo) -> tuple[list[str | None], list[str | None]]:
    names: list[str | None] = []
    texts: list[str | None] = []
    for sighting in video.sightings:
        if sighting.syntax not in SOCIAL_TAGS:
            names.append(sighting.fields.values.title)
            texts.append(sighting.fields.values.description)
        if card := sighting.card:
            names += card.titles
            texts += [card.caption, *chain.from_iterable(card.passages)]
    return names, texts


def _keys(names: list[str | None], texts: list[str | None] | list[str]) -> Iterator[int]:
    yield from (_key(_Role.NAME, name) for name in set(names) if name)
    yield from (_key(_Role.TEXT, text) for text in set(texts) if text)


def _key(role: _Role, text: str) -> int:
    if role is _Role.IMAGE:
        return hash((role, text))
    return hash((role, text[:_COMPARED] if role is _Role.TEXT else phrase(text)))
