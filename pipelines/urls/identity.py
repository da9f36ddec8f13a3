"""What a URL is, and which video it belongs to."""

import re
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import quote, unquote

from pipelines.model.video import MAX_URL_LENGTH, Video
from pipelines.urls import absolute, host_of
from pipelines.urls.providers import BUILT_IN, Match, Provider, Providers, fill

VIDEO_EXTENSIONS = (
    *("mp4", "m4v", "webm", "mov", "ogv", "m3u8", "mpd", "mkv", "avi", "wmv", "flv", "f4v"),
    *("mpeg", "mpg", "m2v", "3gp", "3g2", "asf", "divx", "vob", "qvt"),
)
_FILE = re.compile(
    rf"\.(?:{'|'.join(VIDEO_EXTENSIONS)})(?:;[^/]*|/)?$|\.isml?/manifest", re.IGNORECASE
)
_NOT_VIDEO = re.compile(
    r"\.(?:jpe?g|png|gif|webp|avif|svg|bmp|ico|mp3|m4a|aac|wav|oga|opus|flac|m?js|json|css|swf"
    r"|xml|rss|smil|f4m|vtt|srt|pdf|docx?|pptx?|xlsx?|zip|txt|woff2?)$",
    re.IGNORECASE,
)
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
_SIGNATURE = re.compile(
    r"(?:x-(?:amz|goog|oss)-[\w-]+|signature|sig|hmac|policy|key-pair-id|keyname|awsaccesskeyid"
    r"|googleaccessid|ossaccesskeyid|expires?|expiry|exp|hdnts|hdnea|hdntl|(?:\w+[_-])?token"
    r"|__token__|__gda__|auth_key|wmsauthsign|jwt|token_path|validfrom|validto)$",
    re.IGNORECASE,
)
# Short names that are part of a signature only when they all come together; then the rest of it.
_SIGNATURE_SETS = (
    ({"sig", "se"}, r"s[etpvri]|spr|sip|srt|ss|sk\w+"),
    ({"oh", "oe"}, r"oh|oe|_nc_\w+|efg|ccb|vs"),
    ({"md5", "expires"}, "md5"),
    ({"st", "e"}, "st|e"),
    ({"hash", "expires"}, "hash"),
    ({"hash", "validto"}, "hash|ip"),
)
_EXPIRY_IN_PATH = re.compile(r"exp(?<!\wexp)(?:=|%3[Dd])\d{10}|eyJ(?<=[/=]eyJ)[\w-]+\.[\w-]+\.")
_EXPIRY = re.compile(
    r"[?&](?:x-\w+-expires|expires?|expiry|exp|policy|hdnts|hdnea|hdntl|__token__|__gda__|auth_key"
    rf"|wmsauthsign|validto|(?:\w+[_-])?token)=|{_EXPIRY_IN_PATH.pattern}",
    re.IGNORECASE,
)
_SIGNED_SEGMENT = re.compile(r"/[^/?]*\b(?:exp|expires)=\d{10}[^/?]*(?=/)")
# WordPress numbers the players of a page in `_`.
_NO_IDENTITY = re.compile(r"(?:_|utm_\w+)$")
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
    path = "/" + address.partition("?")[0].split("/", 3)[3]
    if _UNFILLED.search(path) or _NOT_VIDEO.search(path) or _STAND_IN.search(path):
        return Location(Kind.NOTHING)
    if _FILE.search(path):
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
    return _keeping(url, {name for name in _names(url) if not _PRESENTATION.match(name)})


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
    return _keeping(url, keep | set(filter(_SIGNATURE.match, _names(url))))


def _oembed(provider: Provider, fields: dict[str, str], player: str) -> str | None:
    subject = fill(provider.watch, fields) if provider.watch else player
    if not provider.oembed or not subject:
        return None
    endpoint = fill(provider.oembed, fields)
    return f"{endpoint}{'&' if '?' in endpoint else '?'}url={quote(subject, safe='')}&format=json"


def _unwrapped(url: str, providers: Providers) -> str | None:
    """The address inside a wrapper, such as Embedly's or Drupal's."""
    if _WRAPPER.search(url):
        values = dict(part.partition("=")[::2] for part in url.partition("?")[2].split("&"))
        inner = [absolute(unquote(values.get(name, ""))) for name in ("src", "url")]
        known = (one for one in inner if one and providers.match(one))
        return next(known, None) or next(filter(None, inner), None)
    # An archive's copy, or an address that was pasted where an id belongs.
    if "/http" in url and (pasted := _PASTED.match(url)):
        address = absolute(pasted[1])
        return address if address and providers.match(address) else None
    return None


def _name(parameter: str) -> str:
    return unquote(parameter.partition("=")[0]).lower().removeprefix("amp;")


def _names(url: str) -> set[str]:
    return {_name(part) for part in url.partition("?")[2].split("&") if part}


def _keeping(url: str, names: set[str]) -> str:
    path, _, query = url.partition("?")
    kept = "&".join(part.removeprefix("amp;") for part in query.split("&") if _name(part) in names)
    return f"{path}?{kept}" if kept else path


def _signature_names(url: str) -> set[str]:
    names = _names(url)
    signature = set(filter(_SIGNATURE.match, names))
    for together, rest in _SIGNATURE_SETS:
        if together <= names:
            signature |= {name for name in names if re.fullmatch(rest, name)}
    # With nothing else to tell two videos apart, as in `/play?token=…`, a lone token is the id.
    if names == {"token"} and not _FILE.search(url.partition("?")[0]):
        return set()
    return signature


def is_signed(url: str) -> bool:
    # Firebase Storage's token lasts until it is revoked.
    if "alt=media" in url:
        return False
    if "?" not in url:
        return bool(_EXPIRY_IN_PATH.search(url))
    names = _names(url)
    return bool(_EXPIRY.search(url)) or any(together <= names for together, _ in _SIGNATURE_SETS)


def _url_key(url: str) -> str:
    if "?" not in url and "=" not in url:
        return unquote(url.partition("://")[2])
    names = {name for name in _names(url) - _signature_names(url) if not _NO_IDENTITY.match(name)}
    path, mark, query = _keeping(url, names).partition("://")[2].partition("?")
    return unquote(_SIGNED_SEGMENT.sub("", path)) + mark + "&".join(sorted(query.split("&")))
