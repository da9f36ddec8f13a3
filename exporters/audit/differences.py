"""Where a sitemap's entry contradicts its page. Saying more, or less, is no contradiction."""

import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain

from exporters.validate.values import instant
from pipelines.identity import locate
from pipelines.model import Restriction, Video
from pipelines.observations import PageFacts
from pipelines.providers import Providers
from pipelines.rules.standing import is_stand_in
from pipelines.urls import absolute
from pipelines.values.text import plain
from pipelines.verdicts import Verdict

_WORD = re.compile(r"\w+")
_TITLE_BREAK = re.compile(r"\s[-|\u2013\u2014·»]\s")
# A title this long may have been cut to a limit.
_CUT_TITLE = 60
_LONG_ENOUGH = 10_000
# Hosts and encoders round a duration's seconds differently.
_SLACK = 1


def differences(
    listed: Video, verdict: Verdict, facts: PageFacts, providers: Providers
) -> Iterator[str]:
    for field in _differing(listed, verdict, facts, providers):
        theirs, ours = (_shown(getattr(video, field)) for video in (listed, verdict.video))
        yield f"{field} is {theirs} in the sitemap but {ours} on the page"


def _differing(
    listed: Video, verdict: Verdict, facts: PageFacts, providers: Providers
) -> Iterator[str]:
    found = verdict.video
    if _title_differs(listed.title, verdict, facts):
        yield "title"
    if _description_differs(listed.description, verdict, facts):
        yield "description"
    if _thumbnail_differs(listed.thumbnail_loc, verdict, providers):
        yield "thumbnail_loc"
    for field in ("content_loc", "player_loc"):
        url = getattr(listed, field)
        if url and getattr(found, field) and locate(url, providers).key not in verdict.seen.keys:
            yield field
    if listed.duration and found.duration and abs(listed.duration - found.duration) > _SLACK:
        yield "duration"
    for field in ("publication_date", "expiration_date"):
        if _dates_differ(getattr(listed, field), getattr(found, field)):
            yield field
    for field in ("family_friendly", "requires_subscription", "restriction"):
        theirs, ours = getattr(listed, field), getattr(found, field)
        if theirs is not None and ours is not None and _shown(theirs) != _shown(ours):
            yield field


def words_of(text: str | None) -> str:
    return " ".join(_WORD.findall((plain(text, _LONG_ENOUGH) or "").casefold()))


def _title_differs(title: str | None, verdict: Verdict, facts: PageFacts) -> bool:
    if not title or title == verdict.video.title or is_stand_in(verdict, "title"):
        return False
    sighted = (sighting.values.title for sighting in verdict.seen.sightings)
    known = [verdict.video.title, facts.title, facts.heading, *sighted]
    return not any(_same_title(title, ours) or _same_title(ours, title) for ours in known if ours)


def _same_title(one: str, other: str) -> bool:
    """Whether `one` is `other`, or that without the site's name, or that cut short."""
    words = words_of(one)
    was_cut = len(one) >= _CUT_TITLE or one.rstrip().endswith(("…", "..."))
    if was_cut and words_of(other).startswith(words):
        return True
    splits = [(other[: at.start()], other[at.end() :]) for at in _TITLE_BREAK.finditer(other)]
    return words in map(words_of, [other, *chain.from_iterable(splits)])


def _description_differs(description: str | None, verdict: Verdict, facts: PageFacts) -> bool:
    """Google asks only that it be consistent with the page, so any likeness will do."""
    stated = [sighting.values.description for sighting in verdict.seen.sightings]
    if not description or description == verdict.video.description or not any(stated):
        return False
    known = [*stated, verdict.video.description, verdict.video.title, facts.description]
    theirs = set(words_of(description).split())
    return not any(
        2 * len(theirs & ours) >= min(len(theirs), len(ours))
        for ours in (set(words_of(text).split()) for text in known if text)
    )


def _thumbnail_differs(url: str | None, verdict: Verdict, providers: Providers) -> bool:
    stated = [url for sighting in verdict.seen.sightings for url in sighting.thumbnails]
    if not url or not stated or url == verdict.video.thumbnail_loc:
        return False
    # A host serves one picture in several sizes.
    if locate(url, providers).key in verdict.seen.keys:
        return False
    known = [*stated, verdict.video.thumbnail_loc, verdict.seen.derived_thumbnail]
    return absolute(url) not in known and bool(verdict.video.thumbnail_loc)


def _dates_differ(theirs: str | None, ours: str | None) -> bool:
    one, other = instant(theirs or ""), instant(ours or "")
    if not one or not other or one.date() == other.date():
        return False
    # The same moment falls on another day in another zone, and a bare day has no zone.
    timed = sum("T" in str(text) for text in (theirs, ours))
    return abs(one - other) >= timedelta(hours=38 if timed == 1 else 24)


def _shown(value: object) -> str:
    if isinstance(value, Restriction):
        value = " ".join([value.relationship, *sorted(value.values)])
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f'"{plain(value, 80)}"' if isinstance(value, str) and " " in value else str(value)
