"""What Googlebot makes of a page: its robots directives, and how much of it is read."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pipelines.model.page import PageFacts
from pipelines.model.sighting import Sighting
from pipelines.values.dates import w3c_date

_WITH_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_DISPLAY_LIMIT = re.compile(
    r"nosnippet|noimageindex|noarchive|max-(?:snippet|video-preview):\d{1,9}"
    r"|max-image-preview:(?:none|standard)"
)
_AGENT = re.compile(r"\s*([\w-]+)\s*:")
# The date may hold commas, so it runs up to the next directive.
_UNAVAILABLE = re.compile(
    r"unavailable_after\s*:\s*(.{1,60}?)\s*(?:,\s*(?:no(?!v)|max-|index|follow|all)|$)", re.I
)

FETCH_LIMIT = 2 * 2**20


def apply_directives(text: str, facts: PageFacts) -> None:
    """Add one tag's or header's rules for Googlebot to `facts`. The strictest rule stands."""
    noindex, nofollow, limits, until = _directives(text)
    facts.noindex |= noindex
    facts.nofollow |= nofollow
    if limits:
        facts.display_limits = sorted(limits.union(facts.display_limits))
    if until:
        facts.unavailable_after = min(until, facts.unavailable_after or until)


# A site repeats the same few texts on all its pages.
@lru_cache(maxsize=8)
def _directives(text: str) -> tuple[bool, bool, frozenset[str], str | None]:
    """Whether the text says noindex and nofollow, its display limits, and its last day."""
    ours, parts = True, []
    for part in text.split(","):
        if (agent := _AGENT.match(part)) and _is_agent(agent[1].lower()):
            ours, part = agent[1].lower() in ("googlebot", "robots"), part[agent.end() :]
        if ours:
            parts.append(part)
    rules = ",".join(parts)
    # `max-image-preview: none` is not the directive `none`.
    words = set(re.split(r"[\s,;]+", re.sub(r"\s*:\s*", ":", " ".join(rules.lower().split()))))
    until = _UNAVAILABLE.search(rules)
    noindex, nofollow = (bool(words & {word, "none"}) for word in ("noindex", "nofollow"))
    limits = frozenset(filter(_DISPLAY_LIMIT.fullmatch, words))
    return noindex, nofollow, limits, w3c_date(until[1]) if until else None


def _is_agent(name: str) -> bool:
    return name not in _WITH_VALUE and not name[0].isdigit()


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
