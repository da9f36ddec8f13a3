"""`<video>` and the elements that imitate it."""

import re
from itertools import islice

from crawler.extract.source import Source
from crawler.extract.surroundings import hidden_how, nearby
from crawler.extract.tree import Element, attributes_of, names_of
from pipelines.model.reasons import Reason
from pipelines.model.sighting import Hidden, Sighting, Syntax
from pipelines.model.video_url import UrlKind

_HAS_OWN_CONTROLS = re.compile(r"video-js|vjs|plyr|jw-|mejs|player|wp-video|deferred-media")
_SCENERY = re.compile(r"hero|banner|backdrop|background|(?<![a-z])bg(?![a-z])|masthead|animat")
_PLAY_BUTTON = re.compile(r"(?<![a-z])play(?![a-z])|playb|control")
_AD_SERVER = re.compile(
    r"(?:https?:)?//(?:[\w-]+\.)*(?:2mdn|doubleclick|googlesyndication|teads|taboola|outbrain\w*"
    r"|adnxs|criteo|aniview|innovid|flashtalking|amazon-adsystem)\.\w+/"
)
_MAX_SOURCES = 20


def is_video_tag(element: Element) -> bool:
    return element.tag in ("video", "amp-video", "video-js") or element.tag.endswith("-video")


def video_tag(source: Source, element: Element) -> Sighting:
    """Its sources, whatever attribute holds them. It may have none."""
    sighting = Sighting(Syntax.ELEMENT, element.tag)
    holders = [element, *list(element.iter("source"))[:_MAX_SOURCES]]
    found = [
        (holder, name, value)
        for holder in holders
        for name, value in attributes_of(holder).items()
        if _is_source(source, holder, name, value)
    ]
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
    is_served_as_advert = any(_AD_SERVER.match(value) for _, _, value in found)
    if is_served_as_advert or element.get("title") == "Advertisement":
        sighting.ignored = Reason.ADVERT
    if element.get("src", "").startswith("blob:"):
        sighting.via = "video blob:"
    return sighting


def is_decoration(element: Element) -> bool:
    """It plays by itself, silently, and the visitor has no way to control it."""
    on = {name for name, value in attributes_of(element).items() if value != "false"}
    if on & {"controls", "data-account"} or "controls" in element.get("data-setup", ""):
        return False
    signs = len(on & {"loop", "muted"}) + bool(on & {"autoplay", "data-autoplay"})
    if "data-setup" in on or any(
        _HAS_OWN_CONTROLS.search(names_of(one)) for one in nearby(element, 2)
    ):
        return signs == 3 and next(element.iterancestors("deferred-media"), None) is None
    if signs != 1:
        return signs > 1
    is_scenery = any(_SCENERY.search(names_of(one)) for one in nearby(element, 2))
    is_started_by_script = "loop" in on or {"muted", "playsinline"} <= on
    if element.get("aria-hidden") == "true":
        return True
    return (is_scenery or is_started_by_script) and not _has_play_button(element)


def _has_play_button(element: Element) -> bool:
    around = islice(nearby(element, 2)[-1].iter(), 40)
    return any(_PLAY_BUTTON.search(names_of(one)) for one in around)


def _is_source(source: Source, holder: Element, name: str, value: str) -> bool:
    if not re.search(r"[./]", value) or value.lstrip()[0] in "{[<#":
        return False
    if holder.get("type", "").startswith(("audio/", "image/")) or "poster" in name:
        return False
    kind = source.locate(value).kind
    if kind == UrlKind.UNKNOWN:
        return name.endswith("src") and holder.tag in ("video", "amp-video", "source", "hls-video")
    return kind in (UrlKind.FILE, UrlKind.PLAYER, UrlKind.WATCH_PAGE)
