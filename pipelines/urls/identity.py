"""What a URL is, and which video it belongs to."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote

from pipelines.model.video import MAX_URL_LENGTH, UrlKind, Video, VideoUrl
from pipelines.urls import (
    absolute,
    host_of,
    parameters,
    path_of,
    query_of,
    with_parameters,
    without_query,
    without_scheme,
)
from pipelines.urls.file_types import (
    AUDIO_EXTENSIONS,
    IMAGE_EXTENSIONS,
    VIDEO_EXTENSIONS,
    extension_of,
)
from pipelines.urls.providers import BUILT_IN, Match, Provider, Providers, can_fill, fill
from pipelines.urls.signatures import is_signed, proof_names, stable_url

SMOOTH_STREAMING = re.compile(r"\.isml?/manifest", re.IGNORECASE)

_NOT_VIDEO = {
    *AUDIO_EXTENSIONS,
    *IMAGE_EXTENSIONS,
    *("js", "mjs", "json", "css", "swf", "xml", "rss", "smil", "f4m", "vtt", "srt", "pdf", "doc"),
    *("docx", "ppt", "pptx", "xls", "xlsx", "zip", "txt", "woff", "woff2"),
}
# What a template leaves in a path when it has no value.
_UNFILLED = re.compile(
    r"%7B|\$\d|\$\w+\$|%(?:25)?(?:id|s|\w+_id)%|%3C%|%5B%5B|/(?:undefined|null)$|/\.\w{3,4}$"
)
# Players and consent managers load such a file until they have the real one.
_STAND_IN = re.compile(r"(?:[/_-](?:blank|placeholder)|/(?:empty|dummy))\.\w+$")
# A wiki describes each file on a page such as `/wiki/File:Knots.webm`.
_WIKI_PAGE = re.compile(r"/(?:[A-Z][a-z]+|(?:%[0-9A-F]{2})+):[^/]+$")
_PRESENTATION = re.compile(
    r"(?:auto_?(?:play|start)|muted?|loop|controls|playsinline|preload|dnt|enablejsapi|wmode"
    r"|utm_\w+|fbclid|gclid)$"
)
_WRAPPER = re.compile(r"embedly\.com/widgets/|iframe\.ly/|if-cdn\.com/|/media/oembed\?")
_PASTED = re.compile(r"[^?]+?/(https?:/.+)")
_POSTER_PARAMETERS = (
    "poster",
    "posterurl",
    "poster_url",
    "source[poster]",
    "stillurl",
    "thumbnail",
)
# Asked for no size, some hosts give a thumbnail of under 300 pixels.
_OEMBED_WIDTH = 1280
_BUILT_IN_HOSTS = {provider.name: provider.hosts for provider in BUILT_IN}
_NOTHING = VideoUrl(kind=UrlKind.NOTHING)


def locate(url: str, providers: Providers, page_url: str | None = None) -> VideoUrl:
    """Say what a URL is. The result is shared between callers, so do not change it.

    `page_url` resolves a relative URL, and some players must name the site that embeds them.
    """
    whole = absolute(url, page_url) if len(url) <= 2 * MAX_URL_LENGTH else None
    return _locate(whole, providers, host_of(page_url or whole)) if whole else _NOTHING


def keys_of(video: Video, providers: Providers) -> list[str]:
    """The identities of a published entry, the most stable first."""
    return ordered_keys(
        [locate(url, providers) for url in (video.content_loc, video.player_loc) if url]
    )


def ordered_keys(urls: list[VideoUrl]) -> list[str]:
    """The distinct keys of a video's URLs: a provider's first, then those of files."""
    ranked = sorted(urls, key=lambda url: (not url.provider, url.kind != UrlKind.FILE))
    return list(dict.fromkeys(url.key for url in ranked if url.key))


def plain_player(url: str) -> str:
    """A player's URL without the parameters that only change how it looks or who is counted."""
    if "?" not in url:
        return url
    return with_parameters(url, {name for name in parameters(url) if not _PRESENTATION.match(name)})


# Extraction and grouping ask about the same URLs, and a site's pages repeat many of them.
@lru_cache(maxsize=1024)
def _locate(url: str, providers: Providers, site: str) -> VideoUrl:
    url = _unwrapped(url, providers) or url
    if found := providers.match(url):
        return _hosted(url, found, site)
    path = path_of(url)
    extension = extension_of(path)
    if (extension in _NOT_VIDEO and not path.endswith("/")) or _UNFILLED.search(path):
        return _NOTHING
    if extension not in VIDEO_EXTENSIONS and not SMOOTH_STREAMING.search(path):
        return VideoUrl(url, signed=is_signed(url), key=_key(plain_player(url)))
    if _STAND_IN.search(path) or _WIKI_PAGE.search(path):
        return _NOTHING
    return VideoUrl(url, signed=is_signed(url), kind=UrlKind.FILE, key=_key(url))


def _key(url: str) -> str:
    stable = without_scheme(stable_url(url))
    path = without_query(stable)
    return unquote(path) + stable[len(path) :]


def _hosted(url: str, found: Match, site: str) -> VideoUrl:
    provider = found.provider
    if found.shape == "playlists":
        return VideoUrl(url, kind=UrlKind.PLAYLIST, key=f"playlist:{_key(plain_player(url))}")
    fields = found.fields | {"site": site.partition(":")[0], "url": quote(url, safe="")}
    derived = fill(provider.player, fields) if provider.player else ""
    # A signed video plays only with its signature, whichever form of its URL has that.
    if (
        derived
        and found.shape in ("pages", "loaders")
        and is_signed(url)
        and not is_signed(derived)
    ):
        signature = query_of(with_parameters(url, proof_names(url) - set(parameters(derived))))
        derived += f"{'&' if '?' in derived else '?'}{signature}" * bool(signature)
    match found.shape:
        case "files":
            kind, listed = UrlKind.FILE, url
        case "embeds":
            kind = UrlKind.PLAYER
            listed = (provider.one_player and derived) or _essential(url, provider)
        case "pages":
            kind, listed = UrlKind.WATCH_PAGE, derived
        case "loaders":
            kind, listed = UrlKind.LOADER, derived
        case _:
            kind, listed = UrlKind.POSTER, derived
    # A provider that keeps `token` uses it as the video's id or as a lasting key.
    signed = is_signed(listed) and "token" not in (provider.keep or ())
    return VideoUrl(
        listed,
        signed=signed,
        kind=kind,
        key=f"{provider.name}:{unquote(fill(provider.identity, fields))}",
        provider=provider.name,
        id=fields["id"],
        thumbnail=_poster_in(url) or _derived_thumbnail(provider, fields, signed),
        oembed=_oembed(provider, fields, derived if kind == UrlKind.FILE else listed),
        mixed=provider.mixed,
        white_label=provider.white_label,
    )


def _poster_in(player: str) -> str | None:
    """The picture that the owner chose, where a player takes it as a parameter."""
    given = parameters(player) if "?" in player else {}
    posters = (absolute(unquote(given[name])) for name in _POSTER_PARAMETERS if name in given)
    return next(filter(None, posters), None)


def _derived_thumbnail(provider: Provider, fields: dict[str, str], signed: bool) -> str | None:
    """A signed video's thumbnail is signed too, so it is known only if its token is."""
    if not provider.thumbnail:
        return None
    thumbnail = fill(provider.thumbnail, fields)
    return thumbnail if not signed or is_signed(thumbnail) else None


def _essential(url: str, provider: Provider) -> str:
    """A provider's player with only the parameters that it needs."""
    # The built-in hosts all serve https, and a `//` URL takes the page's scheme by accident.
    if provider.hosts and provider.hosts == _BUILT_IN_HOSTS.get(provider.name):
        url = f"https://{without_scheme(url)}"
    if "?" not in url or provider.keep is None:
        return plain_player(url)
    return with_parameters(url, {name.lower() for name in provider.keep} | proof_names(url))


def _oembed(provider: Provider, fields: dict[str, str], player: str) -> str | None:
    """The URL of the oEmbed request, about the form of the video's URL that the host accepts."""
    if not provider.oembed:
        return None
    forms = provider.watch
    usable = (form for form in forms if len(forms) == 1 or can_fill(form, fields))
    subject = unquote(fill(next(usable, ""), fields)) if forms else player
    endpoint = fill(provider.oembed, fields)
    query = f"url={quote(subject, safe='')}&format=json&maxwidth={_OEMBED_WIDTH}"
    return f"{endpoint}{'&' if '?' in endpoint else '?'}{query}" if subject else None


def _unwrapped(url: str, providers: Providers) -> str | None:
    """The URL inside a wrapper, such as Embedly's or Drupal's."""
    if _WRAPPER.search(url):
        values = parameters(url)
        inner = [absolute(unquote(values.get(name, ""))) for name in ("src", "url")]
        known = (one for one in inner if one and providers.match(one))
        return next(known, None) or next(filter(None, inner), None)
    # An archive's copy, or a URL that was pasted where an id belongs.
    if "/http" in url and (pasted := _PASTED.match(url)):
        inside = absolute(pasted[1])
        return inside if inside and providers.match(inside) else None
    return None
