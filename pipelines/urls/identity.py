"""What a URL is, and which video it belongs to."""

import re
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import quote, unquote

from pipelines.model.video import MAX_URL_LENGTH, Video
from pipelines.urls import absolute, host_of, parameters, path_of, with_parameters, without_scheme
from pipelines.urls.extensions import (
    AUDIO_EXTENSIONS,
    IMAGE_EXTENSIONS,
    VIDEO_EXTENSIONS,
    extension_of,
)
from pipelines.urls.providers import BUILT_IN, Match, Provider, Providers, fill
from pipelines.urls.signatures import expires_at as expires_at
from pipelines.urls.signatures import is_signed as is_signed
from pipelines.urls.signatures import signature_names
from pipelines.urls.signatures import stable_url as stable_url

_NOT_VIDEO = {
    *AUDIO_EXTENSIONS,
    *IMAGE_EXTENSIONS,
    *("js", "mjs", "json", "css", "swf", "xml", "rss", "smil", "f4m", "vtt", "srt", "pdf", "doc"),
    *("docx", "ppt", "pptx", "xls", "xlsx", "zip", "txt", "woff", "woff2"),
}
SMOOTH_STREAMING = re.compile(r"\.isml?/manifest", re.IGNORECASE)
_UNFILLED = re.compile(
    r"%7B|\$\d|\$\w+\$|%(?:25)?(?:id|s|\w+_id)%|%3C%|%5B%5B|/(?:undefined|null)(?:\?|$)"
    r"|/\.\w{3,4}$"
)
# Players and consent managers load such a file until they have the real one.
_STAND_IN = re.compile(r"[/_-](?:blank|placeholder)\.(?:mp4|webm)$|/(?:empty|dummy)\.(?:mp4|webm)$")
_PRESENTATION = re.compile(
    r"(?:auto_?(?:play|start)|muted?|loop|controls|playsinline|preload|dnt|enablejsapi|wmode"
    r"|utm_\w+|fbclid|gclid)$",
    re.IGNORECASE,
)
_WRAPPER = re.compile(r"embedly\.com/widgets/|iframe\.ly/|if-cdn\.com/|/media/oembed\?")
_PASTED = re.compile(r"[^?]+?/(https?:/.+)")
_BUILT_IN_HOSTS = {provider.name: provider.hosts for provider in BUILT_IN}


class Kind(StrEnum):
    FILE = "file"
    PLAYER = "player"
    # A host's watch page, or its loader script or Flash movie: `url` is the player instead.
    WATCH_PAGE = "watch-page"
    LOADER = "loader"
    # An image that tells which video it shows.
    POSTER = "poster"
    PLAYLIST = "playlist"
    # A page or stream on no list. Only the markup around it can tell.
    UNKNOWN = "unknown"
    NOTHING = "nothing"


PLAYABLE = frozenset({Kind.FILE, Kind.PLAYER, Kind.WATCH_PAGE, Kind.LOADER})


class Location(NamedTuple):
    kind: Kind
    # As it would be listed; empty if no address can be derived.
    url: str = ""
    key: str = ""
    # It carries a signature that will expire.
    signed: bool = False
    provider: Provider | None = None
    # The provider's id for the video.
    id: str = ""
    thumbnail: str | None = None
    oembed: str | None = None


def locate(url: str, providers: Providers, page_url: str | None = None) -> Location:
    """Say what a URL is. `page_url` resolves a relative one, and some players must name it."""
    address = absolute(url, page_url) if len(url) <= 2 * MAX_URL_LENGTH else None
    if not address:
        return Location(Kind.NOTHING)
    address = _unwrapped(address, providers) or address
    if found := providers.match(address):
        return _hosted(address, found, page_url)
    path = path_of(address)
    extension = extension_of(path)
    is_other_file = extension in _NOT_VIDEO and not path.endswith("/")
    if is_other_file or _UNFILLED.search(path) or _STAND_IN.search(path):
        return Location(Kind.NOTHING)
    if extension in VIDEO_EXTENSIONS or SMOOTH_STREAMING.search(path):
        return Location(Kind.FILE, address, _url_key(address), is_signed(address))
    key = _url_key(plain_player(address))
    return Location(Kind.UNKNOWN, address, key, is_signed(address))


def keys_of(video: Video, providers: Providers) -> list[str]:
    """The identities of a published entry, the most stable first."""
    return ordered_keys(
        [locate(url, providers) for url in (video.content_loc, video.player_loc) if url]
    )


def ordered_keys(locations: list[Location]) -> list[str]:
    ranked = sorted(locations, key=lambda place: (not place.provider, place.kind != Kind.FILE))
    return list(dict.fromkeys(place.key for place in ranked if place.key))


def plain_player(url: str) -> str:
    """A player's URL without the parameters that only change how it looks or who is counted."""
    if "?" not in url:
        return url
    return with_parameters(url, {name for name in parameters(url) if not _PRESENTATION.match(name)})


def _hosted(url: str, found: Match, page_url: str | None) -> Location:
    provider = found.provider
    if found.shape == "playlists":
        return Location(Kind.PLAYLIST, url, f"playlist:{_url_key(plain_player(url))}")
    site = host_of(page_url or url).partition(":")[0]
    fields = found.fields | {"site": site, "url": quote(url, safe="")}
    derived = fill(provider.player, fields) if provider.player else ""
    match found.shape:
        case "files":
            kind, listed = Kind.FILE, url
        case "embeds":
            kind, listed = Kind.PLAYER, _essential(url, provider)
        case "pages":
            kind, listed = Kind.WATCH_PAGE, derived
        case "loaders":
            kind, listed = Kind.LOADER, derived
        case _:
            kind, listed = Kind.POSTER, derived
    # Blogger's `token` is the video's id, and TwentyThree's a lasting key.
    signed = is_signed(listed) and "token" not in (provider.keep or ())
    return Location(
        kind,
        listed,
        f"{provider.name}:{unquote(fill(provider.identity, fields))}",
        signed,
        provider,
        fields["id"],
        fill(provider.thumbnail, fields) if provider.thumbnail and not signed else None,
        _oembed(provider, fields, derived if kind == Kind.FILE else listed),
    )


def _essential(url: str, provider: Provider) -> str:
    # The built-in hosts all serve https, and a `//` address takes the page's scheme by accident.
    if provider.hosts and provider.hosts == _BUILT_IN_HOSTS.get(provider.name):
        url = "https:" + url.partition(":")[2]
    if provider.keep is None:
        return plain_player(url)
    keep = {name.lower() for name in provider.keep}
    return with_parameters(url, keep | signature_names(url))


def _oembed(provider: Provider, fields: dict[str, str], player: str) -> str | None:
    subject = fill(provider.watch, fields) if provider.watch else player
    if not provider.oembed or not subject:
        return None
    endpoint = fill(provider.oembed, fields)
    return f"{endpoint}{'&' if '?' in endpoint else '?'}url={quote(subject, safe='')}&format=json"


def _unwrapped(url: str, providers: Providers) -> str | None:
    """The address inside a wrapper, such as Embedly's or Drupal's."""
    if _WRAPPER.search(url):
        values = parameters(url)
        inner = [absolute(unquote(values.get(name, ""))) for name in ("src", "url")]
        known = (one for one in inner if one and providers.match(one))
        return next(known, None) or next(filter(None, inner), None)
    # An archive's copy, or an address that was pasted where an id belongs.
    if "/http" in url and (pasted := _PASTED.match(url)):
        address = absolute(pasted[1])
        return address if address and providers.match(address) else None
    return None


def _url_key(url: str) -> str:
    path, mark, query = without_scheme(stable_url(url)).partition("?")
    return unquote(path) + mark + query
