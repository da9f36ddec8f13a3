"""What a URL is, and which video it belongs to."""

import re
from urllib.parse import quote, unquote

from pipelines.model.video import MAX_URL_LENGTH, Video
from pipelines.model.video_url import UrlKind, VideoUrl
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


Kind = UrlKind
Location = VideoUrl


def locate(url: str, providers: Providers, page_url: str | None = None) -> VideoUrl:
    """Say what a URL is. `page_url` resolves a relative one, and some players must name it."""
    whole = absolute(url, page_url) if len(url) <= 2 * MAX_URL_LENGTH else None
    if not whole:
        return VideoUrl(kind=UrlKind.NOTHING)
    whole = _unwrapped(whole, providers) or whole
    if found := providers.match(whole):
        return _hosted(whole, found, page_url)
    path = path_of(whole)
    extension = extension_of(path)
    is_other_file = extension in _NOT_VIDEO and not path.endswith("/")
    if is_other_file or _UNFILLED.search(path) or _STAND_IN.search(path):
        return VideoUrl(kind=UrlKind.NOTHING)
    if extension in VIDEO_EXTENSIONS or SMOOTH_STREAMING.search(path):
        return VideoUrl(whole, signed=is_signed(whole), kind=UrlKind.FILE, key=_url_key(whole))
    key = _url_key(plain_player(whole))
    return VideoUrl(whole, signed=is_signed(whole), key=key)


def keys_of(video: Video, providers: Providers) -> list[str]:
    """The identities of a published entry, the most stable first."""
    return ordered_keys(
        [locate(url, providers) for url in (video.content_loc, video.player_loc) if url]
    )


def ordered_keys(locations: list[VideoUrl]) -> list[str]:
    ranked = sorted(locations, key=lambda place: (not place.provider, place.kind != UrlKind.FILE))
    return list(dict.fromkeys(place.key for place in ranked if place.key))


def plain_player(url: str) -> str:
    """A player's URL without the parameters that only change how it looks or who is counted."""
    if "?" not in url:
        return url
    return with_parameters(url, {name for name in parameters(url) if not _PRESENTATION.match(name)})


def _hosted(url: str, found: Match, page_url: str | None) -> VideoUrl:
    provider = found.provider
    if found.shape == "playlists":
        return VideoUrl(url, kind=UrlKind.PLAYLIST, key=f"playlist:{_url_key(plain_player(url))}")
    site = host_of(page_url or url).partition(":")[0]
    fields = found.fields | {"site": site, "url": quote(url, safe="")}
    derived = fill(provider.player, fields) if provider.player else ""
    match found.shape:
        case "files":
            kind, listed = UrlKind.FILE, url
        case "embeds":
            kind, listed = UrlKind.PLAYER, _essential(url, provider)
        case "pages":
            kind, listed = UrlKind.WATCH_PAGE, derived
        case "loaders":
            kind, listed = UrlKind.LOADER, derived
        case _:
            kind, listed = UrlKind.POSTER, derived
    # Blogger's `token` is the video's id, and TwentyThree's a lasting key.
    signed = is_signed(listed) and "token" not in (provider.keep or ())
    return VideoUrl(
        listed,
        signed=signed,
        kind=kind,
        key=f"{provider.name}:{unquote(fill(provider.identity, fields))}",
        provider=provider.name,
        id=fields["id"],
        thumbnail=fill(provider.thumbnail, fields) if provider.thumbnail and not signed else None,
        oembed=_oembed(provider, fields, derived if kind == UrlKind.FILE else listed),
        mixed=provider.mixed,
        white_label=provider.white_label,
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
        whole = absolute(pasted[1])
        return whole if whole and providers.match(whole) else None
    return None


def _url_key(url: str) -> str:
    path, mark, query = without_scheme(stable_url(url)).partition("?")
    return unquote(path) + mark + query
