"""Faults in what a page declares about a video."""

import re
from collections.abc import Iterator

from pipelines.model.fault import Fault
from pipelines.model.sighting import STRUCTURED_DATA, Sighting, Syntax
from pipelines.model.verdicts import Verdict
from pipelines.rules.standing import name_of
from pipelines.values.shapes import first

REQUIRED_PROPERTIES = ("name", "thumbnailUrl", "uploadDate")

_DECLARED = {*STRUCTURED_DATA, Syntax.OPEN_GRAPH, Syntax.TWITTER}
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?|\d{8}T\d{4}.*")
_ISO_DURATION = re.compile(r"P(?:[\d.,]+[YMWD])*(?:T(?:[\d.,]+[HMS])+)?")
# vidmap reads other spellings too, but Google does not.
_ISO_PROPERTIES = (
    ("duration", "duration", _ISO_DURATION),
    ("uploadDate", "publication_date", _ISO_DATE),
    ("expires", "expiration_date", _ISO_DATE),
)


def markup_faults(verdict: Verdict) -> Iterator[Fault]:
    sightings = verdict.seen.sightings
    yield from verdict.seen.faults
    for sighting in sightings:
        if sighting.syntax in _DECLARED:
            yield from _invalid_values(sighting)
    if missing := missing_properties(verdict):
        yield Fault("missing-property", " or ".join(missing))
    if not any(each.syntax in (*STRUCTURED_DATA, Syntax.PUBLISHED) for each in sightings):
        yield Fault("player-without-markup", name_of(verdict.video))


def unlocated_faults(verdict: Verdict) -> Iterator[Fault]:
    """For a video with neither a file nor a player."""
    yield from verdict.seen.faults
    if not verdict.seen.faults and structured_data(verdict):
        yield Fault("markup-without-url", name_of(verdict.video))


def structured_data(verdict: Verdict) -> list[Sighting]:
    return [each for each in verdict.seen.sightings if each.syntax in STRUCTURED_DATA]


def missing_properties(verdict: Verdict) -> list[str]:
    """Those of the most complete VideoObject: one that Google accepts is enough."""
    lacks = (
        [name for name in REQUIRED_PROPERTIES if _is_blank(sighting.raw.get(name))]
        for sighting in structured_data(verdict)
    )
    return min(lacks, key=len, default=[])


def _is_blank(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_blank, value))
    return not (value.strip() if isinstance(value, str) else value)


def _invalid_values(sighting: Sighting) -> Iterator[Fault]:
    for rejected in sighting.rejected:
        yield Fault("invalid-value", rejected.value, f"{rejected.field} {rejected.why}")
    if sighting.syntax not in STRUCTURED_DATA:
        return
    for name, field, form in _ISO_PROPERTIES:
        written = str(first(sighting.raw.get(name)) or "").strip()
        if getattr(sighting.values, field) and written and not form.fullmatch(written):
            yield Fault("invalid-value", written, f"{name} is not in ISO 8601 form")
