"""Videos in JSON and JavaScript: players' settings, set-up calls and hydration state."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote

from crawler.extract.markers import folded
from crawler.extract.placeholders import player_named
from crawler.extract.source import Source
from crawler.extract.syntaxes.literals import Scope, follow_variables, scopes_in, unquoted
from pipelines.model.reasons import Reason
from pipelines.model.sighting import Hidden, Sighting, Syntax
from pipelines.model.video_url import PLAYABLE, UrlKind, VideoUrl

Reread = Callable[[str], Iterator[Sighting]]

_ID_SETTING = re.compile(
    rb"(?:video|media|entry|playback|hashed|youtube|vimeo|wistia|yt|dm)[_-]?id(?:\W{1,4}0,)?"
    rb"[\s\\\"'`:=,(\[]{1,9}(?:(?<=[\"'`])[\w-]{5}|\d{5})"
)
_HOST_SETTING = re.compile(
    rb"(?:youtube|vimeo|wistia|dailymotion)\w{0,9}(?:\([\"'][\w-]{5}|\\{0,3}[\"']\s?[:,}])"
    rb"|rumble\(|createplayer\(|(?:vimeo|yt)\.player"
)
_FRAME = re.compile(rb"iframe(?<=[<c;]iframe)\s[^>]{0,600}?(?:src|url)[\w-]*=[^\s>/]{1,20}/")
# A library's code speaks of frames and extensions without naming a video.
_SMALLEST_LIBRARY = 20_000
_FILE_ADDRESS = re.compile(rb"[\w-]\.(?:mp4|webm|m3u8)[\"'?]")
_SLASH = re.compile(r"\\+(?:/|u002[fF])|%2[fF]")
_ADDRESS = re.compile(r"""[^\s"'\\<>]{1,600}""")
_SET_UP = re.compile(
    r"player|\.setup|videojs|plyr|clappr|kwidget|rumble|loadsource|loadmedia|embedswf|flashvars"
    r"|addvariable"
    r"|hls\.|\.src$|document\.write|innerhtml|\.html$"
)
_VIDEO_KEY = re.compile(r"video|player|stream|source|media|clip|movie|trailer|hls|mp4|file|content")
_LINK_KEY = re.compile(
    r"href|sameas|social|share|footer|menu|(?<![a-z])(?:links?|nav|cta)(?![a-z])"
)
_NOT_SHOWN = re.compile(
    r"placeholder|example|comment|i18n|l10n|translations|tooltip|referr?er|(?<![a-z])help"
)
_AUDIO = re.compile(r"audio|radio|podcast|(?<![a-z])aac(?![a-z])")
_REASONS = (
    (Reason.ADVERT, r"(?<![a-z])(?:ads?|vast)(?![a-z])|advert|(?:pre|mid|post)[ _-]?roll|banners"),
    (Reason.DECORATION, r"background|(?<![a-z])bg(?![a-z])|blank|ambient"),
    (
        Reason.TEASER,
        r"related|recommend|trending|popular|suggest|teaser|similar|latest|more[ _]?videos"
        r"|up[ _]?next|next[ _]?video|most[ _]?(?:read|viewed|watched)|hover|preview",
    ),
)
_FIELDS = {
    "name": ("title", "videotitle", "fvtitle", "headline", "name"),
    "description": ("description", "videodescription"),
    "thumbnailUrl": (
        *("poster", "posterurl", "posterimage", "splash", "thumbnailurl", "thumbnail", "thumb"),
        *("image", "imageurl", "previewimage", "cover", "pic"),
    ),
    "duration": ("durationseconds", "duration"),
}
_MAY_BE_VIDEO = re.compile(r"(?!.*\.(?:jpe?g|png|webp|svg|gif).$)(?=.*\.)(?:[^\s<>]*+ ?){1,6}+$")
_EMBED_CODE = re.compile("shar(?:e|ing)|clipboard")
_RENDITIONS = re.compile(
    r"source|stream|rendition|format|qualit|level|variant|encoding|urls|files|flavou?r|bitrate"
    r"|^(?:mp4|webm|hls|dash|h26[45]|progressive|[hs]d|high|low|\d{3,4}p?)$"
)
_QUALITY = re.compile(r"label|quality|bitrate|res|width|height|size|type|format")
_SEVERAL = re.compile(r"playlist|videos|items|slides|clips|gallery|list|tracks")


def may_name_video(source: Source, code: str) -> bool:
    """A quick look, since most scripts that say "video" or link to a channel name none."""
    markers, text = source.markers, folded(code)
    if markers.match_everything:
        return True
    near = b" ".join(text[max(0, start - 9) : start + 40] for start in markers.all.starts(text))
    if not near:
        return False
    is_library = len(text) > _SMALLEST_LIBRARY and text.count(b"function") > len(text) / 1000
    if markers.files.within(near) and (not is_library or _FILE_ADDRESS.search(near)):
        return True
    if not is_library and b"iframe" in near and _FRAME.search(text):
        return True
    for start in markers.hosts.starts(text):
        before, after = text[max(0, start - 40) : start], text[start : start + 300]
        subdomain = re.split(rb"[^\w.-]|u002f|%2f", before)[-1]
        address = _ADDRESS.match(_SLASH.sub("/", (subdomain + after).decode(errors="ignore")))
        if address and source.locate(f"https://{address[0]}").provider:
            return True
    return bool(_ID_SETTING.search(near) or (not is_library and _HOST_SETTING.search(near)))


def videos_in_data(source: Source, code: str, holder: str, reread: Reread) -> Iterator[Sighting]:
    """`holder` is what the element or attribute that holds the code is called."""
    source.count_data(code)
    videos: dict[tuple[Scope, str], Sighting] = {}
    scopes = [scope for scope in scopes_in(code) if scope.values]
    if len(code) < _SMALLEST_LIBRARY:
        follow_variables(scopes)
    for scope in scopes:
        # YouTube's player keeps the settings that tell a backdrop in an object of their own.
        if scope.label == "playerVars" and scope.parent and scope.parent.label != scope.label:
            scope.parent.values += scope.values
    marked = source.markers.marked(
        [" ".join(chain([scope.label], *scope.values)).replace("\0", "") for scope in scopes]
    )
    for scope in (scope for index, scope in enumerate(scopes) if index in marked):
        for key, url in _urls(source, scope, holder):
            path = _spaced(f"{scope.path} {key}")
            source.count_element()
            place = source.locate(url)
            if _is_meant(place, path, holder) and not _is_text_link(place, scope):
                _add(source, videos, scope, path, url)
        for key, token in scope.values:
            if len(token) > 30 and re.search(r"[<{]|u003[cC]|[x%]3[cC]|&lt;", token):
                path = _spaced(f"{scope.path} {key}")
                if not _EMBED_CODE.search(path):
                    yield from (_placed(one, path) for one in reread(unquoted(token)))
    yield from videos.values()


def _spaced(path: str) -> str:
    """In lower case, with `adTag` as two words."""
    return re.sub(
        r"(?<=[a-z])(?=Ad|Bg|Link)|(?<=\bad)(?=[A-Z])|(?<=\bbg)(?=[A-Z])", " ", path
    ).lower()


def _urls(source: Source, scope: Scope, holder: str) -> list[tuple[str, str]]:
    """The videos that a scope names by URL or, failing that, by id."""
    settings = scope.settings
    # Page builders keep the settings of every kind of video, not only the one that is chosen.
    kind = settings.get("type", "").lower()
    chosen = settings.get("videotype", kind if f"{kind}url" in settings else "").lower()
    urls = []
    for key, token in scope.values:
        if token[0] in "\"'`" and len(token) < 4096 and _MAY_BE_VIDEO.match(token):
            url = unquoted(token).strip().replace("{variant}", "playlist.m3u8")
            host = re.fullmatch(r"(youtube|vimeo|dailymotion|videopress)_url", key)
            if host and chosen and host[1] != chosen:
                continue
            if _is_address(url) and '"' not in url and source.locate(url).kind in PLAYABLE:
                urls.append((key, url))
    named = None if urls else player_named(settings, f"{holder} {scope.label}", source.search)
    return [("video", named)] if named else urls


def _is_address(text: str) -> bool:
    return "/" in text or bool(re.fullmatch(r"[\w-]{2,}\.\w{3,4}", text))


def _is_meant(place: VideoUrl, path: str, holder: str) -> bool:
    """Whether a URL in data stands for a video that is played, and not for a link."""
    near = " ".join(path.split()[-3:])
    if place.kind == UrlKind.WATCH_PAGE and _NOT_SHOWN.search(near):
        return False
    if place.kind == UrlKind.FILE and _is_audio(place.url, near):
        return False
    if place.mixed:
        return place.kind == UrlKind.PLAYER and "video" in near
    if place.kind == UrlKind.FILE:
        return bool(_VIDEO_KEY.search(f"{holder} {path}") or _SET_UP.search(path) or "{" in holder)
    if place.kind == UrlKind.WATCH_PAGE:
        return "video" in near or not _LINK_KEY.search(near)
    return place.kind in (UrlKind.PLAYER, UrlKind.LOADER)


def _is_text_link(place: VideoUrl, scope: Scope) -> bool:
    """Rich text in data marks its links with a type."""
    types = (one.settings.get("type", "") for one in islice(scope.ancestry(), 2))
    is_link = "href" in scope.settings or any(one.lower() in ("link", "hyperlink") for one in types)
    return place.kind == UrlKind.WATCH_PAGE and is_link and "video" not in scope.path.lower()


def _is_audio(url: str, keys: str) -> bool:
    """Sound is streamed in the same formats. A broadcaster's host name says nothing."""
    said = f"{keys} {url.partition('?')[0].split('/', 3)[3].rpartition('/')[0].lower()}"
    return bool(_AUDIO.search(said)) and "video" not in said


def _is_of_another_page(source: Source, scope: Scope) -> bool:
    """It is part of a list's member that has a page of its own."""
    members = (one for one in scope.ancestry() if one.parent and one.parent.bracket == "[")
    member = next(members, None)
    if member is None or _VIDEO_KEY.search(member.label.lower()):
        return False
    slug = member.settings.get("slug", "")
    return bool(slug) and slug.strip("/").lower() not in unquote(source.url).lower()


def _add(
    source: Source, videos: dict[tuple[Scope, str], Sighting], scope: Scope, path: str, url: str
) -> None:
    place = source.locate(url)
    is_file = place.kind == UrlKind.FILE
    owner = _owner(scope) if is_file else scope
    # An object's files are one video's renditions. Anything else stands for itself.
    is_rendition = is_file and owner.bracket == "{" and not _reason(path)
    slot = (owner, "" if is_rendition else place.key)
    if slot not in videos:
        sighting = Sighting(Syntax.SCRIPT, raw=_details(source, owner), hidden=Hidden.DATA)
        videos[slot] = _placed(sighting, path)
        if is_file and re.search(r"(?i)banners?/|/ads?/|advert", url):
            sighting.ignored = Reason.ADVERT
        elif _is_backdrop(owner.settings):
            sighting.ignored = Reason.DECORATION
        elif sighting.hidden == Hidden.DATA and _is_of_another_page(source, owner):
            sighting.ignored = Reason.TEASER
    urls = videos[slot].raw.setdefault("contentUrl" if is_file else "embedUrl", [])
    if len(urls) < 20:
        urls.append(source.resolve(url))


def _owner(scope: Scope) -> Scope:
    """The object that describes the video of which `scope` may be only a rendition."""
    while scope.parent and not _SEVERAL.search(scope.label.lower().rpartition(".")[2]):
        keys = scope.settings.keys()
        described = keys & {*_FIELDS["name"][:-1], *_FIELDS["thumbnailUrl"]}
        in_array = scope.bracket == "[" or scope.parent.bracket == "["
        is_rendition = _RENDITIONS.search(scope.label.lower()) or (
            in_array and (scope.bracket == "[" or any(map(_QUALITY.search, keys)))
        )
        if described or not is_rendition or scope.parent.bracket in ("", "("):
            break
        scope = scope.parent
    return scope


def _details(source: Source, scope: Scope) -> dict[str, Any]:
    written = scope.written
    raw: dict[str, Any] = {}
    for name, keys in _FIELDS.items():
        # An unquoted word is a variable, not a value.
        tokens = (written[key] for key in keys if written.get(key, "x")[0] in "\"'0123456789")
        if value := next(filter(None, map(unquoted, tokens)), None):
            raw[name] = value[:3000]
    if image := raw.pop("thumbnailUrl", None):
        raw |= {"thumbnailUrl": source.resolve(image)} if _is_address(image) else {}
    if re.search(r"\.\w{3,4}$", raw.get("name", "")):
        del raw["name"]
    # A bare number may as well be milliseconds.
    if "durationseconds" not in written and raw.get("duration", "").isdigit():
        raw |= {"duration": None} if len(raw["duration"]) > 3 else {}
    return {name: value for name, value in raw.items() if value}


def _is_backdrop(settings: dict[str, str]) -> bool:
    on = {key for key, value in settings.items() if value in ("true", "1", "yes")}
    is_silent_loop = {"autoplay", "loop"} <= on and bool(on & {"mute", "muted"})
    return (
        "background" in on or "containment" in settings or (is_silent_loop and "controls" not in on)
    )


def _reason(path: str) -> Reason | None:
    return next((reason for reason, words in _REASONS if re.search(words, path)), None)


def _placed(sighting: Sighting, path: str) -> Sighting:
    """Where in the data a video stands tells whether a player is set up with it."""
    sighting.syntax = Syntax.SCRIPT
    sighting.via = " ".join(dict.fromkeys(path.split()[-3:]))[-80:]
    sighting.ignored = sighting.ignored or _reason(path)
    sighting.hidden = Hidden.SCRIPTED if _SET_UP.search(path) else Hidden.DATA
    return sighting
