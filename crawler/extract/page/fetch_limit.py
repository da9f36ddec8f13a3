"""Mark the mentions of videos that come after the part of a page that Googlebot reads."""

from collections.abc import Iterable

from pipelines.model.sighting import Sighting

FETCH_LIMIT = 2 * 2**20


def start_of(body: bytes) -> bytes:
    """Return what Googlebot reads, less the tag or script that the limit cuts in two."""
    return body[: max(0, body.rfind(b"<", 0, FETCH_LIMIT))]


def mark_past_limit(sightings: list[Sighting], within: Iterable[Sighting]) -> None:
    """`within` are the sightings in `start_of` the page."""
    early = set(map(_mention, within))
    for sighting in sightings:
        sighting.past_limit = _mention(sighting) not in early


def copy_marks(sightings: list[Sighting], source: Iterable[Sighting]) -> None:
    """The limit applies to the HTML as it is sent, however large scripts then make the page."""
    late = {_mention(one) for one in source if one.past_limit}
    for sighting in sightings:
        sighting.past_limit = _mention(sighting) in late


def _mention(sighting: Sighting) -> str:
    return f"{sighting.syntax} {sighting.raw.get('contentUrl')} {sighting.raw.get('embedUrl')}"
