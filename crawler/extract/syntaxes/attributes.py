"""Elements that stand in for a player: facades, lightbox links, web components, loaders."""

import re
from collections.abc import Iterator

from crawler.extract.markers import folded
from crawler.extract.placeholders import player_named, setting_name
from crawler.extract.source import Source
from crawler.extract.surroundings import CLICK, CONSENT, hidden_how, nearby
from crawler.extract.syntaxes.iframes import is_unlisted_player
from crawler.extract.syntaxes.literals import scopes_in
from crawler.extract.tree import Element, attributes_of, names_of
from pipelines.model.reasons import Reason
from pipelines.model.sighting import Hidden, Sighting, Syntax
from pipelines.model.video_url import PLAYABLE, UrlKind

_ADDRESS = re.compile(r"\s*(?:https?:|/|\.\./|www\.|youtu|vimeo\.|[\w./-]+\.\w{3,4}(?:\?|$))", re.I)
_NOT_PLAYED = re.compile(
    r"share|copy|clipboard|download|track|analytics|gtm|\bga-|event|social|audio|podcast"
    r"|^(?:alt|title|value|content|action|placeholder|aria-\w+|item\w+|about|resource|srcset)$"
)
_PLAYS = re.compile(
    r"video|player|embed|youtube|vimeo|\byt|iframe|media|movie|trailer|mp4|hls|stream|consent|lazy"
)
_OPENS = re.compile(r"player|embed|iframe|wplightbox|\b(?:lb|fb|open|js)[-_]?video|video-open")
_BACKDROP = re.compile(r"background|(?<![a-z])bg|video-urls|vide-|parallax|jarallax")
_IMAGE = re.compile(r"\.(?:jpe?g|png|webp|svg|gif)$")
_PREVIEW = re.compile(r"preview|hover|teaser")
_HOLDS_POSTER = re.compile("src|style|thumb|bg|poster")
_POSTER = re.compile(r"""(?:https?:)?//[\w.-]+/[^\s"'()]+""")
_OF_A_LINK = frozenset({"href", "class", "id", "title", "target", "rel", "aria-label", "role"})
_PROPERTIES = re.compile("props$|^:")
_MAX_PROPERTIES = 2_000
_SHORT_SOURCE = re.compile(r"(?P<provider>youtube|vimeo)/(?P<videoid>[\w-]+)")
_WISTIA_LOOP = frozenset({"autoPlay=true", "endVideoBehavior=loop", "playbar=false"})
_WISTIA_LINK = re.compile(r"[?&#]wvideo=([a-z0-9]{10})\b")


def stand_ins(source: Source, element: Element) -> Iterator[Sighting]:
    attributes = attributes_of(element)
    if element.tag == "a" and _is_plain_link(source, element, attributes):
        return
    found = list(_by_url(source, element, attributes))
    if not found and (url := named_by_id(source, element) or _by_poster(source, element)):
        found = [("id", url)]
    if not found:
        return
    sighting = Sighting(Syntax.ELEMENT, f"{element.tag} {found[0][0]}")
    sighting.hidden = hidden_how(element, Hidden.SCRIPTED)
    # One element is one video. Beside a real source, a preview or a backdrop is not part of it.
    played = [
        pair for pair in found if not _BACKDROP.search(pair[0]) and not _PREVIEW.search(pair[0])
    ]
    for _, url in played or found:
        key = "contentUrl" if source.locate(url).kind == UrlKind.FILE else "embedUrl"
        sighting.raw.setdefault(key, []).append(source.resolve(url))
    if not played:
        sighting.ignored = Reason.DECORATION if _BACKDROP.search(found[0][0]) else Reason.TEASER
    is_wistia_loop = _WISTIA_LOOP.issubset(attributes.get("class", "").split())
    if is_wistia_loop or attributes.get("data-vimeo-background") in ("1", "true", ""):
        sighting.ignored = Reason.DECORATION
    yield sighting


def handed_over(source: Source, field: Element) -> Iterator[Sighting]:
    """A hidden form field, through which a server tells a player's script what to play."""
    said, value = f"{names_of(field)} {field.get('name', '')}".lower(), field.get("value", "")
    is_for_player = re.search("video|player|stream", said) and not _NOT_PLAYED.search(said)
    if field.get("type") == "hidden" and is_for_player and _ADDRESS.match(value):
        key = {UrlKind.FILE: "contentUrl", UrlKind.PLAYER: "embedUrl"}.get(
            source.locate(value).kind
        )
        if key:
            raw = {key: [source.resolve(value)]}
            yield Sighting(Syntax.ELEMENT, "input value", hidden=Hidden.DATA, raw=raw)


def _is_plain_link(source: Source, link: Element, attributes: dict[str, str]) -> bool:
    """Most links that name a video host lead to a channel or share the page."""
    href = attributes.get("href", "")
    return (
        _OF_A_LINK.issuperset(attributes)
        and "wvideo=" not in href
        and not _opens_player(source, link, href)
    )


def named_by_id(source: Source, element: Element) -> str | None:
    attributes = attributes_of(element)
    if element.tag == "a" and not any(name.startswith("data-") for name in attributes):
        return None
    # An element's own id is the page's name for it, not the host's.
    settings = {setting_name(name): value for name, value in attributes.items() if name != "id"}
    settings = _properties(attributes) | settings
    names = [f"{element.tag} {attributes.get('class', '')} {attributes.get('id', '')}"[:1000]]
    if "videoid" in settings:
        names += map(names_of, nearby(element, 2)[1:])
    return player_named(settings, " ".join(names), source.search)


def _properties(attributes: dict[str, str]) -> dict[str, str]:
    """The settings that a component is handed in one attribute."""
    if short := _SHORT_SOURCE.fullmatch(attributes.get("src", "")):
        return short.groupdict()
    return {
        key: setting
        for name, value in attributes.items()
        if value[:1] == "{" and len(value) < _MAX_PROPERTIES and _PROPERTIES.search(name)
        for scope in reversed(scopes_in(value))
        for key, setting in scope.settings.items()
    }


def unnamed_player(element: Element) -> Sighting | None:
    """A player whose id belongs to no known host. Structured data may name the same id."""
    if re.search(r"player|video", names_of(element)) and element.tag not in ("a", "li", "button"):
        for name, value in attributes_of(element).items():
            if setting_name(name) in ("videoid", "mediaid") and value.strip():
                via = f"{element.tag} {name}"
                return Sighting(Syntax.ELEMENT, via, hidden=Hidden.SCRIPTED, clues=[value[:100]])
    if found := re.match(r"vidalytics_embed_([\w-]+)", element.get("id", "")):
        return Sighting(Syntax.ELEMENT, "div id", hidden=Hidden.SCRIPTED, clues=[found[1][:100]])
    return None


def _by_url(
    source: Source, element: Element, attributes: dict[str, str]
) -> Iterator[tuple[str, str]]:
    names = names_of(element)
    if re.search(r"share|copy|download|audio|podcast", names):
        return
    for name, value in attributes.items():
        if not _ADDRESS.match(value) or _IMAGE.search(value[-6:]) or _NOT_PLAYED.search(name):
            continue
        if name == "href":
            if popover := _WISTIA_LINK.search(value):
                yield name, f"https://fast.wistia.net/embed/iframe/{popover[1]}"
            elif _opens_player(source, element, value):
                yield name, value
            continue
        # Editors and trackers repeat a plain link's address.
        if value == attributes.get("href") and not _PLAYS.search(name) and not CLICK.search(name):
            continue
        for url in value.split(",") if name.endswith("urls") else (value,):
            if _is_played(source, element, name, url):
                yield name, url


def _is_played(source: Source, element: Element, name: str, url: str) -> bool:
    place = source.locate(url)
    said = f"{names_of(element)} {name}"
    if place.kind == UrlKind.UNKNOWN:
        is_for_frame = re.search(r"(?:embed|iframe|player|video)[-_]?(?:src|url)$", name) or (
            re.search("src$", name) and re.search("iframe|video|player", said)
        )
        is_embed = re.search(r"embed|player|iframe", url) and element.tag not in ("img", "script")
        return bool(is_for_frame and is_embed) and is_unlisted_player(source, element, url)
    if place.mixed:
        return place.kind == UrlKind.PLAYER and "video" in said
    if place.kind == UrlKind.WATCH_PAGE:
        is_quoted = name == "cite" and "embed" not in said
        return not is_quoted and any(_is_for_playing(one) for one in nearby(element, 1))
    if place.kind == UrlKind.FILE:
        return element.tag != "img" or name != "src"
    return place.kind in (UrlKind.PLAYER, UrlKind.LOADER, UrlKind.PLAYLIST)


def _is_for_playing(element: Element) -> bool:
    said = f" {names_of(element)} {' '.join(attributes_of(element))}"
    return bool(_PLAYS.search(said) or CLICK.search(said) or CONSENT.search(said))


def _opens_player(source: Source, link: Element, href: str) -> bool:
    """A plain link is not an embed, but a lightbox link is."""
    attributes = attributes_of(link)
    roles = (attributes.get(name, "") for name in ("class", "rel", "data-rel", "data-toggle"))
    said = " ".join(("", *roles, *attributes)).lower()
    if CLICK.search(said) or _OPENS.search(said) or attributes.get("data-type") == "video":
        return source.locate(href).kind in PLAYABLE
    parent = link.getparent()
    parents_attributes = "" if parent is None else " ".join(attributes_of(parent))
    around = "" if parent is None else f" {names_of(parent)} {parents_attributes}"
    is_in_lightbox = "lightbox" in parents_attributes
    has_picture = len(link) > 0 and not (link.text or "").strip()
    is_in_gallery = has_picture and re.search(r"lightbox|popup|fancybox|lightgallery|lazy", around)
    if is_in_lightbox or is_in_gallery:
        return source.locate(href).kind in PLAYABLE
    may_open = has_picture or "autoplay=1" in href or "video" in said
    return may_open and source.locate(href).kind == UrlKind.PLAYER


def _by_poster(source: Source, element: Element) -> str | None:
    """A host's poster, where a wrapper repeats the id or is called that host's player."""
    for name, value in attributes_of(element).items():
        found = _POSTER.search(value) if _HOLDS_POSTER.search(name) else None
        is_hosted = found and source.markers.hosts.within(folded(found[0]))
        if found and is_hosted and (place := source.locate(found[0])).kind == UrlKind.POSTER:
            for wrapper in nearby(element):
                others = (one for key, one in attributes_of(wrapper).items() if key != "href")
                if any(place.id in one and "/" not in one for one in others):
                    return place.url
                is_embed = place.provider and place.provider in names_of(wrapper)
                if is_embed and re.search("embed|player", names_of(wrapper)):
                    return place.url
    return None
