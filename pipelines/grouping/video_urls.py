"""What each URL of a sighting really is, whatever property held it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pipelines.model.fault import Fault
from pipelines.model.sighting import STRUCTURED_DATA, Sighting, Syntax
from pipelines.model.video import MAX_URL_LENGTH
from pipelines.model.video_url import UrlKind, VideoUrl
from pipelines.urls import host_of
from pipelines.urls.identity import locate, plain_player
from pipelines.urls.providers import Providers
from pipelines.values.shapes import scalars

_PLAYER_PATH = re.compile(r"player|embed|iframe", re.IGNORECASE)
_PAGE_PATH = re.compile(r"(?:\.s?html?|/)$|/watch\b", re.IGNORECASE)
_PROGRAM_PATH = re.compile(r"\.(?:php|aspx?|jsp|do|cfm)$|/api/", re.IGNORECASE)
_WITHOUT_ID = re.compile(
    r"/(?:embed|videos?|v|iframe|watch)/?(?:\?(?:v=|(?:autoplay|rel|feature)=\w+)?)?$"
    r"|^https?://[^/]+/(?:channel/|user/|c/|@)[^/]+/?$"
)
_MEDIA_TYPE = re.compile(r"video/|mpegurl|dash\+xml|^mp4$", re.IGNORECASE)
_SILENT_LOOP = (
    r"autoplay=(?:1|true)",
    r"loop=(?:1|true)",
    r"muted?=(?:1|true)",
    "controls=(?:0|f)",
)
_MAX_URLS = 20


class Addresses(NamedTuple):
    # Files, players, playlists, and videos that are known by a key alone.
    places: list[VideoUrl]
    faults: list[Fault]
    is_backdrop: bool


def addresses_of(sighting: Sighting, own: Sequence[str], providers: Providers) -> Addresses:
    """`own` holds the page's URL, then its canonical."""
    page_url = own[0]
    written = {
        name: [url for url in scalars(sighting.raw.get(name), "url", "@id") if isinstance(url, str)]
        for name in ("contentUrl", "embedUrl", "url")
    }
    places, faults = [], []
    for name, urls in written.items():
        for url in urls[:_MAX_URLS]:
            place = locate(url, providers, page_url)
            if place.kind == UrlKind.UNKNOWN and _names_no_video(place.url, providers):
                place = VideoUrl(kind=UrlKind.NOTHING)
            if place.kind == UrlKind.UNKNOWN and (name != "url" or _is_only_player(url, written)):
                place = _settled(place, name, url in written["embedUrl"], sighting, own)
            if sighting.syntax in STRUCTURED_DATA and (why := _misplaced(name, place)):
                faults.append(Fault("url-in-wrong-property", url[:MAX_URL_LENGTH], f"{name} {why}"))
            if place.kind not in (UrlKind.UNKNOWN, UrlKind.NOTHING, UrlKind.POSTER):
                places.append(_listable(place, own))
    return Addresses(places, faults, any(map(_is_backdrop, written["embedUrl"])))


def _names_no_video(url: str, providers: Providers) -> bool:
    """It is a host's channel, or its player with the id left out."""
    return bool(_WITHOUT_ID.search(url)) and any(providers.serving(url))


def _is_only_player(url: str, written: dict[str, list[str]]) -> bool:
    is_alone = not written["contentUrl"] and not written["embedUrl"]
    return is_alone and bool(re.search(r"/(?:embed|iframe|player)[/.?]", url))


def _settled(
    place: VideoUrl, name: str, is_embed: bool, sighting: Sighting, own: Sequence[str]
) -> VideoUrl:
    """Decide what a URL on no list is. It stays unknown if it is only a page of the site."""
    path = "/" + place.url.partition("?")[0].split("/", 3)[3]
    if _is_own(place.url, own) or (path == "/" and "?" not in place.url):
        return place
    player = replace(place, kind=UrlKind.PLAYER, url=plain_player(place.url))
    file = replace(place, kind=UrlKind.FILE)
    if name == "embedUrl" or is_embed:
        return player
    if sighting.syntax in (Syntax.ELEMENT, Syntax.NETWORK, Syntax.PUBLISHED):
        return file
    if _PLAYER_PATH.search(path) or host_of(place.url).startswith(("player.", "embed.")):
        return player
    is_media = any(_MEDIA_TYPE.search(str(x)) for x in scalars(sighting.raw.get("encodingFormat")))
    if _PAGE_PATH.search(path) or (_PROGRAM_PATH.search(path) and not is_media):
        is_last_resort = "embedUrl" not in sighting.raw
        on_site = host_of(place.url) in map(host_of, own) and _PAGE_PATH.search(path)
        return player if is_last_resort and not on_site else place
    return player if sighting.syntax == Syntax.OPEN_GRAPH and not is_media else file


def _is_own(url: str, own: Sequence[str]) -> bool:
    """It is the page, perhaps without its query or its slug."""
    bare = _bare(url)
    return any(
        _bare(page) == bare or _bare(page).startswith((f"{bare}/", f"{bare}?")) for page in own
    )


def _bare(url: str) -> str:
    return plain_player(url).partition("://")[2].removeprefix("www.").rstrip("/")


def _listable(place: VideoUrl, own: Sequence[str]) -> VideoUrl:
    is_fit = len(place.url) <= MAX_URL_LENGTH and place.url not in own
    return place if is_fit else replace(place, url="")


def _misplaced(name: str, place: VideoUrl) -> str | None:
    if name == "url" or place.kind == UrlKind.PLAYLIST:
        return None
    wanted, what = (
        (UrlKind.FILE, "a media file") if name == "contentUrl" else (UrlKind.PLAYER, "a player")
    )
    found = {
        UrlKind.FILE: "a media file",
        UrlKind.PLAYER: "a player",
        UrlKind.WATCH_PAGE: "a watch page",
        UrlKind.UNKNOWN: "a web page",
    }.get(place.kind)
    if place.kind == wanted:
        return None
    return f"holds {found}, not {what}" if found else f"does not hold {what}"


def _is_backdrop(url: str) -> bool:
    if re.search(r"[?&]background=(?:1|true)", url):
        return True
    return all(re.search(f"[?&]{setting}", url) for setting in _SILENT_LOOP)
