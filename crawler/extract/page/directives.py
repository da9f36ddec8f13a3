"""Robots directives, from meta tags and `X-Robots-Tag` headers."""

import re

from pipelines.model.page import PageFacts
from pipelines.values.dates import w3c_date

_WITH_VALUE = ("unavailable_after", "max-snippet", "max-image-preview", "max-video-preview")
_AGENT = re.compile(r"\s*([\w-]+)\s*:")
# The date may hold commas, so it runs up to the next directive.
_UNAVAILABLE = re.compile(
    r"unavailable_after\s*:\s*(.{1,60}?)\s*(?:,\s*(?:no(?!v)|max-|index|follow|all)|$)", re.I
)


def apply_directives(text: str, facts: PageFacts) -> None:
    """Add one tag's or header's rules for Googlebot to `facts`. The strictest rule stands."""
    ours, parts = True, []
    for part in text.split(","):
        if (agent := _AGENT.match(part)) and _is_agent(agent[1].lower()):
            ours, part = agent[1].lower() in ("googlebot", "robots"), part[agent.end() :]
        if ours:
            parts.append(part)
    rules = ",".join(parts)
    # `max-image-preview: none` is not the directive `none`.
    words = set(re.split(r"[\s,;]+", re.sub(r"\s*:\s*", ":", " ".join(rules.lower().split()))))
    facts.noindex |= bool(words & {"noindex", "none"})
    facts.nofollow |= bool(words & {"nofollow", "none"})
    if (until := _UNAVAILABLE.search(rules)) and (date := w3c_date(until[1])):
        facts.unavailable_after = min(date, facts.unavailable_after or date)


def _is_agent(name: str) -> bool:
    return name not in _WITH_VALUE and not name[0].isdigit()
