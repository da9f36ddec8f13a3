"""Read the signs that tie a page to one of its videos."""

import re
from urllib.parse import unquote

from pipelines.model.sighting import (
    SOCIAL_TAGS,
    STRUCTURED_DATA,
    PageVideo,
    Region,
    Sighting,
    Syntax,
)
from pipelines.model.tasks import Kind
from pipelines.selection.check_results import CheckResults
from pipelines.selection.topic import Topic, in_content
from pipelines.store.video_index import Sign
from pipelines.urls import absolute, path_and_query, path_of
from pipelines.values.plain_text import phrase, title_parts
from pipelines.values.shapes import scalars

_SHORTEST_ID = 5
_SHARED_WORDS = 0.6


class SignReader:
    def __init__(self, topic: Topic, checks: CheckResults) -> None:
        self._topic = topic
        self._checks = checks
        self._url = topic.page.url
        facts = topic.page.facts
        self._image = facts.image or ""
        self._heading = phrase(facts.heading or topic.own_title)
        self._titles = {phrase(facts.title), phrase(title_parts(facts.title or "")[0])}
        words = " ".join((self._heading, *self._titles, phrase(unquote(path_and_query(self._url)))))
        self._words = set(words.split())

    def of_page(self) -> list[int]:
        """The signs of each of the page's videos."""
        topic = self._topic
        signs = [0 if seen.ignored else self.of_video(seen) for seen in topic.page.videos]
        beside = Sign.BESIDE_SUBJECT if any(found & Sign.SUBJECT for found in signs) else 0
        listing = Sign.LISTING if self._is_no_home_for_a_video() else 0
        return [
            found
            | (0 if _is_declared_watch_page(found) else listing)
            | (0 if found & Sign.SUBJECT else beside)
            for found in signs
        ]

    def of_video(self, seen: PageVideo) -> int:
        signs, titles = _place(seen), self.titles_of(seen)
        for sighting in seen.sightings:
            if sighting.syntax is Syntax.PUBLISHED:
                signs |= Sign.PUBLISHED
            elif sighting.syntax in SOCIAL_TAGS:
                signs |= Sign.SOCIAL_TAG
            elif sighting.syntax in STRUCTURED_DATA:
                signs |= Sign.DESCRIBED | (Sign.POINTED_AT if self._is_named(sighting) else 0)
        is_named = self.label_of(seen) is not None
        return (
            signs
            | (Sign.NAMED if is_named else 0)
            | (Sign.TITLED if self._titles.intersection(titles) else 0)
            | (Sign.HEADED if self._heading in titles else 0)
            | (Sign.ECHOED if any(map(self._echoes, titles)) or self._has_id(seen) else 0)
            | (Sign.PICTURED if self._pictures(seen) else 0)
        )

    def titles_of(self, seen: PageVideo) -> list[str]:
        """The titles that the video has from its own markup, its caption and its host."""
        titles = _markup_titles(seen)
        titles += [card.caption for card in seen.cards if card.caption in card.titles]
        if seen.oembed and (answer := self._checks.check(Kind.OEMBED, seen.oembed).values):
            titles.append(answer.title)
        return list(filter(None, map(phrase, titles)))

    def label_of(self, seen: PageVideo) -> str | None:
        """What this page calls the video."""
        labels = _markup_titles(seen)
        labels += [title for card in seen.cards for title in card.titles[:1]]
        own = (one for one in labels if one and not self._topic.template.has_name(one))
        return phrase(next(own, None)) or None

    def _is_no_home_for_a_video(self) -> bool:
        """Whether the page is a list, the home page, or has no words of its own."""
        topic = self._topic
        title = topic.own_title or ""
        # An author would have capitalised a title, and written a few words under it.
        is_authored = topic.own_text and title.istitle() and title.isalpha()
        is_blank = not (title or topic.own_text) or (self._is_bare_file() and not is_authored)
        return topic.page.facts.listing or topic.is_home or is_blank

    def _is_bare_file(self) -> bool:
        """Whether the page only plays an upload under its file's name, as attachment pages do."""
        page, title = self._topic.page, self._topic.own_title or ""
        files = (file for seen in page.videos if in_content(seen) for file in seen.files)
        names = (unquote(path_of(file.url)).rpartition("/")[2].rpartition(".")[0] for file in files)
        return title.replace(" ", "-") in names

    def _is_named(self, sighting: Sighting) -> bool:
        """Whether the VideoObject names this page as its own."""
        stated = sighting.unread | sighting.raw
        pointers = scalars([stated.get("url"), stated.get("mainEntityOfPage")], "@id", "url")
        return any(absolute(str(url), self._url) == self._url for url in pointers)

    def _echoes(self, title: str) -> bool:
        words = title.split()
        return sum(word in self._words for word in words) >= _SHARED_WORDS * len(words)

    def _has_id(self, seen: PageVideo) -> bool:
        return any(name in path_and_query(self._url) for name in _ids(seen))

    def _pictures(self, seen: PageVideo) -> bool:
        if self._image in seen.posters:
            return True
        return bool(seen.provider) and any(name in self._image for name in _ids(seen))


def _markup_titles(seen: PageVideo) -> list[str | None]:
    """The titles in the video's own markup. Social tags describe the page as much as the video."""
    return [one.fields.values.title for one in seen.sightings if one.syntax not in SOCIAL_TAGS]


def _is_declared_watch_page(signs: int) -> bool:
    """One sign is too few, since a list may take its title or social tags from its first item."""
    declared = signs & Sign.TITLED and signs & (Sign.DESCRIBED | Sign.SOCIAL_TAG)
    return bool(declared or signs & Sign.PUBLISHED)


def _place(seen: PageVideo) -> int:
    regions = [sighting.region for sighting in seen.shown or seen.sightings]
    return (
        (Sign.CONTENT if in_content(seen) else 0)
        | (Sign.IN_MAIN if Region.MAIN in regions else 0)
        | (Sign.SHOWN_TWICE if len(seen.shown) > 1 else 0)
    )


def _ids(seen: PageVideo) -> list[str]:
    names = (re.split("[:/=]", key)[-1].partition(".")[0] for key in seen.keys)
    return [name for name in names if len(name) >= _SHORTEST_ID]
