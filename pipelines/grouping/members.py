"""Work out what each URL of a sighting really is, whatever property held it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from pipelines.model.fault import Fault
from pipelines.model.sighting import STRUCTURED_DATA, Sighting, Syntax
from pipelines.model.video import MAX_URL_LENGTH, PLAYABLE, UrlKind, VideoUrl
from pipelines.urls import host_of, path_and_query, path_of, without_scheme
from pipelines.urls.file_types import IMAGE_EXTENSIONS, extension_of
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
# A player's URL asks for a background, or to play by itself without sound or controls.
_BACKGROUND = re.compile(
    r"[?&]background=(?:1|true)|^(?=.*[?&]autoplay=(?:1|true))"
    r"(?=.*[?&]muted?=(?:1|true))(?=.*[?&](?:controls|playbar)=[0f])",
    re.IGNORECASE,
)
# Image services make a still of a video file when its query or its path asks for one.
_ASKS_FOR_STILL = re.compile(r"\?|[/,]f_(?:jpe?g|png|webp|avif|gif|auto:image)[/,]")
_DESCRIPTIONS = {
    UrlKind.FILE: "a media file",
    UrlKind.PLAYER: "a player",
    UrlKind.WATCH_PAGE: "a watch page",
    UrlKind.UNKNOWN: "a web page",
}
_MAX_URLS = 20


class Member(NamedTuple):
    """A sighting as part of a group, with its URLs worked out."""

    sighting: Sighting
    # Files, players, playlists, and videos that are known by a key alone.
    urls: list[VideoUrl]
    # URLs in the wrong property.
    faults: list[Fault]
    is_background: bool


def member_of(sighting: Sighting, own: Sequence[str], providers: Providers) -> Member:
    """Locate a sighting's URLs. `own` holds the page's URL, then its canonical."""
    _reject_videos_as_thumbnails(sighting, own[0], providers)
    written = {
        name: [url for url in scalars(value, "url", "@id") if isinstance(url, str)]
        for name in ("contentUrl", "embedUrl", "url")
        if (value := sighting.raw.get(name))
    }
    embeds = written.get("embedUrl", [])
    urls, faults = [], []
    for name, texts in written.items():
        for text in texts[:_MAX_URLS]:
            url = locate(text, providers, own[0])
            if url.kind == UrlKind.UNKNOWN and _names_no_video(url.url, providers):
                url = VideoUrl(kind=UrlKind.NOTHING)
            if url.kind == UrlKind.UNKNOWN and (name != "url" or _is_only_player(text, written)):
                url = _settled(url, text in embeds, sighting, own)
            if sighting.syntax in STRUCTURED_DATA and (why := _misplaced(name, url.kind)):
                faults.append(
                    Fault("url-in-wrong-property", text[:MAX_URL_LENGTH], f"{name} {why}")
                )
            if url.kind not in (UrlKind.UNKNOWN, UrlKind.NOTHING, UrlKind.POSTER):
                is_listable = len(url.url) <= MAX_URL_LENGTH and url.url not in own
                urls.append(url if is_listable else replace(url, url=""))
    return Member(sighting, urls, faults, any(map(_BACKGROUND.search, embeds)))


def _reject_videos_as_thumbnails(sighting: Sighting, page_url: str, providers: Providers) -> None:
    """Take a watch page, a player or a video file out of a sighting's thumbnails."""
    fields = sighting.fields
    for thumbnail in [
        one for one in fields.thumbnails if extension_of(one) not in IMAGE_EXTENSIONS
    ]:
        kind = locate(thumbnail, providers, page_url).kind
        if kind in PLAYABLE and not (kind == UrlKind.FILE and _ASKS_FOR_STILL.search(thumbnail)):
            fields.thumbnails.remove(thumbnail)
            why = "thumbnail_loc is a video, not an image"
            fields.rejected.append(Fault("invalid-value", thumbnail, why))
            fields.values.thumbnail_width = fields.values.thumbnail_height = None


def _names_no_video(url: str, providers: Providers) -> bool:
    """Whether it is a host's channel, or its player with the id left out."""
    return bool(_WITHOUT_ID.search(url)) and any(providers.serving(url))


def _is_only_player(url: str, written: dict[str, list[str]]) -> bool:
    is_alone = not written.get("contentUrl") and not written.get("embedUrl")
    return is_alone and bool(re.search(r"/(?:embed|iframe|player)[/.?]", url))


def _settled(url: VideoUrl, is_embed: bool, sighting: Sighting, own: Sequence[str]) -> VideoUrl:
    """Decide what a URL from no known provider is. A mere page of the site stays unknown."""
    path = path_of(url.url)
    if _is_own(url.url, own) or path_and_query(url.url) == "/":
        return url
    player = replace(url, kind=UrlKind.PLAYER, url=plain_player(url.url))
    file = replace(url, kind=UrlKind.FILE)
    if is_embed:
        return player
    if sighting.syntax in (Syntax.ELEMENT, Syntax.NETWORK, Syntax.PUBLISHED):
        return file
    if _PLAYER_PATH.search(path) or host_of(url.url).startswith(("player.", "embed.")):
        return player
    is_media = any(_MEDIA_TYPE.search(str(x)) for x in scalars(sighting.raw.get("encodingFormat")))
    if _PAGE_PATH.search(path) or (_PROGRAM_PATH.search(path) and not is_media):
        is_last_resort = "embedUrl" not in sighting.raw
        on_site = host_of(url.url) in map(host_of, own) and _PAGE_PATH.search(path)
        return player if is_last_resort and not on_site else url
    return player if sighting.syntax == Syntax.OPEN_GRAPH and not is_media else file


def _is_own(url: str, own: Sequence[str]) -> bool:
    """Whether it is the page itself, perhaps without its query or its slug."""
    bare = _bare(url)
    return any(
        page == bare or page.startswith((f"{bare}/", f"{bare}?")) for page in map(_bare, own)
    )


def _bare(url: str) -> str:
    return without_scheme(plain_player(url)).removeprefix("www.").rstrip("/")


def _misplaced(name: str, kind: UrlKind) -> str | None:
    """What is wrong with a URL of this kind in the property `name`, if anything is."""
    wanted = UrlKind.FILE if name == "contentUrl" else UrlKind.PLAYER
    if name == "url" or kind in (wanted, UrlKind.PLAYLIST):
        return None
    if kind in _DESCRIPTIONS:
        return f"holds {_DESCRIPTIONS[kind]}, not {_DESCRIPTIONS[wanted]}"
    return f"does not hold {_DESCRIPTIONS[wanted]}"
