"""Matching a URL against one provider, and filling that provider's templates."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from pipelines.urls.providers.provider import Provider

# In the order in which they are tried.
SHAPES = ("playlists", "files", "posters", "embeds", "pages", "loaders")
# `{group}`, or `{group|text}` where the text stands in for a group that did not match.
FIELD = re.compile(r"\{(\w+)(?:\|([^{}]*))?\}")
_EMPTY_PARAMETER = re.compile(r"[?&]\w+=$")


class Match(NamedTuple):
    provider: Provider
    # Which of the provider's pattern lists matched.
    shape: str
    fields: dict[str, str]


@cache
def _patterns(provider: Provider) -> list[tuple[str, re.Pattern[str]]]:
    return [
        (shape, re.compile(pattern, re.IGNORECASE))
        for shape in SHAPES
        for pattern in getattr(provider, shape)
    ]


def match(provider: Provider, origin: str, path: str) -> Match | None:
    """`path` includes the query. A pattern that starts `^//` is shown the host as well."""
    host = origin.partition("//")[2]
    for shape, pattern in _patterns(provider):
        subject = f"//{host.removeprefix('www.')}{path}" if pattern.pattern[:3] == "^//" else path
        if found := pattern.search(subject):
            return Match(provider, shape, {"host": host, "origin": origin} | found.groupdict(""))
    return None


def fill(template: str, fields: Mapping[str, str]) -> str:
    """A last parameter or path segment that is left empty is dropped."""
    filled = FIELD.sub(lambda field: fields.get(field[1]) or field[2] or "", template)
    if template.endswith("}"):
        return _EMPTY_PARAMETER.sub("", filled).removesuffix("/")
    return filled
