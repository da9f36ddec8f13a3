"""Videos that are named by a bare id, in an element's attributes or in a script's settings."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from pipelines.urls.providers import fill

# The named groups of a pattern's first match anywhere in the page.
Search = Callable[[str], dict[str, str]]


class Placeholder(NamedTuple):
    # Words that name the host, in a tag, a class, a setting's name or a set-up call.
    marks: str
    id: str
    url: str
    # Settings that hold the id, beside the usual ones.
    keys: tuple[str, ...] = ()
    # A class or an element id that holds it.
    named: str = ""
    # Found anywhere in the page, when the settings lack the rest of the URL.
    elsewhere: tuple[str, ...] = ()
    # Its ids look like so many others that only a setting that says "video" or "media" counts.
    strict: bool = False
    # The script that builds its players. On a page that loads it, a bare video id is the host's.
    library: str = ""


_PLACEHOLDERS = (
    Placeholder(
        r"youtube|(?<![a-z])yt(?![a-z])|(?<![a-z])yt(?:id|video|player|embed)|lazyyt|lyte"
        r"|js-modal-btn",
        r"(?!\d{11})[\w-]{11}",
        "https://www.youtube.com/embed/{id}",
        named=r"(?:\blyte_|\bWYL_| youtube (?=\S*[A-Z]\S*[A-Z]))([\w-]{11})(?![\w-])",
        library=r"""youtube[\w-]{0,9}\.com/(?:iframe_api|player_api|embed/["'`$])""",
    ),
    Placeholder(
        "vimeo",
        r"\d{5,12}",
        "https://player.vimeo.com/video/{id}?h={hash}",
        library=r"""player\.vimeo\.com/video/["'`$]""",
    ),
    Placeholder(
        "wistia(?![_-](?:channel|playlist))",
        "[a-z0-9]{10}",
        "https://fast.wistia.net/embed/iframe/{id}",
        ("mediahashedid", "hashedid"),
        r"^(?!.*wistia_(?:channel|playlist)).*\bwistia_(?:async_|(?=[a-z]*\d))([a-z0-9]{10})\b",
    ),
    Placeholder(
        r"dailymotion|\bdm[.-]?player|dm(?:video)?id\b",
        "[xk][a-z0-9]{4,20}",
        "https://geo.dailymotion.com/player.html?video={id}",
        ("video",),
        library=r"dailymotion\.com/(?:libs/)?player/\w+\.js",
    ),
    Placeholder(
        r"brightcove|\baccount(?:id)?\b|video-js",
        r"\d{10,}|ref:[\w.-]+",
        "https://players.brightcove.net/{account}/{player|default}_{embed|default}"
        "/index.html?videoId={id}",
        ("bcvideoid",),
        library=r"players\.brightcove\.net/",
        strict=True,
        elsewhere=(
            r"players\.brightcove\.net/(?P<account>\d+)/(?P<player>[\w-]+)_(?P<embed>\w+)/",
        ),
    ),
    Placeholder(
        r"jwp|\bjw(?![a-z])|jw(?:video|media|id)|botr_",
        "[A-Za-z0-9]{8}",
        "https://cdn.jwplayer.com/players/{id}-{player}.html",
        named=r"\b(?:botr|jwplayer)_([A-Za-z0-9]{8})_[A-Za-z0-9]{8}_div",
        library=r"jwp\w+\.com/libraries/",
        elsewhere=(r"\.com\\?/(?:libraries\\?/|players\\?/\w{8}-)(?P<player>\w{8})\.js",),
    ),
    Placeholder(
        "kaltura|kwidget|entryid",
        r"\d_[a-z0-9]{8}",
        "https://cdnapisec.kaltura.com/p/{partner}/embedPlaykitJs/uiconf_id/{uiconf}"
        "?iframeembed=true&entry_id={id}",
        ("entryid",),
        elsewhere=(
            r"(?:kaltura\.com\\?/p\\?/|partnerId\W{1,4})(?P<partner>\d+)",
            r"(?:uiconf_id|uiConfId)\W{1,4}(?P<uiconf>\d+)",
        ),
    ),
    Placeholder("vidyard", r"[\w-]{18,24}", "https://play.vidyard.com/{id}", ("uuid",)),
    Placeholder("playbackid", "[A-Za-z0-9]{8,}", "https://player.mux.com/{id}", ("playbackid",)),
    Placeholder("rumble", "v[a-z0-9]{4,9}", "https://rumble.com/embed/{id}/", ("video",)),
    Placeholder("tiktok", r"\d{15,20}", "https://www.tiktok.com/player/v1/{id}", strict=True),
    Placeholder(
        "mediavine|mv-video",
        "[a-z0-9]{16,24}",
        "https://embed.mediavine.com/videos/{id}",
        named=r"\bmv-video-id-([a-z0-9]{16,24})\b",
    ),
    Placeholder(r"cloudflare|^stream ", "[0-9a-f]{32}", "https://iframe.videodelivery.net/{id}"),
    Placeholder("videopress", "[A-Za-z0-9]{8}", "https://videopress.com/embed/{id}", ("guid",)),
    Placeholder(r"\bloom", "[0-9a-f]{32}", "https://www.loom.com/embed/{id}"),
    Placeholder("rutube", "[0-9a-f]{32}", "https://rutube.ru/play/embed/{id}"),
    Placeholder(
        "glomex",
        "v-[a-z0-9]{8,}",
        "https://player.glomex.com/integration/1/iframe-player.html"
        "?integrationId={account}&playlistId={id}",
        ("playlistid",),
    ),
    Placeholder(
        "ooyala", r"[\w-]{32}", "https://player.ooyala.com/iframe.html?ec={id}", ("embedcode",)
    ),
)
# Plain words, one of which is in every mark and class above.
MARKS = (
    *("youtu", "-yt", "yt-", "yt_", "ytid", '"yt"', "'yt'", " yt ", '"yt ', ' yt"', "lazyyt"),
    *("lyte", "wyl_", "vimeo", "wistia", "dailymotion", "brightcove", "jwp", "jw-", "botr_"),
    *("kaltura", "kwidget", "entry_id", "entryid", "vidyard", "playback", "rumble", "tiktok"),
    *("mediavine", "mv-video", "vidalytics", "videopress", "<stream", "rutube", "glomex", "ooyala"),
)
_ID_KEYS = ("videoid", "embedid", "plyrembedid", "mediaid", "externalid", "providerid")
# These hold many things, so a value that reads like a word is not an id.
_VAGUE_KEYS = (
    *("id", "video", "vid", "embed", "src", "code", "key", "source", "url"),
    *("assetid", "videosrc", "videourl"),
)
_VIDEO_ID = re.compile(r"(?:video|embed|movie|clip)(?!.*(?:list|player|user))\w*(?:id|code|key)$")
_WORDLIKE = re.compile(r"[A-Z]?[a-z]{2,12}(?:[-_]?[A-Z]?[a-z]{2,12}){0,4}(?:[-_]?\d{1,8})?")
_NOT_THE_VIDEO = re.compile("channel|list|user|account|player(?:id)?$|site|app|pixel|partner")
_HOST_KEY = re.compile(
    "type|provider|service|source|platform|vendor|host|kind|module|component|channel"
    "|^name$|reactclass"
)
_OTHER_FIELDS = {
    "hash": ("hash", "h", "plyrembedhash", "vimeohash", "videohash"),
    "account": ("account", "accountid", "bcaccount", "videoaccount", "integrationid"),
    "player": ("player", "playerid"),
    "embed": ("embed",),
    "partner": ("partner", "partnerid", "wid"),
    "uiconf": ("uiconf", "uiconfid"),
}
_MARKED = [(re.compile(placeholder.marks), placeholder) for placeholder in _PLACEHOLDERS]
_ANY_MARK = re.compile("|".join(one.marks for one in _PLACEHOLDERS))
_ANY_ID = re.compile(rf"[\s']*(?:{'|'.join(one.id for one in _PLACEHOLDERS)})[\s']*(?:[?&]|$)")
_NAMED = re.compile("|".join(one.named for one in _PLACEHOLDERS if one.named))
_KEYS = {*_ID_KEYS, *_VAGUE_KEYS, *(key for one in _PLACEHOLDERS for key in one.keys)}


def setting_name(name: str) -> str:
    """`data-video-id`, `video_id` and `videoId` are one setting."""
    return (
        name[-100:]
        .lower()
        .removeprefix(":")
        .removeprefix("data-")
        .replace("-", "")
        .replace("_", "")
    )


def player_named(settings: Mapping[str, str], names: str, search: Search) -> str | None:
    """The player URL for an id whose host `names` or the settings themselves make clear."""
    if not _NAMED.search(names) and not _has_id(settings):
        return None
    said = [value for key, value in settings.items() if len(value) < 60 and _HOST_KEY.search(key)]
    stated = " ".join((names, *said)).lower()
    hint = " ".join((stated, *settings))
    for marks, placeholder in _MARKED:
        if not marks.search(hint):
            continue
        # A setting called `vimeoUrl` does not make the `id` beside it Vimeo's.
        is_its_own = not placeholder.strict and re.search(placeholder.marks, stated)
        id_ = _id(placeholder, settings, names, _VAGUE_KEYS if is_its_own else ())
        if id_ and (url := _url(placeholder, id_, settings, search)):
            return url
    return _by_library(settings, search)


def _by_library(settings: Mapping[str, str], search: Search) -> str | None:
    id_ = settings.get("videoid") or settings.get("mediaid") or ""
    # A site's own ids are words or short numbers.
    if _WORDLIKE.fullmatch(id_) or len(id_) < 7 or (id_.isdigit() and len(id_) < 9):
        return None
    for placeholder in _PLACEHOLDERS:
        fits = placeholder.library and re.fullmatch(placeholder.id, id_)
        if fits and search(f"(?P<library>{placeholder.library})"):
            return _url(placeholder, id_, settings, search)
    return None


def _has_id(settings: Mapping[str, str]) -> bool:
    """Whether any setting could hold one: most that mention a host have none."""
    return any(
        _ANY_ID.match(value) and (key in _KEYS or _VIDEO_ID.search(key) or _ANY_MARK.search(key))
        for key, value in settings.items()
    )


def _id(
    placeholder: Placeholder, settings: Mapping[str, str], names: str, vague: tuple[str, ...]
) -> str | None:
    if placeholder.named and (found := re.search(placeholder.named, names)):
        return found[1]
    own = [
        key
        for key in settings
        if re.search(placeholder.marks, key) and not _NOT_THE_VIDEO.search(key)
    ]
    if vague:
        vague += tuple(filter(_VIDEO_ID.search, settings))
    for key in (*placeholder.keys, *own, *_ID_KEYS, *vague):
        value = re.split("[?&]", settings.get(key, ""))[0].strip().strip("'")
        is_sure = (
            key in placeholder.keys or key in _ID_KEYS or (key.endswith("id") and key not in vague)
        )
        if re.fullmatch(placeholder.id, value) and (is_sure or not _WORDLIKE.fullmatch(value)):
            return value
    return None


def _other_fields(settings: Mapping[str, str]) -> dict[str, str]:
    return {
        field: settings[key].lstrip("_")
        for field, keys in _OTHER_FIELDS.items()
        for key in keys
        if re.fullmatch(r"[\w-]{1,40}", settings.get(key, ""))
    }


def _url(
    placeholder: Placeholder, id_: str, settings: Mapping[str, str], search: Search
) -> str | None:
    fields = {"id": id_}
    for pattern in placeholder.elsewhere:
        fields |= search(pattern)
    fields |= _other_fields(settings)
    if any(
        f"{{{name}}}" in placeholder.url and name not in fields for name in ("account", "partner")
    ):
        return None
    # JW Player falls back to the account's default player, and Kaltura to its default look.
    return fill(placeholder.url, fields).replace("-.html", ".html").replace("/uiconf_id/?", "?")
