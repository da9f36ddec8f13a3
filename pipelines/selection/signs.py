"""What a page shows about its tie to a video that other pages have too."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from pipelines.model.page import Page
from pipelines.model.sighting import CARDS, STRUCTURED_DATA, PageVideo, Region, Sighting, Syntax
from pipelines.model.tasks import Kind
from pipelines.selection.evidence import Evidence
from pipelines.store.video_index import Sign
from pipelines.urls import absolute
from pipelines.values.shapes import scalars

_LISTING_URL = re.compile(
    r"^/(?:[a-z]{2}(?:-[a-z]{2})?/?)?(?:index\.\w+)?$"
    r"|/(?:tags?|category|categories|topics?|author)/[^/?]+/?(?:\?|$)"
    r"|/(?:archives?|search|page/\d+)/?(?:\?|$)|^/20\d\d/(?:\d\d/){0,2}$|[?&](?:paged?|s|q)=\w"
    r"|^/(?:blog|news|posts|articles|videos)/?$|^/\?(?:cat|tag|author|m)="
    # These only accompany the page above them.
    r"|[^/]/(?:embed|iframe|player|comments|comment-page-\d+|reviews|transcript|share)/?(?:\?|$)",
    re.I,
)
_TITLE_BREAK = re.compile(r" [|\u2013\u2014·»:-]+ ")
_WORD = re.compile(r"[^\W_]+")
_DECLARATIONS = (Syntax.JSON_LD, *CARDS)
_SHORTEST_ID = 5
_SHARED_WORDS = 0.6

_Words = tuple[str, ...]


class Tie(NamedTuple):
    signs: int
    # The fingerprint of the video's title here, which may be another page's heading.
    label: int | None


def ties_of(page: Page, evidence: Evidence) -> list[Tie]:
    """One for each of the page's videos."""
    about = _About(page)
    titles = [about.titles_of(seen, evidence) for seen in page.videos]
    signs = [
        0 if seen.ignored else _place(seen) | about.signs(seen, own)
        for seen, own in zip(page.videos, titles, strict=True)
    ]
    beside = Sign.BESIDE_SUBJECT if any(found & Sign.SUBJECT for found in signs) else 0
    listing = Sign.LISTING if page.facts.listing or _LISTING_URL.search(about.path) else 0
    return [
        Tie(
            found
            | (0 if _is_watch_page(found) else listing)
            | (0 if found & Sign.SUBJECT else beside),
            hash(own[0]) if own else None,
        )
        for found, own in zip(signs, titles, strict=True)
    ]


def heading_of(page: Page) -> int:
    """A fingerprint to compare with labels and with other headings."""
    return hash(_words(page.facts.heading or page.facts.title))


def _is_watch_page(signs: int) -> bool:
    """A list may have its first item's heading or card, and a tag the name of a video."""
    declared = signs & Sign.TITLED and signs & (Sign.DESCRIBED | Sign.CARD)
    return bool(declared or signs & Sign.PUBLISHED)


def is_subject(page: Page, seen: PageVideo, evidence: Evidence) -> bool:
    about = _About(page)
    return bool(about.signs(seen, about.titles_of(seen, evidence)) & Sign.SUBJECT)


def in_content(seen: PageVideo) -> bool:
    return not seen.ignored and bool(_place(seen) & Sign.CONTENT)


def _place(seen: PageVideo) -> int:
    # Where a declaration stands says nothing about where the video does.
    shown = [
        sighting
        for sighting in seen.sightings
        if sighting.syntax not in _DECLARATIONS and sighting.region is not Region.HEAD
    ]
    if any(sighting.syntax is Syntax.ELEMENT for sighting in shown):
        shown = [sighting for sighting in shown if sighting.syntax is Syntax.ELEMENT]
    regions = [sighting.region for sighting in shown or seen.sightings]
    return (
        (Sign.CONTENT if set(regions) != {Region.FURNITURE} else 0)
        | (Sign.IN_MAIN if Region.MAIN in regions else 0)
        | (Sign.SHOWN_TWICE if len(shown) > 1 else 0)
    )


def _words(text: str | None) -> _Words:
    return tuple(_WORD.findall(text.casefold())) if text else ()


class _About:
    """What a page says that it is about."""

    def __init__(self, page: Page) -> None:
        facts = page.facts
        self.path = "/" + page.url.split("/", 3)[3]
        self._url = page.url
        self._has_several = len(page.videos) > 1
        self._image = facts.image or ""
        self._heading = _words(facts.heading)
        self._titles = _words(facts.title), _words(_TITLE_BREAK.split(facts.title or "")[0])
        self._words = {*self._heading, *self._titles[1], *_words(unquote(self.path))}

    def titles_of(self, seen: PageVideo, evidence: Evidence) -> list[_Words]:
        """The video's own titles, not those that it has from the page."""
        titles = [_words(one.values.title) for one in seen.sightings if self._has_own_title(one)]
        if seen.oembed and (answer := evidence.check(Kind.OEMBED, seen.oembed).values):
            titles.append(_words(answer.title))
        return list(filter(None, titles))

    def _has_own_title(self, sighting: Sighting) -> bool:
        if sighting.syntax in STRUCTURED_DATA:
            return True
        # One of several videos may have been named after the heading above it.
        borrowed = self._has_several and _words(sighting.values.title) == self._heading
        return not borrowed and sighting.syntax not in CARDS

    def signs(self, seen: PageVideo, titles: list[_Words]) -> int:
        signs = 0
        for sighting in seen.sightings:
            if sighting.syntax is Syntax.PUBLISHED:
                signs |= Sign.PUBLISHED
            elif sighting.syntax in CARDS:
                signs |= Sign.CARD
            elif sighting.syntax in STRUCTURED_DATA:
                signs |= Sign.DESCRIBED | (Sign.POINTED_AT if self._is_named(sighting.raw) else 0)
        return (
            signs
            | (Sign.TITLED if any(title in self._titles for title in titles) else 0)
            | (Sign.HEADED if self._heading in titles else 0)
            | (Sign.ECHOED if any(map(self._echoes, titles)) or self._has_id(seen) else 0)
            | (Sign.PICTURED if self._pictures(seen) else 0)
        )

    def _is_named(self, raw: dict[str, object]) -> bool:
        pointers = scalars([raw.get("url"), raw.get("mainEntityOfPage")], "@id", "url")
        return any(absolute(str(url), self._url) == self._url for url in pointers)

    def _echoes(self, title: _Words) -> bool:
        return sum(word in self._words for word in title) >= _SHARED_WORDS * len(title)

    def _has_id(self, seen: PageVideo) -> bool:
        return any(name in self.path for name in _ids(seen))

    def _pictures(self, seen: PageVideo) -> bool:
        if self._image in seen.posters:
            return True
        return bool(seen.provider) and any(name in self._image for name in _ids(seen))


def _ids(seen: PageVideo) -> list[str]:
    names = (re.split("[:/=]", key)[-1].partition(".")[0] for key in seen.keys)
    return [name for name in names if len(name) >= _SHORTEST_ID]
