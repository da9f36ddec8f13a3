"""Videos that are named by a bare id, in an element's attributes or in a script's settings.

What each provider's ids look like is in its row of the provider table.
"""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from crawler.extract.hints import data
from pipelines.urls import parameters
from pipelines.urls.providers import BUILT_IN, Placeholder, can_fill, fill

# Gives the named groups of a pattern's first match anywhere in the page.
Search = Callable[[str], dict[str, str]]

# Each placeholder with the pattern of its marks and the template of its player.
_ROWS = [
    (row, row.marks or provider.name, row.url or provider.player or "")
    for provider in BUILT_IN
    if (row := provider.placeholder)
]

_ID_KEYS = ("videoid", "embedid", "plyrembedid", "mediaid", "externalid", "providerid")
# These hold many things, so a value that reads like a word is not an id.
_VAGUE_KEYS = (
    *("id", "video", "vid", "embed", "src", "code", "key", "source", "url"),
    *("assetid", "videosrc", "videourl"),
)
_KEYS = {*_ID_KEYS, *_VAGUE_KEYS, *(key for row, _, _ in _ROWS for key in row.keys)}
_VIDEO_ID = re.compile(r"(?:video|embed|movie|clip)(?!.*(?:list|player|user))\w*(?:id|code|key)$")
_WORDLIKE = re.compile(r"[A-Z]?[a-z]{2,12}(?:[-_]?[A-Z]?[a-z]{2,12}){0,4}(?:[-_]?\d{1,8})?")
_ANY_MARK = re.compile("|".join(marks for _, marks, _ in _ROWS))
_ID_LIKE = re.compile(r"[\s']*+(?:ref:)?[\w.-]{5,}+[\s']*+(?:[?&]|$)")
# A name or a number, or a signed token.
_FIELD_VALUE = re.compile(r"[\w-]{1,40}|\d+\.\d+|eyJ[\w.-]{1,2000}")
_STARTS = ("autoplay", "autostart", "playing")
_NAMED = re.compile("|".join(row.named for row, _, _ in _ROWS if row.named))
_BACKGROUND = re.compile("|".join(row.background for row, _, _ in _ROWS if row.background))


@lru_cache(maxsize=2048)
def setting_name(name: str) -> str:
    """One spelling for `data-video-id`, `video_id` and `videoId`."""
    bare = name[-100:].lower().removeprefix(":").removeprefix("data-")
    return bare.replace("-", "").replace("_", "")


def player_named(settings: Mapping[str, str], names: str, search: Search) -> str | None:
    """The player URL for an id whose provider `names` or the settings themselves make clear."""
    has_id = any(_may_hold_id(key) and _ID_LIKE.match(value) for key, value in settings.items())
    if not has_id and not _NAMED.search(names):
        return None
    said = [text for key, text in settings.items() if len(text) < 60 and data.PROVIDER.search(key)]
    stated = " ".join((names, *said)).lower()
    mentioned = " ".join((stated, *settings))
    for row, marks, template in _ROWS if _ANY_MARK.search(mentioned) else ():
        if not re.search(marks, mentioned):
            continue
        # A setting called `vimeoUrl` does not make the `id` beside it Vimeo's.
        is_its_own = not row.strict and re.search(marks, stated)
        id_ = _id(row, marks, settings, names, _VAGUE_KEYS if is_its_own else ())
        if id_ and (url := _url(row, template, id_, settings, search)):
            return url
    return _by_library(settings, search)


def player_linked(href: str) -> str | None:
    """The player that a provider's script opens in place when this link is clicked."""
    for row, _, template in _ROWS:
        if row.link and (found := re.search(row.link, href)):
            return fill(template, {"id": found[1]})
    return None


def id_in_names(names: str) -> str | None:
    """A provider's id in a class or an element's id."""
    found = _NAMED.search(names)
    return found and next(filter(None, found.groups()))


def is_background(attributes: Mapping[str, str]) -> bool:
    """Whether a placeholder's attributes ask for a background video."""
    written = " ".join(f"{name}={value[:1000]}" for name, value in attributes.items())
    # An attribute that stands alone is switched on.
    settings = {name: value or "true" for name, value in attributes.items()}
    return bool(_BACKGROUND.search(written)) or is_silent_loop(settings)


def is_silent_loop(settings: Mapping[str, str]) -> bool:
    """Whether a player is set to start by itself and repeat, without sound or controls."""
    on = [key for key, value in settings.items() if value in ("true", "1", "yes")]
    starts, loops, is_silent, has_controls = (
        any(key.endswith(endings) for key in on)
        for endings in (_STARTS, ("loop", "repeat"), ("mute", "muted"), "controls")
    )
    has_controls |= settings.get("controls", "none") not in ("none", "false", "0", "no", "")
    return starts and loops and is_silent and not has_controls


@lru_cache(maxsize=2048)
def _may_hold_id(key: str) -> bool:
    return key in _KEYS or bool(_VIDEO_ID.search(key) or _ANY_MARK.search(key))


def _by_library(settings: Mapping[str, str], search: Search) -> str | None:
    id_ = settings.get("videoid") or settings.get("mediaid") or ""
    # A site's own ids are words or short numbers.
    if len(id_) < 7 or (id_.isdigit() and len(id_) < 9) or _WORDLIKE.fullmatch(id_):
        return None
    for row, _, template in _ROWS:
        if row.library and re.fullmatch(row.id, id_) and search(f"(?P<library>{row.library})"):
            return _url(row, template, id_, settings, search)
    return None


def _id(
    row: Placeholder, marks: str, settings: Mapping[str, str], names: str, vague: tuple[str, ...]
) -> str | None:
    if row.named and (found := re.search(row.named, names)):
        return found[1]
    own = [key for key in settings if re.search(marks, key) and not data.OTHER_ID.search(key)]
    if vague:
        vague += tuple(filter(_VIDEO_ID.search, settings))
    for key in filter(settings.get, (*row.keys, *own, *_ID_KEYS, *vague)):
        value = re.split("[?&]", settings[key])[0].strip().strip("'")
        is_sure = key in row.keys or key in _ID_KEYS or (key.endswith("id") and key not in vague)
        if re.fullmatch(row.id, value) and (is_sure or not _WORDLIKE.fullmatch(value)):
            return value
    return None


def _url(
    row: Placeholder, template: str, id_: str, settings: Mapping[str, str], search: Search
) -> str | None:
    fields = {"id": id_}
    # An id may carry its token, as in `playback-id="ID?token=…"`.
    for key in row.keys:
        if token := parameters(settings.get(key, "")).get("token"):
            fields["token"] = token
    for pattern in row.elsewhere:
        fields |= search(pattern)
    fields |= {
        field: settings[key].lstrip("_")
        for field, keys in row.fields.items()
        for key in keys
        if _FIELD_VALUE.fullmatch(settings.get(key, ""))
    }
    return fill(template, fields) if can_fill(template, fields) else None
