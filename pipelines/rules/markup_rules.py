"""Find the faults in what a page declares about a video."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pipelines.model.fault import Fault, Reason
from pipelines.model.page import Page
from pipelines.model.sighting import STRUCTURED_DATA, Sighting, Syntax
from pipelines.model.verdicts import Verdict, name_of
from pipelines.rules.moment_rules import has_key_moments, moment_faults
from pipelines.urls import absolute
from pipelines.urls.signatures import stable_url
from pipelines.values.shapes import first, members
from pipelines.values.video_object import is_unfilled

REQUIRED_PROPERTIES = ("name", "thumbnailUrl", "uploadDate")
# Google takes only text or a URL for these.
PLAIN_PROPERTIES = (
    *REQUIRED_PROPERTIES,
    *("description", "contentUrl", "embedUrl", "expires", "duration"),
)

_DECLARED = {*STRUCTURED_DATA, Syntax.OPEN_GRAPH, Syntax.TWITTER}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?P<time>[T ]\d\d:\d\d.*)?|\d{8}(?P<compact>T\d{4}.*)")
_ISO_DURATION = re.compile(r"P(?:[\d.,]+[YMWD])*(?:T(?:[\d.,]+[HMS])+)?")
# vidmap reads other spellings too, but Google does not.
_ISO_PROPERTIES = (
    ("duration", "duration", _ISO_DURATION),
    ("uploadDate", "publication_date", _ISO_DATE),
    ("expires", "expiration_date", _ISO_DATE),
)

_Properties = Mapping[str, Any]


class Markup:
    """The VideoObjects of one page."""

    def __init__(self, page: Page) -> None:
        self._page = page
        # What vidmap wrote is no source of values, but Google reads it like any other markup.
        self._injected = {
            stable_url(url): written
            for written in page.facts.injected
            for name in ("contentUrl", "embedUrl")
            if (url := absolute(str(first(written.get(name)) or "")))
        }

    def faults(self, verdict: Verdict) -> Iterator[Fault]:
        sightings, objects = verdict.seen.sightings, self._objects(verdict)
        yield from verdict.seen.faults
        for sighting in sightings:
            if sighting.syntax in _DECLARED:
                yield from _invalid_values(sighting)
        if missing := _missing_properties(objects):
            yield Fault("missing-property", " or ".join(missing))
        if objects and all(_is_blank(one.get("description")) for one in objects):
            yield Fault("missing-description", name_of(verdict.video))
        yield from _zone_faults(verdict)
        for one in objects:
            yield from moment_faults(one, self._page.url)
        if self._page.facts.nosnippet and any(map(has_key_moments, objects)):
            yield Fault("nosnippet-with-key-moments", name_of(verdict.video))
        if not objects and not any(one.syntax is Syntax.PUBLISHED for one in sightings):
            yield Fault("player-without-markup", name_of(verdict.video))
        described = structured_data(verdict)
        if described and all(one.past_limit for one in described):
            yield Fault("past-fetch-limit", f"the VideoObject of {name_of(verdict.video)}")

    def fields_given(self, verdict: Verdict) -> list[str] | None:
        """Name the main properties that its VideoObjects have, or give None if it has none."""
        objects = self._objects(verdict)
        given = (name for name in REQUIRED_PROPERTIES if any(one.get(name) for one in objects))
        return list(given) if objects else None

    def gives_thumbnail(self, verdict: Verdict) -> bool:
        """Whether vidmap's injected markup has the thumbnail that the page itself lacks.

        A crawl can take a frame for it, which an audit does not.
        """
        objects = self._injected_for(verdict)
        is_lacking = Reason.MISSING_THUMBNAIL in verdict.reasons
        return is_lacking and any(not _is_blank(one.get("thumbnailUrl")) for one in objects)

    def _objects(self, verdict: Verdict) -> list[_Properties]:
        return [*(one.raw for one in structured_data(verdict)), *self._injected_for(verdict)]

    def _injected_for(self, verdict: Verdict) -> list[_Properties]:
        if not self._injected:
            return []
        seen, video = verdict.seen, verdict.video
        urls = video.content_loc, video.player_loc, *(one.url for one in seen.files + seen.players)
        return [found for url in urls if url and (found := self._injected.get(stable_url(url)))]


def unlocated_faults(verdict: Verdict) -> Iterator[Fault]:
    """Find the faults of a video that has neither a file nor a player."""
    yield from verdict.seen.faults
    if not verdict.seen.faults and structured_data(verdict):
        yield Fault("markup-without-url", name_of(verdict.video))


def structured_data(verdict: Verdict) -> list[Sighting]:
    return [each for each in verdict.seen.sightings if each.syntax in STRUCTURED_DATA]


def _missing_properties(objects: list[_Properties]) -> list[str]:
    """What the most complete VideoObject lacks, since one that Google accepts is enough."""
    lacks = ([name for name in REQUIRED_PROPERTIES if _is_blank(one.get(name))] for one in objects)
    return min(lacks, key=len, default=[])


def _is_blank(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_blank, value))
    return not (value.strip() if isinstance(value, str) else value)


def _written(sighting: Sighting, name: str) -> str:
    return str(first(sighting.raw.get(name)) or "").strip()


def _invalid_values(sighting: Sighting) -> Iterator[Fault]:
    yield from sighting.fields.rejected
    if sighting.syntax not in STRUCTURED_DATA:
        return
    for name in PLAIN_PROPERTIES:
        for value in members(sighting.unread.get(name, sighting.raw.get(name))):
            if isinstance(value, dict) and not value.keys() <= {"@id", "@value", "@type"}:
                quoted = json.dumps(value, ensure_ascii=False)
                yield Fault("invalid-value", quoted, f"{name} is an object, and not text or a URL")
            elif name in ("contentUrl", "embedUrl") and is_unfilled(value):
                yield Fault("invalid-value", str(value), f"{name} is a placeholder")
    for name, field, form in _ISO_PROPERTIES:
        written = _written(sighting, name)
        if getattr(sighting.fields.values, field) and written and not form.fullmatch(written):
            yield Fault("invalid-value", written, f"{name} is not in ISO 8601 form")


def _zone_faults(verdict: Verdict) -> Iterator[Fault]:
    for sighting in structured_data(verdict):
        written, date = _written(sighting, "uploadDate"), sighting.fields.values.publication_date
        # A date keeps its time of day only if it has a zone.
        if date and "T" not in date and (form := _ISO_DATE.fullmatch(written)):
            has_time = form["time"] or form["compact"]
            yield Fault(
                "upload-date-without-zone" if has_time else "upload-date-without-time", written
            )
