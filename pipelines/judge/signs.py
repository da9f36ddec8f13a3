"""What a page shows about its tie to a video that other pages have too."""

import re
from urllib.parse import unquote

from pipelines.judge.evidence import Evidence
from pipelines.judge.fields import CARDS
from pipelines.observations import STRUCTURED_DATA, Page, PageVideo, Region, Syntax
from pipelines.store.census import Sign
from pipelines.tasks import Kind
from pipelines.urls import absolute
from pipelines.values.shapes import scalars

_LISTING_URL = re.compile(
    r"^/(?:[a-z]{2}(?:-[a-z]{2})?/?)?(?:index\.\w+)?$"
    r"|/(?:tags?|category|categories|topics?|author)/[^/?]+/?(?:\?|$)"
    r"|/(?:archives?|search|page/\d+)/?(?:\?|$)|^/20\d\d/(?:\d\d/){0,2}$|[?&](?:paged?|s|q)=\w",
    re.I,
)
_TITLE_BREAK = re.compile(r" [|\u2013\u2014·»:-]+ ")
_WORD = re.compile(r"[^\W_]+")
_DECLARATIONS = (Syntax.JSON_LD, *CARDS)
_SHORTEST_ID = 5
_SHARED_WORDS = 0.6


def signs_of(page: Page, evidence: Evidence) -> list[int]:
    """The `Sign`s of each of the page's videos."""
    about = _About(page)
    signs = [
        0 if seen.ignored else _place(seen) | about.ties(seen, _titles(seen, evidence))
        for seen in page.videos
    ]
    has_subject = any(found & Sign.SUBJECT for found in signs)
    # A list's first heading, and its card, may be those of its first item.
    listing = page.facts.listing or _LISTING_URL.search(about.path)
    return [
        found
        | (Sign.LISTING if listing and not found & (Sign.TITLED | Sign.PUBLISHED) else 0)
        | (Sign.BESIDE_SUBJECT if has_subject and not found & Sign.SUBJECT else 0)
        for found in signs
    ]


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


def _titles(seen: PageVideo, evidence: Evidence) -> list[list[str]]:
    values = [sighting.values for sighting in seen.sightings if sighting.syntax not in CARDS]
    if seen.oembed and (answer := evidence.check(Kind.OEMBED, seen.oembed).values):
        values.append(answer)
    return [words for video in values if (words := _words(video.title))]


def _words(text: str | None) -> list[str]:
    return _WORD.findall(text.casefold()) if text else []


class _About:
    """What a page says that it is about."""

    def __init__(self, page: Page) -> None:
        facts = page.facts
        self.path = "/" + page.url.split("/", 3)[3]
        self._url = page.url
        self._image = facts.image or ""
        self._heading = _words(facts.heading)
        self._titles = _words(facts.title), _words(_TITLE_BREAK.split(facts.title or "")[0])
        self._words = {*self._heading, *self._titles[1], *_words(unquote(self.path))}

    def ties(self, seen: PageVideo, titles: list[list[str]]) -> int:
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

    def _echoes(self, title: list[str]) -> bool:
        return sum(word in self._words for word in title) >= _SHARED_WORDS * len(title)

    def _has_id(self, seen: PageVideo) -> bool:
        return any(name in self.path for name in _ids(seen))

    def _pictures(self, seen: PageVideo) -> bool:
        own = (sighting for sighting in seen.sightings if sighting.syntax not in CARDS)
        if any(self._image in sighting.thumbnails for sighting in own):
            return True
        return bool(seen.provider) and any(name in self._image for name in _ids(seen))


def _ids(seen: PageVideo) -> list[str]:
    names = (re.split("[:/=]", key)[-1].partition(".")[0] for key in seen.keys)
    return [name for name in names if len(name) >= _SHORTEST_ID]
