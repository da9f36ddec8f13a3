"""Find where a sitemap's entry contradicts its page. Saying more or less is no contradiction."""

import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from itertools import chain, islice
from typing import Any

from exporters.validate.values import instant
from pipelines.model.page import Page
from pipelines.model.sighting import STRUCTURED_DATA
from pipelines.model.verdicts import Verdict
from pipelines.model.video import Restriction, Video
from pipelines.urls import absolute, plain_escapes
from pipelines.urls.identity import locate
from pipelines.urls.providers import Providers
from pipelines.values.plain_text import plain

_WORD = re.compile(r"\w+")
TITLE_BREAK = re.compile(r"\s[-|\u2013\u2014·»]\s")
# A title this long may have been cut to a limit.
_CUT_TITLE = 60
_MAX_COMPARED = 10_000
# Hosts and encoders round a duration's seconds differently.
_DURATION_TOLERANCE = 1


class PageClaims:
    """All that a page, and the video's host, say about a video. A sitemap may follow any of it."""

    def __init__(
        self, verdict: Verdict, page: Page, hosted: Video | None, providers: Providers
    ) -> None:
        self._verdict = verdict
        self._page = page
        self._providers = providers
        self._sightings = verdict.seen.sightings
        self._values = [
            verdict.video,
            *(each.fields.values for each in self._sightings),
            hosted or Video(),
        ]
        self._host_is_silent = bool(verdict.seen.oembed) and hosted is None

    def differences(self, listed: Video) -> Iterator[str]:
        for field in self._differing(listed):
            theirs, ours = getattr(listed, field), getattr(self._verdict.video, field)
            yield f"{field} is {_shown(theirs)} in the sitemap but {_shown(ours)} on the page"

    def _differing(self, listed: Video) -> Iterator[str]:
        tests: dict[str, Callable[[Any, Any], bool]] = {
            "title": self._title_differs,
            "description": self._description_differs,
            "thumbnail_loc": self._thumbnail_differs,
            "content_loc": self._is_another_video,
            "player_loc": self._is_another_video,
            **_PLAIN_TESTS,
        }
        for field, differs in tests.items():
            theirs, ours = getattr(listed, field), getattr(self._verdict.video, field)
            if theirs not in (None, "", ours) and ours is not None and differs(theirs, ours):
                yield field

    def _title_differs(self, title: str, _: str) -> bool:
        source = self._verdict.sources["title"]
        # The sitemap's author may know better than a guess from the surroundings.
        if source not in STRUCTURED_DATA and (self._host_is_silent or self._has_several_videos()):
            return False
        facts = self._page.facts
        known = filter(None, [facts.title, facts.heading, *(each.title for each in self._values)])
        return not any(_same_title(title, ours) or _same_title(ours, title) for ours in known)

    def _has_several_videos(self) -> bool:
        return len(list(islice((seen for seen in self._page.videos if not seen.ignored), 2))) > 1

    def _description_differs(self, description: str, _: str) -> bool:
        """Google asks only that it be consistent with the page, so any likeness will do."""
        if not any(each.fields.values.description for each in self._sightings):
            return False
        known = [each.description for each in self._values]
        known += [self._verdict.video.title, self._page.facts.description]
        theirs = set(words_of(description).split())
        return not any(
            2 * len(theirs & ours) >= min(len(theirs), len(ours))
            for ours in (set(words_of(text).split()) for text in known if text)
        )

    def _thumbnail_differs(self, url: str, _: str) -> bool:
        stated = [url for sighting in self._sightings for url in sighting.fields.thumbnails]
        known = [*stated, *(each.thumbnail_loc for each in self._values)]
        # A host serves one picture in several sizes, all named after the video.
        is_known = plain_escapes(absolute(url) or url) in map(plain_escapes, filter(None, known))
        return bool(stated) and not is_known and self._is_another_video(url, "")

    def _is_another_video(self, url: str, _: str) -> bool:
        return locate(url, self._providers).key not in self._verdict.seen.keys


def words_of(text: str | None) -> str:
    return " ".join(_WORD.findall((plain(text, _MAX_COMPARED) or "").casefold()))


def _same_title(one: str, other: str) -> bool:
    """Tell whether `one` equals `other`, perhaps cut short or without the site's name."""
    words = words_of(one)
    was_cut = len(one) >= _CUT_TITLE or one.rstrip().endswith(("…", "..."))
    if was_cut and words_of(other).startswith(words):
        return True
    splits = [(other[: at.start()], other[at.end() :]) for at in TITLE_BREAK.finditer(other)]
    return words in map(words_of, [other, *chain.from_iterable(splits)])


def _dates_differ(theirs: str, ours: str) -> bool:
    one, other = instant(theirs), instant(ours)
    if not one or not other or one.date() == other.date():
        return False
    # The same moment falls on another day in another zone, and a bare day has no zone.
    timed = sum("T" in text for text in (theirs, ours))
    return abs(one - other) >= timedelta(hours=38 if timed == 1 else 24)


def _shown(value: object) -> str:
    if isinstance(value, Restriction):
        value = " ".join([value.relationship, *sorted(value.values)])
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f'"{plain(value, 80)}"' if isinstance(value, str) and "://" not in value else str(value)


def _shown_differently(theirs: object, ours: object) -> bool:
    return _shown(theirs) != _shown(ours)


_PLAIN_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "duration": lambda theirs, ours: abs(theirs - ours) > _DURATION_TOLERANCE,
    "publication_date": _dates_differ,
    "expiration_date": _dates_differ,
    "family_friendly": _shown_differently,
    "requires_subscription": _shown_differently,
    "restriction": _shown_differently,
}
