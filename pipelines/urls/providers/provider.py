"""What can be declared about a video host, and how a URL is matched against that."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from pipelines.model.rule_ids import RuleId
from pipelines.urls.file_types import VIDEO_EXTENSIONS, extension_of

# In the order in which they are tried.
SHAPES = ("playlists", "files", "posters", "embeds", "pages", "loaders")
# `{group}`, or `{group|text}` where the text stands in for a group that did not match.
FIELD = re.compile(r"\{(\w+)(?:\|([^{}]*))?\}")
# `[text]` is left out if a field in it is empty.
_OPTIONAL = re.compile(r"\[([^][{]*\{(\w+)\}[^][]*)\]")
_EMPTY_PARAMETER = re.compile(r"[?&]\w+=$")


@dataclass(frozen=True, slots=True, eq=False)
class Placeholder:
    """How markup or a script names one of a provider's videos by a bare id."""

    # The pattern of an id.
    id: str
    # A pattern for what names the provider in a tag, a class, a setting or a call.
    # The default is the provider's name.
    marks: str = ""
    # The template of the player's URL. The default is the provider's `player`.
    url: str = ""
    # Settings that hold the id, beside the usual ones such as `videoId`.
    keys: tuple[str, ...] = ()
    # For each other field of `url`, the settings that hold it.
    fields: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Patterns that find those fields anywhere in the page, when the settings lack them.
    elsewhere: tuple[str, ...] = ()
    # A pattern that captures the id in a class or an element's id.
    named: str = ""
    # A pattern that captures the id in the URL of a link that opens the player in place.
    link: str = ""
    # Its ids look like many others, so only a setting that says "video" or "media" counts.
    strict: bool = False
    # On a page that matches this pattern, any bare video id is the provider's.
    library: str = ""
    # A pattern for the attributes of an element that plays the video as a background.
    background: str = ""


@dataclass(frozen=True, slots=True, eq=False)
class Provider:
    """A row of the provider table.

    Patterns are searched in a URL's path and query, whatever the letter case, and capture `id`.
    Templates are filled from the named groups, `{host}` and `{origin}`.
    """

    name: str
    # Domains, subdomains included. Software that runs on any host has none.
    hosts: tuple[str, ...] = ()
    # Players, which are listed as found.
    embeds: tuple[str, ...] = ()
    # Watch pages, which are listed as `player`.
    pages: tuple[str, ...] = ()
    # Scripts, Flash movies and retired URLs that load one video. They are listed as `player` too.
    loaders: tuple[str, ...] = ()
    # Media files and poster images whose URL tells which video they belong to.
    files: tuple[str, ...] = ()
    posters: tuple[str, ...] = ()
    # Players of several videos, or of none in particular.
    playlists: tuple[str, ...] = ()
    identity: str = "{id}"
    player: str | None = None
    # Embeds are listed as `player` too, because the host closes its other players to crawlers.
    one_player: bool = False
    # The player's essential query parameters. None keeps all but presentation and tracking.
    keep: tuple[str, ...] | None = ()
    thumbnail: str | None = None
    oembed: str | None = None
    # The URL that oEmbed is asked about, if not the player's. Of several templates, the first
    # whose fields were all captured is used. If there is none, the host is not asked.
    watch: tuple[str, ...] = ()
    # It also embeds audio or documents.
    mixed: bool = False
    # Publishers use it as their own player, and declare its videos under unrelated file URLs.
    white_label: bool = False

    # Users cannot set the fields below.
    # The statuses by which its oEmbed refuses a video, and not whoever is asking.
    refusals: Mapping[int, RuleId] = field(default_factory=dict)
    # Its oEmbed hides a protected video: it answers 404, or leaves out the title and thumbnail.
    hides_protected: bool = False
    placeholder: Placeholder | None = None
    # A pattern for the URL of the script that builds its players.
    script: str = ""
    # Lower-case text that can be a page's only sign of its videos. Its hosts count already, and
    # so do "video", "player" and "embed".
    words: tuple[str, ...] = ()


def param(name: str, value: str = r"[^&]+", group: str = "id") -> str:
    """A pattern that captures a query parameter, wherever it stands among the others."""
    return rf"(?=.*?[?&]{name}=(?P<{group}>{value})(?![\w-]))"


def maybe(pattern: str) -> str:
    return f"(?:{pattern}|)"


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
