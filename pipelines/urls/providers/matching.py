"""Matching a URL against one provider, and filling that provider's templates."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from pipelines.urls.extensions import VIDEO_EXTENSIONS, extension_of
from pipelines.urls.providers.provider import Provider

# In the order in which they are tried.
SHAPES = ("playlists", "files", "posters", "embeds", "pages", "loaders")
# `{group}`, or `{group|text}` where the text stands in for a group that did not match.
FIELD = re.compile(r"\{(\w+)(?:\|([^{}]*))?\}")
# `[text]` is left out if a field in it is empty.
_OPTIONAL = re.compile(r"\[([^][{]*\{(\w+)\}[^][]*)\]")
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
    """Try a provider's patterns on a path and query, with the host for those that start `^//`."""
    host = origin.partition("//")[2]
    for shape, pattern in _patterns(provider):
        subject = f"//{host.removeprefix('www.')}{path}" if pattern.pattern[:3] == "^//" else path
        found = pattern.search(subject)
        if found and not (shape in ("embeds", "pages") and _stops_short_of_file(found)):
            return Match(provider, shape, {"host": host, "origin": origin} | found.groupdict(""))
    return None


def _stops_short_of_file(found: re.Match[str]) -> bool:
    """Whether the pattern took a folder of the host's video files for an id."""
    rest = found.string[found.end() :]
    return rest.startswith("/") and extension_of(rest) in VIDEO_EXTENSIONS


def can_fill(template: str, fields: Mapping[str, str]) -> bool:
    """Whether each field of the template has a value, has a default or is optional."""
    needed = FIELD.finditer(_OPTIONAL.sub("", template))
    return all(fields.get(field[1]) or field[2] is not None for field in needed)


def fill(template: str, fields: Mapping[str, str]) -> str:
    """Fill in a template. A last parameter or path segment that is left empty is dropped."""
    if "[" in template:
        template = _OPTIONAL.sub(lambda part: part[1] if fields.get(part[2]) else "", template)
        # The parameter that brings the question mark may be among those left out.
        template = template if "?" in template else template.replace("&", "?", 1)
    filled = FIELD.sub(lambda field: fields.get(field[1]) or field[2] or "", template)
    if template.endswith("}"):
        return _EMPTY_PARAMETER.sub("", filled).removesuffix("/")
    return filled
