"""Elements that stand in for a player: facades, lightbox links, web components and loaders."""

import re
from collections.abc import Iterator
from itertools import islice

from crawler.extract.document.markers import folded
from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import all_names_of, hidden_how, nearby
from crawler.extract.document.tree import Element, attributes_of, names_of
from crawler.extract.hints import attributes as hints
from crawler.extract.hints import layout
from crawler.extract.syntaxes import placeholders
from crawler.extract.syntaxes.iframe_players import is_unlisted_player
from crawler.extract.syntaxes.literals import scopes_in
from crawler.extract.syntaxes.placeholders import setting_name
from pipelines.model.fault import Reason
from pipelines.model.sighting import Hidden, Sighting, Syntax
from pipelines.model.video import PLAYABLE, UrlKind
from pipelines.urls.file_types import IMAGE_EXTENSIONS
from pipelines.urls.providers import PROVIDER_NAMES

Attributes = dict[str, str]

_URL = re.compile(r"\s*(?:https?:|/|\.\./|www\.|[\w.-]+\.\w+/|[\w./-]+\.\w{3,4}(?:\?|$))", re.I)
_IMAGE_ENDINGS = tuple(f".{extension}" for extension in IMAGE_EXTENSIONS)
_POSTER = re.compile(r"""(?:https?:)?//[\w.-]+/[^\s"'()]+""")
_OF_A_LINK = frozenset({"href", "class", "id", "title", "target", "rel", "aria-label", "role"})
_MAX_PROPERTIES = 2_000
# Some players take a source such as `youtube/ID`.
_SHORT_SOURCE = re.compile(rf"(?P<provider>{'|'.join(PROVIDER_NAMES)})/(?P<videoid>[\w-]+)")


def stand_in(source: Source, element: Element) -> list[Sighting]:
    """The one video that an element names by a URL, an id or a host's poster, if any."""
    attributes = attributes_of(element)
    found = list(_by_url(source, element, attributes))
    if not found and (url := named_by_id(source, element) or _by_poster(source, element)):
        found = [("id", url)]
    if not found:
        return []
    sighting = Sighting(Syntax.ELEMENT, f"{element.tag} {found[0][0]}")
    sighting.hidden = hidden_how(element, Hidden.SCRIPTED)
    # Beside a real source, a preview or a background is not part of the video.
    played = [
        (name, url)
        for name, url in found
        if not hints.BACKGROUND.search(name) and not layout.PREVIEW.search(name)
    ]
    for _, url in played or found:
        key = "contentUrl" if source.locate(url).kind == UrlKind.FILE else "embedUrl"
        sighting.raw.setdefault(key, []).append(source.resolve(url))
    if not played:
        is_background = hints.BACKGROUND.search(found[0][0])
        sighting.ignored = Reason.DECORATION if is_background else Reason.TEASER
    if placeholders.is_background(attributes) or (
        sighting.hidden == Hidden.SCRIPTED
        and _is_background_layer(element, attributes, source.locate(found[0][1]).id)
    ):
        sighting.ignored = Reason.DECORATION
    return [sighting]


def hidden_field(source: Source, field: Element) -> list[Sighting]:
    """A hidden form field, through which a server tells a player's script what to play."""
    said, value = f"{names_of(field)} {field.get('name', '')}".lower(), field.get("value", "")
    is_for_player = re.search("video|player|stream", said) and not hints.NOT_PLAYED.search(said)
    if field.get("type") != "hidden" or not is_for_player or not _URL.match(value):
        return []
    key = {UrlKind.FILE: "contentUrl", UrlKind.PLAYER: "embedUrl"}.get(source.locate(value).kind)
    if not key:
        return []
    raw = {key: [source.resolve(value)]}
    return [Sighting(Syntax.ELEMENT, "input value", hidden=Hidden.DATA, raw=raw)]


def is_plain_link(source: Source, link: Element) -> bool:
    """Most links that name a video host only lead to a channel or share the page."""
    href = link.get("href", "")
    return (
        _OF_A_LINK.issuperset(link.keys())
        and not href.startswith("javascript:")
        and not placeholders.player_linked(href)
        and not _opens_player(source, link, href)
    )


def named_by_id(source: Source, element: Element) -> str | None:
    """The player's URL, if the element's attributes give a provider's id."""
    attributes = attributes_of(element)
    if element.tag == "a" and not any(name.startswith("data-") for name in attributes):
        return None
    # An element's own id is the page's name for it, not the provider's.
    settings = {setting_name(name): value for name, value in attributes.items() if name != "id"}
    settings = _properties(attributes) | settings
    names = [f"{element.tag} {attributes.get('class', '')} {attributes.get('id', '')}"[:1000]]
    if "videoid" in settings:
        names += map(names_of, nearby(element, 2)[1:])
    return placeholders.player_named(settings, " ".join(names), source.search)


def unnamed_player(element: Element) -> list[Sighting]:
    """A player whose id gives no URL. Structured data may name the same id."""
    attributes = attributes_of(element)
    ids = []
    if element.tag not in ("a", "li", "button") and re.search("player|video", names_of(element)):
        ids = [
            (name, value)
            for name, value in attributes.items()
            if setting_name(name) in ("videoid", "mediaid") and value.strip()
        ]
    if "id" in attributes and (named := placeholders.id_in_names(attributes["id"][:200])):
        ids.append(("id", named))
    return [
        Sighting(Syntax.ELEMENT, f"{element.tag} {name}", hidden=Hidden.SCRIPTED, clues=[id_[:100]])
        for name, id_ in ids[:1]
    ]


def is_file_name(name: str, value: str) -> bool:
    """Whether an attribute says what a file is called, and not where it is."""
    return "/" not in value and bool(hints.DESCRIPTIVE.search(name) or not _says_source(name))


def _says_source(name: str) -> bool:
    return bool(re.search("src|source|url|file|path|webm|ogv", name) or hints.PLAYS.search(name))


def _is_background_layer(element: Element, attributes: Attributes, video_id: str) -> bool:
    """Whether a page builder plays the video behind a section's content."""
    background = [name for name in attributes if hints.BACKGROUND.search(name)]
    is_poster = any(attributes[name].endswith(_IMAGE_ENDINGS) for name in background)
    if video_id and not is_poster and any(video_id in attributes[name] for name in background):
        return True
    # A facade has a background picture too, but it neither fills the screen nor scrolls apart.
    is_layer = (
        any("parallax" in name for name in background)
        or any("100vh" in value for value in attributes.values())
        or layout.LAYER.search(names_of(element))
        or _is_cover_of_headline(element)
    )
    has_button = any(layout.PLAY_BUTTON.search(names_of(one)) for one in islice(element, 10))
    return bool(is_layer) and not has_button and "player" not in names_of(element)


def _is_cover_of_headline(element: Element) -> bool:
    """Whether it is called a cover, and it or the cover around it holds a main heading."""
    covers = [one for one in nearby(element, 2) if re.search(r"(?<![a-z])cover", names_of(one))]
    inside = islice(covers[-1].iter(), 40) if element in covers else ()
    return any(one.tag in ("h1", "h2") for one in inside)


def _properties(attributes: Attributes) -> dict[str, str]:
    """The settings that a component is handed in one attribute."""
    if short := _SHORT_SOURCE.fullmatch(attributes.get("src", "")):
        return short.groupdict()
    return {
        key: setting
        for name, value in attributes.items()
        if value[:1] == "{" and len(value) < _MAX_PROPERTIES
        if name.endswith("props") or name.startswith(":")
        for scope in scopes_in(value)
        for key, setting in scope.settings.items()
    }


def _by_url(source: Source, element: Element, attributes: Attributes) -> Iterator[tuple[str, str]]:
    """Each attribute that holds the URL of a video to play, with that URL."""
    label = (element.text or "").strip()[:20].lower() if element.tag == "button" else ""
    if hints.NOT_A_PLAYER.search(names_of(element)) or hints.NOT_A_PLAYER.search(label):
        return
    for name, value in attributes.items():
        if name == "href" and (popover := placeholders.player_linked(value)):
            yield name, popover
        if not _URL.match(value) or value.endswith(_IMAGE_ENDINGS):
            continue
        if name == "href":
            if _opens_player(source, element, value):
                yield name, value
            continue
        if hints.NOT_PLAYED.search(name) or hints.DESCRIPTIVE.search(name):
            continue
        # Editors and trackers repeat a plain link's URL.
        is_repeated = value == attributes.get("href")
        if is_repeated and not hints.PLAYS.search(name) and not layout.CLICK.search(name):
            continue
        for url in value.split(",") if name.endswith("urls") else (value,):
            if _is_played(source, element, name, url):
                yield name, url


def _is_played(source: Source, element: Element, name: str, url: str) -> bool:
    found = source.locate(url)
    said = f"{names_of(element)} {name}"
    if found.kind == UrlKind.UNKNOWN:
        is_for_iframe = re.search(r"(?:embed|iframe|player|video)[-_]?(?:src|url)$", name) or (
            name.endswith("src") and re.search("iframe|video|player", said)
        )
        is_embed = re.search(r"embed|player|iframe", url) and element.tag not in ("img", "script")
        return bool(is_for_iframe and is_embed) and is_unlisted_player(source, element, url)
    if found.mixed:
        return found.kind == UrlKind.PLAYER and "video" in said
    if found.kind == UrlKind.WATCH_PAGE:
        is_quoted = name == "cite" and "embed" not in said
        return not is_quoted and any(map(_is_for_playing, nearby(element, 1)))
    if found.kind == UrlKind.FILE:
        if is_file_name(name, url) or (element.tag, name) == ("img", "src"):
            return False
        is_doubtful = hints.LINK.search(name) or ("/" not in url and "src" not in name)
        return not is_doubtful or any(map(_is_for_playing, nearby(element, 1)))
    return found.kind in (UrlKind.PLAYER, UrlKind.LOADER, UrlKind.PLAYLIST)


def _is_for_playing(element: Element) -> bool:
    # The space keeps the tags `a` and `button` from counting as a sign.
    said = f" {all_names_of(element)}"
    return any(hint.search(said) for hint in (hints.PLAYS, layout.CLICK, layout.CONSENT))


def _opens_player(source: Source, link: Element, href: str) -> bool:
    """A plain link is not an embed, but a lightbox link is."""
    if (kind := source.locate(href).kind) not in PLAYABLE:
        return False
    attributes = attributes_of(link)
    roles = (attributes.get(name, "") for name in ("class", "rel", "data-rel", "data-toggle"))
    said = " ".join(("", *roles, *attributes)).lower()[:1000]
    is_lightbox = layout.CLICK.search(said) or hints.OPENS_PLAYER.search(said)
    if is_lightbox or attributes.get("data-type") == "video":
        return True
    has_picture = len(link) > 0 and not (link.text or "").strip()
    if (parent := link.getparent()) is not None and (
        any("lightbox" in name for name in attributes_of(parent))
        or (has_picture and layout.GALLERY.search(all_names_of(parent)))
    ):
        return True
    return kind == UrlKind.PLAYER and (has_picture or "autoplay=1" in href or "video" in said)


def _by_poster(source: Source, element: Element) -> str | None:
    """The player for a host's poster, if a wrapper repeats the id or is named after the host."""
    for name, value in attributes_of(element).items():
        url = _POSTER.search(value) if hints.HOLDS_POSTER.search(name) else None
        if not (url and source.markers.hosts.starts(folded(url[0]))):
            continue
        poster = source.locate(url[0])
        for wrapper in nearby(element) if poster.kind == UrlKind.POSTER else ():
            others = (one for key, one in attributes_of(wrapper).items() if key != "href")
            if any(poster.id in one and "/" not in one for one in others):
                return poster.url
            names = names_of(wrapper)
            if str(poster.provider) in names and re.search("embed|player", names):
                return poster.url
    return None
