"""`<video>` and the elements that imitate it."""

import re
from itertools import islice

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import hidden_how, is_beside_link, nearby
from crawler.extract.document.tree import Element, attributes_of, names_of
from crawler.extract.hints import iframes, layout
from crawler.extract.syntaxes.literals import scopes_in
from crawler.extract.syntaxes.placeholders import is_silent_loop
from crawler.extract.syntaxes.player_attributes import is_file_name
from pipelines.model.fault import Reason
from pipelines.model.sighting import Hidden, Sighting, Syntax
from pipelines.model.video import UrlKind
from pipelines.urls import absolute

_MAX_SOURCES = 20
_MAX_TRACKS = 100
_MAX_SCRIPTS = 100
_MAX_SET_UP = 5_000
_PLYR_LOOP = re.compile(r"loop\s*:\s*\{\s*active\s*:\s*true\s*\}")
_TRACK_KINDS = {"chapters": "chapters", "captions": "captions", "subtitles": "captions"}


def is_video_tag(element: Element) -> bool:
    return element.tag in ("video", "amp-video", "video-js") or element.tag.endswith("-video")


def video_tag(source: Source, element: Element) -> Sighting:
    """A `<video>` with its sources, whatever attribute holds them. It may have none."""
    sighting = Sighting(Syntax.ELEMENT, element.tag)
    holders = [element, *list(element.iter("source"))[:_MAX_SOURCES]]
    found = [
        (holder, name, value)
        for holder in holders
        for name, value in attributes_of(holder).items()
        if _is_source(source, holder, name, value)
    ]
    # Beside the video itself, a preview is not one of its sources.
    found = [one for one in found if not layout.PREVIEW.search(one[1])] or found
    for holder, _, value in found:
        is_hosted = source.locate(value).kind not in (UrlKind.FILE, UrlKind.UNKNOWN)
        urls = sighting.raw.setdefault("embedUrl" if is_hosted else "contentUrl", [])
        urls.append(source.resolve(value))
        if len(found) == 1 and (mime_type := holder.get("type")) and not is_hosted:
            sighting.raw["encodingFormat"] = mime_type[:100]
    if found and all(name != "src" for _, name, _ in found):
        sighting.via = f"{element.tag} {found[0][1]}"
        sighting.hidden = hidden_how(element, Hidden.LAZY)
    elif element.tag not in ("video", "amp-video"):
        sighting.hidden = Hidden.SCRIPTED
    sighting.tracks = _tracks(source, element)
    is_served_as_advert = any(iframes.AD_SERVERS.search(value[:200]) for _, _, value in found)
    if is_served_as_advert or element.get("title") == "Advertisement":
        sighting.ignored = Reason.ADVERT
    if element.get("src", "").startswith("blob:"):
        sighting.via = "video blob:"
    return sighting


def _tracks(source: Source, video: Element) -> dict[str, str]:
    """Its chapters and its captions, each in the page's language if it has several."""
    language = source.root.get("lang", "")[:2].lower()
    tracks = sorted(
        islice(video.iter("track"), _MAX_TRACKS),
        key=lambda one: (
            one.get("srclang", "")[:2].lower() != language,
            one.get("default") is None,
        ),
    )
    found: dict[str, str] = {}
    for track in tracks:
        kind = _TRACK_KINDS.get(track.get("kind", "subtitles").lower())
        if kind and track.get("src") and (url := absolute(source.resolve(track.get("src", "")))):
            found.setdefault(kind, url)
    return found


def not_a_film(source: Source, element: Element) -> Reason | None:
    """Why a `<video>` that the visitor cannot control is not content, if it is not."""
    attributes = attributes_of(element)
    on = {name for name, value in attributes.items() if value != "false"}
    if "controls" not in on and (_has_loop_settings(element) or _is_looped(source, element)):
        return Reason.DECORATION
    if on & {"controls", "data-account"} or "controls" in element.get("data-setup", ""):
        return None
    wrappers = [names_of(one) for one in nearby(element, 2)]
    beside = [names_of(one) for one in islice(element.itersiblings("div", "span"), 2)]
    signs = len(on & {"loop", "muted"}) + bool(on & {"autoplay", "data-autoplay"})
    has_skin = "data-setup" in on or any(map(layout.PLAYER_SKIN.search, wrappers))
    if not has_skin and "muted" in on and _is_preview(element, wrappers[:2] + beside):
        return Reason.TEASER
    is_silent_clip = "muted" in on and signs == 1 and is_beside_link(source, element)
    if not has_skin and (is_silent_clip or "hover" in wrappers[0]):
        return Reason.TEASER
    if has_skin:
        is_decoration = signs == 3 and next(element.iterancestors("deferred-media"), None) is None
    elif signs != 1 or attributes.get("aria-hidden") == "true":
        is_decoration = signs > 0
    else:
        is_scenery = any(map(layout.SCENERY.search, wrappers))
        is_started_by_script = "loop" in on or {"muted", "playsinline"} <= on
        is_decoration = (is_scenery or is_started_by_script) and not _has_play_button(element)
    return Reason.DECORATION if is_decoration else None


def is_set_up_as_loop(source: Source, placeholder: Element) -> bool:
    """Whether a placeholder's empty `<video>`, or its settings, make its video a silent loop."""
    inner = placeholder.find("video")
    if inner is not None and not inner.get("src") and not len(inner):
        return not_a_film(source, inner) is Reason.DECORATION
    return _has_loop_settings(placeholder)


def _has_loop_settings(element: Element) -> bool:
    written = (x for x in attributes_of(element).values() if x[:1] == "{" and "loop" in x)
    return any(
        is_silent_loop(scope.settings) for x in written for scope in scopes_in(x[:_MAX_SET_UP])
    )


def _is_looped(source: Source, video: Element) -> bool:
    """Whether a call such as `videojs("id", {...})` sets the element up as a silent loop."""
    if not (id_ := video.get("id")):
        return False
    codes = (script.text or "" for script in source.tags["script"][:_MAX_SCRIPTS])
    for code in (x for x in codes if len(x) < _MAX_SET_UP and "loop" in x and id_ in x):
        source.count_data(code)
        # Plyr writes `loop: {active: true}`.
        for scope in scopes_in(_PLYR_LOOP.sub("loop: true", code)):
            arguments = scope.parent.values if scope.parent else ()
            is_its_own = any(token.strip("\"'`#") == id_ for _, token in arguments)
            if is_its_own and is_silent_loop(scope.settings):
                return True
    return False


def _is_preview(element: Element, wrappers: list[str]) -> bool:
    """Whether its names, its files' names or its handlers say that it plays under the pointer."""
    holders = (element, *islice(element.iter("source"), _MAX_SOURCES))
    said = [
        f"{name} {value[-200:] if name.endswith('src') else ''}".lower()
        for holder in holders
        for name, value in attributes_of(holder).items()
    ]
    return any(layout.PREVIEW.search(one) or one.startswith("onmouse") for one in wrappers + said)


def _has_play_button(element: Element) -> bool:
    around = islice(nearby(element, 2)[-1].iter(), 40)
    return any(layout.PLAY_BUTTON.search(names_of(one)) for one in around)


def _is_source(source: Source, holder: Element, name: str, value: str) -> bool:
    if not re.search(r"[./]", value) or value.lstrip()[0] in "{[<#":
        return False
    if holder.get("type", "").startswith(("audio/", "image/")) or "poster" in name:
        return False
    if is_file_name(name, value):
        return False
    kind = source.locate(value).kind
    if kind == UrlKind.UNKNOWN:
        return name.endswith("src") and holder.tag in ("video", "amp-video", "source", "hls-video")
    return kind in (UrlKind.FILE, UrlKind.PLAYER, UrlKind.WATCH_PAGE)
