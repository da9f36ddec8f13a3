"""Videos in JSON and JavaScript: players' settings, set-up calls and hydration state."""

import re
from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Any
from urllib.parse import unquote

from crawler.extract.document.markers import folded
from crawler.extract.document.source import Source
from crawler.extract.hints import attributes, layout
from crawler.extract.hints import data as hints
from crawler.extract.syntaxes.literals import (
    QUOTES,
    ScriptScope,
    follow_variables,
    scopes_in,
    unquoted,
)
from crawler.extract.syntaxes.placeholders import is_silent_loop, player_named, setting_name
from pipelines.model.fault import Reason
from pipelines.model.sighting import MARK, Hidden, Sighting, Syntax, is_marked
from pipelines.model.video import PLAYABLE, UrlKind, VideoUrl
from pipelines.urls import path_of
from pipelines.urls.file_types import BROWSER_FILES, IMAGE_EXTENSIONS, MANIFESTS, extension_of
from pipelines.urls.providers import PROVIDER_NAMES

# Finds the videos in a string that holds markup or more data.
Reread = Callable[[str], Iterator[Sighting]]

# The label of the properties of a component that only a browser renders.
COMPONENT = "component"

_PROVIDER = "|".join(PROVIDER_NAMES)
_ID_SETTING = re.compile(
    rf"(?:video|media|entry|playback|hashed|yt|dm|{_PROVIDER})[_-]?id(?:\W{{1,4}}0,)?".encode()
    + rb"[\s\\\"'`:=,(\[]{1,9}(?:(?<=[\"'`])[\w-]{5}|\d{5})"
)
_PROVIDER_SETTING = re.compile(
    rf"(?:{_PROVIDER})\w{{0,9}}".encode()
    + rb"(?:\([\"'][\w-]{4}|\\{0,3}[\"']\s?[:,}]|\.player)|createplayer\(|yt\.player"
)
# Open edX names a YouTube video for each playing speed.
_EDX_STREAM = re.compile(r"\b1\.00?:([\w-]{11})(?![\w-])")
_IFRAME = re.compile(rb"iframe(?<=[<c;]iframe)\s[^>]{0,600}?(?:src|url)[\w-]*=[^\s>/]{1,20}/")
_FILE_URL = re.compile(rf"[\w-]\.(?:{'|'.join(BROWSER_FILES + MANIFESTS)})[\"'?]".encode())
# A library's code speaks of iframes and extensions without naming a video.
_SMALLEST_LIBRARY = 20_000
_SLASH = re.compile(rb"\\+(?:/|u002f)|%2f")
_URL_FROM_HOST = re.compile(rb"""[\w.-]++/[^\s"'\\<>]{2,}""")
_MAY_BE_VIDEO = re.compile(
    rf"(?!.*\.(?:{'|'.join(IMAGE_EXTENSIONS)}).$)(?=.*\.)(?:[^\s<>]*+ ?){{1,6}}+$"
)
_ENCLOSES = re.compile(r"[<{]|u003[cC]|[x%]3[cC]|&lt;")
_WORD_START = re.compile(r"(?<=[a-z])(?=Ad|Bg|Link)|(?<=\b(?:ad|bg))(?=[A-Z])")
_TITLES = ("title", "videotitle", "fvtitle", "headline")
_PICTURES = (
    *("poster", "posterurl", "posterimage", "splash", "thumbnailurl", "thumbnail", "thumb"),
    *("image", "imageurl", "previewimage", "cover", "pic", "light"),
)
_FIELDS = {
    "name": (*_TITLES, "name"),
    "description": ("description", "videodescription"),
    "thumbnailUrl": _PICTURES,
    "duration": ("durationseconds", "duration"),
}
_REASONS = (
    (Reason.ADVERT, hints.ADVERT),
    (Reason.DECORATION, hints.BACKGROUND),
    (Reason.TEASER, hints.TEASER),
)
_SCOPES_PER_SEARCH = 2_000
# Google's least width, in pixels.
_SMALLEST_THUMBNAIL = 60


def may_name_video(source: Source, code: str) -> bool:
    """Take a quick look, since most scripts that say "video" or link to a channel name none."""
    markers, text = source.markers, folded(code)
    if markers.match_everything:
        return True
    if not (starts := markers.all.starts(text)):
        return False
    near = b" ".join([text[max(0, start - 9) : start + 40] for start in starts])
    is_library = len(text) > _SMALLEST_LIBRARY and text.count(b"function") > len(text) / 1000
    if markers.files.starts(near) and (not is_library or _FILE_URL.search(near)):
        return True
    if b'"streams"' in text[:_SMALLEST_LIBRARY] and _EDX_STREAM.search(code):
        return True
    if not is_library and b"iframe" in near and _IFRAME.search(text):
        return True
    if markers.hosts.starts(near) and any(_is_hosted(source, url) for url in _hosts(source, text)):
        return True
    return bool(_ID_SETTING.search(near) or (not is_library and _PROVIDER_SETTING.search(near)))


def videos_in_data(source: Source, code: str, holder: str, reread: Reread) -> Iterator[Sighting]:
    """The videos that a script names. `holder` has the names of the element that holds it."""
    source.count_data(code)
    videos: dict[tuple[ScriptScope, str], Sighting] = {}
    # Only the scopes that name something are kept, to save memory.
    telling = [
        (scope, urls)
        for scope in _marked_scopes(source, code)
        if (urls := _urls(source, scope, holder)) or _texts(scope)
    ]
    for scope, urls in sorted(telling, key=lambda found: found[0].start):
        for key, url in urls:
            source.count_element()
            if _is_played(source.locate(url), scope, key, holder):
                _add(source, videos, scope, _path(scope, key), url)
        for key, token in _texts(scope):
            if not hints.EMBED_CODE.search(path := _path(scope, key)):
                yield from (placed_at(one, path) for one in reread(unquoted(token)))
    yield from videos.values()


def placed_at(sighting: Sighting, path: str) -> Sighting:
    """Note where in the data a video stands, which tells whether a player is set up with it."""
    sighting.syntax = Syntax.SCRIPT
    sighting.via = " ".join(dict.fromkeys(path.split()[-3:]))[-80:]
    sighting.ignored = sighting.ignored or _reason(path)
    sighting.hidden = Hidden.SCRIPTED if hints.SET_UP.search(path) else Hidden.DATA
    return sighting


def _hosts(source: Source, text: bytes) -> Iterator[bytes]:
    """The text from each mention of a provider's host onwards, with its subdomain."""
    for start in source.markers.hosts.starts(text):
        before = _SLASH.sub(b"/", text[max(0, start - 40) : start])
        yield re.split(rb"[^\w.-]", before)[-1] + _SLASH.sub(b"/", text[start : start + 300])


def _is_hosted(source: Source, text: bytes) -> bool:
    url = _URL_FROM_HOST.match(text)
    return bool(url and source.locate(f"https://{url[0].decode(errors='ignore')}").provider)


def _marked_scopes(source: Source, code: str) -> Iterator[ScriptScope]:
    """The scopes that hold a marker."""
    scopes = _with_inner_settings(scopes_in(code))
    if len(code) < _SMALLEST_LIBRARY:
        scopes = iter(follow_variables(list(scopes)))
    while batch := list(islice(scopes, _SCOPES_PER_SEARCH)):
        texts = [" ".join(chain([scope.label], *scope.values)) for scope in batch]
        marked = source.markers.marked(texts)
        yield from (scope for index, scope in enumerate(batch) if index in marked)


def _texts(scope: ScriptScope) -> list[tuple[str, str]]:
    """The strings of a scope that may hold markup or more data, with their keys."""
    return [
        (key, token) for key, token in scope.values if len(token) > 30 and _ENCLOSES.search(token)
    ]


def _with_inner_settings(scopes: Iterator[ScriptScope]) -> Iterator[ScriptScope]:
    """Copy into each object what its inner objects say about its video."""
    own_markup = set()
    for scope in scopes:
        label, parent = scope.label, scope.parent
        if not scope.values or scope in own_markup:
            continue
        if parent and parent.label != label:
            # YouTube's player keeps the settings that tell a background in an object of their own.
            if label == "playerVars":
                parent.values += scope.values
            elif label in MARK and is_marked({label: scope.settings}):
                own_markup.add(parent)
            elif setting_name(label) in _PICTURES and not _is_icon(scope):
                inner = [token for key, token in scope.values if key in ("src", "url", "")]
                parent.values += [(label, token) for token in inner[:1]]
        yield scope


def _is_icon(picture: ScriptScope) -> bool:
    """Whether its stated width is too small for a thumbnail, as a file type's icon is."""
    width = picture.settings.get("width", "")[:6]
    return width.isdecimal() and 0 < int(width) < _SMALLEST_THUMBNAIL


def _path(scope: ScriptScope, key: str) -> str:
    """The keys that lead to a value, in lower case and with `adTag` as two words."""
    return _WORD_START.sub(" ", f"{scope.path} {key[-80:]}").lower()


def _urls(source: Source, scope: ScriptScope, holder: str) -> list[tuple[str, str]]:
    """The videos that a scope names by URL or, failing that, by id. Each comes with its key."""
    settings = scope.settings
    # Page builders keep the settings of every kind of video, not only the one that is chosen.
    kind = settings.get("type", "").lower()
    chosen = settings.get("videotype", kind if f"{kind}url" in settings else "").lower()
    urls = []
    for key, token in scope.values:
        if (
            token[0] in QUOTES
            and "." in token
            and len(token) < 4096
            and (key == "streams" or _MAY_BE_VIDEO.match(token))
        ):
            provider = key.removesuffix("_url")
            if chosen and chosen != provider != key and provider in PROVIDER_NAMES:
                continue
            url = unquoted(token).strip().replace("{variant}", "playlist.m3u8")
            if key == "streams" and (stream := _EDX_STREAM.search(url)):
                url = f"https://www.youtube.com/embed/{stream[1]}"
            if _is_url(url) and '"' not in url and source.locate(url).kind in PLAYABLE:
                urls.append((key, url))
    urls = [(key, url) for key, url in urls if "/" in url or not _is_file_name(key)]
    named = None if urls else player_named(settings, f"{holder} {scope.label}", source.search)
    return [("video", named)] if named else urls


def _is_url(text: str) -> bool:
    return "/" in text or bool(re.fullmatch(r"[\w-]{2,}\.\w{3,4}", text))


def _is_file_name(key: str) -> bool:
    return bool(hints.FILE_NAME.search(key[-80:].lower()))


def _is_played(url: VideoUrl, scope: ScriptScope, key: str, holder: str) -> bool:
    """Whether a URL in data stands for a video that is played, and not for a link."""
    path = _path(scope, key)
    near = " ".join(path.split()[-3:])
    if url.kind == UrlKind.FILE and _is_audio(url.url, near):
        return False
    if url.mixed:
        return url.kind == UrlKind.PLAYER and "video" in near
    if url.kind == UrlKind.WATCH_PAGE:
        is_link = (
            hints.LINK.search(near) or _is_button(scope, near, holder)
        ) and "video" not in near
        return not (is_link or hints.MENTION.search(near) or _is_text_link(scope))
    if url.kind != UrlKind.FILE:
        return True
    if _is_target_of_link(scope, near, path, holder):
        return False
    # Only a player has a use for a manifest, whatever its variable is called.
    if extension_of(url.url) in MANIFESTS:
        return True
    is_in_properties = "{" in holder or scope.label == COMPONENT
    is_for_player = hints.VIDEO.search(f"{holder} {path}") or hints.SET_UP.search(path)
    return bool(is_in_properties or is_for_player or _has_player_setting(scope))


def _is_target_of_link(scope: ScriptScope, near: str, path: str, holder: str) -> bool:
    """Whether a file is what a button or link leads to, with no word of a player or lightbox."""
    if "download" in near:
        return not re.search("video|media", near)
    said = f" {holder} {path} {scope.settings.get('type', '')[:40].lower()}"
    is_for_playing = attributes.PLAYS.search(said) or layout.CLICK.search(said)
    return (
        bool(attributes.LINK.search(near) or _is_button(scope, near, holder)) and not is_for_playing
    )


def _is_button(scope: ScriptScope, near: str, holder: str) -> bool:
    """Whether the keys, the type or the attribute that holds the data say that it is a button's."""
    kind = scope.settings.get("type") or scope.settings.get("kind", "")
    # The holder ends with the attribute's name and a brace.
    attribute = holder.removesuffix(" {").rpartition(" ")[2]
    return bool(re.search(r"button|(?<![a-z])cta", f"{near} {kind[:40].lower()} {attribute}"))


def _has_player_setting(scope: ScriptScope) -> bool:
    return any(map(hints.PLAYER_SETTING.search, scope.settings))


def _is_player_component(scope: ScriptScope, path: str) -> bool:
    """Whether a component plays its video, and does not only pass it on or link to it."""
    is_its_source = path.endswith((" url", " src")) and "children" not in scope.settings
    return is_its_source or _has_player_setting(scope)


def _is_text_link(scope: ScriptScope) -> bool:
    """Rich text in data marks its links with a type."""
    types = (one.settings.get("type", "") for one in islice(scope.ancestry(), 2))
    is_link = "href" in scope.settings or any(one.lower() in ("link", "hyperlink") for one in types)
    return is_link and "video" not in scope.path.lower()


def _is_audio(url: str, keys: str) -> bool:
    """Sound is streamed in the same formats, so look at the keys and the file's folders."""
    said = f"{keys} {path_of(url).rpartition('/')[0].lower()}"
    return bool(hints.AUDIO.search(said)) and "video" not in said


def _is_of_another_page(source: Source, scope: ScriptScope) -> bool:
    """Whether it is part of a list's member that has a page of its own."""
    if scope.label == COMPONENT:
        links = filter(None, (one.settings.get("href") for one in islice(scope.ancestry(), 8)))
        targets = map(source.locate, links)
        return any(one.kind == UrlKind.UNKNOWN and one.url != source.url for one in targets)
    members = (one for one in scope.ancestry() if one.parent and one.parent.bracket == "[")
    member = next(members, None)
    if member is None or hints.VIDEO.search(member.label.lower()):
        return False
    slug = member.settings.get("slug", "")
    return bool(slug) and slug.strip("/").lower() not in unquote(source.url).lower()


def _add(
    source: Source,
    videos: dict[tuple[ScriptScope, str], Sighting],
    scope: ScriptScope,
    path: str,
    url: str,
) -> None:
    located = source.locate(url)
    is_file = located.kind == UrlKind.FILE
    owner = _owner(scope) if is_file else scope
    # An object's files are one video's renditions. Anything else stands for itself.
    is_rendition = is_file and owner.bracket == "{" and not _reason(path)
    slot = (owner, "" if is_rendition else located.key)
    if slot not in videos:
        sighting = placed_at(Sighting(Syntax.SCRIPT, raw=_details(source, owner)), path)
        videos[slot] = sighting
        if is_file and hints.ADVERT_URL.search(url.lower()):
            sighting.ignored = Reason.ADVERT
        elif _is_background(owner.settings):
            sighting.ignored = Reason.DECORATION
        elif sighting.hidden == Hidden.DATA and _is_of_another_page(source, owner):
            sighting.ignored = Reason.TEASER
        elif owner.label == COMPONENT and _is_player_component(owner, path):
            sighting.hidden = Hidden.SCRIPTED
    urls = videos[slot].raw.setdefault("contentUrl" if is_file else "embedUrl", [])
    if len(urls) < 20:
        urls.append(source.resolve(url))


def _owner(scope: ScriptScope) -> ScriptScope:
    """The object that describes the video of which `scope` may be only a rendition."""
    while scope.parent and not hints.SEVERAL.search(scope.label.lower().rpartition(".")[2]):
        keys = scope.settings.keys()
        is_described = keys & {*_TITLES, *_PICTURES}
        is_rendition = (
            hints.RENDITIONS.search(scope.label.lower())
            or scope.bracket == "["
            or (scope.parent.bracket == "[" and any(map(hints.QUALITY.search, keys)))
        )
        is_outermost = scope.parent.bracket in ("", "(") or scope.label == COMPONENT
        if is_described or not is_rendition or is_outermost:
            break
        scope = scope.parent
    return scope


def _details(source: Source, scope: ScriptScope) -> dict[str, Any]:
    """The title, description, picture and duration among an object's settings."""
    written = scope.written
    raw: dict[str, Any] = {}
    for name, keys in _FIELDS.items():
        # An unquoted word is a variable, not a value.
        tokens = (written[key] for key in keys if written.get(key, "x")[0] in "\"'0123456789")
        if value := next(filter(None, map(unquoted, tokens)), None):
            raw[name] = value[:3000]
    if (image := raw.pop("thumbnailUrl", None)) and _is_url(image):
        raw["thumbnailUrl"] = source.resolve(image)
    if re.search(r"\.\w{3,4}$", raw.get("name", "")):
        del raw["name"]
    # A long bare number may as well be milliseconds.
    if "durationseconds" not in written and re.fullmatch(r"\d{4,}", raw.get("duration", "")):
        del raw["duration"]
    return raw


def _is_background(settings: dict[str, str]) -> bool:
    is_called_so = settings.get("background") in ("true", "1", "yes") or "containment" in settings
    return is_called_so or is_silent_loop(settings)


def _reason(path: str) -> Reason | None:
    return next((reason for reason, hint in _REASONS if hint.search(path)), None)
