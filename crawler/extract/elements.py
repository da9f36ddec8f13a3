"""The walk over a page's candidate elements. Markup and data inside values are read in turn."""

import base64
import html
import re
from collections.abc import Iterator
from urllib.parse import unquote

from crawler.extract.document.candidates import HOLD_CONTENT, candidates, marked_tags
from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import (
    hidden_how,
    in_closed_popup,
    is_behind_consent,
    not_content,
    wrapped_in,
)
from crawler.extract.document.tree import MAX_REREADS, Element, attributes_of, names_of, parse
from crawler.extract.hints import attributes as attribute_hints
from crawler.extract.hints import layout
from crawler.extract.page.phrasing import describe
from crawler.extract.syntaxes import flight, iframe_players, player_attributes, scripts, videotag
from crawler.extract.syntaxes.jsonld_blocks import is_json_ld
from pipelines.model.fault import Reason
from pipelines.model.sighting import Hidden, Sighting, Syntax
from pipelines.model.video import UrlKind
from pipelines.urls import without_query

_PASSED_OVER = frozenset({"meta", "link", "source", "track", "param", "style", "audio"})
_BASE64 = re.compile(r"[A-Za-z0-9+/]{24,}+={0,2}")
_INLINED = re.compile(r"data:\w+/javascript;base64,(.+)")
_ENCLOSES = re.compile(r"[<{\[]|&lt;|%3[ACac]|%7[Bb]")
_MARKUP = re.compile(r"<[a-zA-Z][\w-]*\s")
# Streamed hydration data starts each row with its number.
_DATA = re.compile(r"(?:\w{1,6}:\w?)?[\[{]")
_TEMPLATE_TYPE = re.compile("template|html|text/x-|tmpl")
_LEAVES_PAGE = re.compile(r"window\.open|\blocation(?:\.href)?\s*=|\blocation\.(?:assign|replace)")
_POSTERS = ("poster", "data-poster", "data-poster-url", "data-thumbnail", "data-thumb")
# More videos than this in one attribute are an application's state, not a player's settings.
_MAX_PER_PLAYER = 3
_MAX_QUEUE = 6
_MAX_SETTINGS = 30_000


def is_bulk_data(element: Element) -> bool:
    """Whether it is a script too long to be a player's settings, whatever its keys are called."""
    return element.tag == "script" and len(element.text or "") > _MAX_SETTINGS


class Walk:
    """Reads elements. `depth` counts the values in which they were nested."""

    def __init__(self, source: Source, depth: int = 0) -> None:
        self._source = source
        self._depth = depth

    def sightings(self, elements: list[Element]) -> Iterator[tuple[Element, Sighting]]:
        for element in elements:
            if element.tag in _PASSED_OVER or _is_fallback(element):
                continue
            self._source.count_element()
            for sighting in self._read(element):
                is_player = sighting.hidden in (None, Hidden.LAZY, Hidden.CONSENT)
                sighting.ignored = sighting.ignored or not_content(self._source, element, is_player)
                if not (is_player or sighting.ignored) and videotag.is_set_up_as_loop(
                    self._source, element
                ):
                    sighting.ignored = Reason.DECORATION
                sighting.hidden = wrapped_in(element) or sighting.hidden
                if sighting.hidden in (None, Hidden.LAZY):
                    sighting.hidden = in_closed_popup(element) or sighting.hidden
                if sighting.hidden != Hidden.DATA:
                    describe(element, sighting)
                    self._add_poster(element, sighting)
                yield element, sighting

    def reread(
        self, value: str, holder: str = "", follow_links: bool = False
    ) -> Iterator[Sighting]:
        """The videos in a text that is markup or JSON, however it is encoded."""
        if self._depth >= MAX_REREADS:
            return
        text, markers = _decoded(value.strip()), self._source.markers
        inner = Walk(self._source, self._depth + 1)
        if _DATA.match(text):
            yield from inner._data(text, holder)
        elif _MARKUP.search(text) and (
            tags := marked_tags(markers, markup := text.encode(errors="replace"))
        ):
            self._source.count_data(text)
            root = parse(markup)
            for link in root.iter("a") if follow_links else ():
                link.set("class", "facade")
            yield from (one for _, one in inner.sightings(candidates(markers, root, tags).elements))
        elif text != value.strip() and self._source.locate(text).kind == UrlKind.PLAYER:
            yield Sighting(Syntax.ELEMENT, raw={"embedUrl": [self._source.resolve(text)]})

    def _read(self, element: Element) -> list[Sighting]:
        tag = element.tag
        if tag == "script":
            return self._script(element)
        if tag == "input":
            return player_attributes.hidden_field(self._source, element)
        if tag == "a" and player_attributes.is_plain_link(self._source, element):
            return []
        text = element.text or ""
        if tag in HOLD_CONTENT and not len(element) and text:
            is_hidden = tag != "textarea" or re.search("lazy|hidden", names_of(element))
            return self._hidden_in(element, text, "") if is_hidden else []
        if _BASE64.fullmatch(text.strip()) and (encoded := self._hidden_in(element, text, "")):
            return encoded
        if videotag.is_video_tag(element):
            return self._video(element)
        if tag in iframe_players.TAGS:
            return self._iframe(element)
        sightings = player_attributes.stand_in(self._source, element) + self._in_values(element)
        return sightings or player_attributes.unnamed_player(element)

    def _iframe(self, element: Element) -> list[Sighting]:
        if found := iframe_players.embedded(self._source, element):
            return [found]
        named = self._in_values(element) or self._by_id(element)
        # An iframe in a script's text is mostly code for visitors to copy.
        return named if named or self._depth else iframe_players.own_page(self._source, element)

    def _video(self, element: Element) -> list[Sighting]:
        own = videotag.video_tag(self._source, element)
        others = [] if own.raw else self._in_values(element)
        if url := player_attributes.named_by_id(self._source, element):
            own.raw["embedUrl"] = [url]
            is_playing = "contentUrl" in own.raw or own.via.endswith("blob:")
            own.hidden = own.hidden if is_playing else hidden_how(element, Hidden.SCRIPTED)
        if not own.raw and element.tag != "video":
            others = others or player_attributes.stand_in(self._source, element)
        found = others if others and not own.raw else [own]
        if reason := videotag.not_a_film(self._source, element):
            for sighting in found:
                sighting.ignored = reason
        return found

    def _by_id(self, element: Element) -> list[Sighting]:
        if not (url := player_attributes.named_by_id(self._source, element)):
            return []
        via, hidden = f"{element.tag} id", hidden_how(element, Hidden.LAZY)
        return [Sighting(Syntax.ELEMENT, via, hidden=hidden, raw={"embedUrl": [url]})]

    def _script(self, script: Element) -> list[Sighting]:
        if is_json_ld(script):
            return []
        url, code = script.get("src"), (script.text or "").strip()
        found = []
        # Optimisers defer an inline script by moving it into its own URL.
        if inlined := _INLINED.match(url or script.get("data-src", "")):
            url, code = None, _decoded(inlined[1])
        elif url or any(name.startswith("data-") for name in attributes_of(script)):
            found = self._loader(script, url or "")
        if url or not code:
            return found
        if flight.is_chunk(code):
            return flight.sightings(self._source, self.reread)
        if code[0] == "<" or _TEMPLATE_TYPE.search(script.get("type", "")):
            is_marked = self._source.markers.within(code)
            return found + self._hidden_in(script, code, "") if is_marked else found
        return found + self._code(script, code)

    def _code(self, script: Element, code: str) -> list[Sighting]:
        if not scripts.may_name_video(self._source, code):
            return []
        holder = _settings_holder(script)
        found = list(scripts.videos_in_data(self._source, code, holder, self.reread))
        for sighting in found:
            sighting.via = f"script {sighting.via}".strip()
            if len(code) > _MAX_SETTINGS:
                sighting.hidden = Hidden.DATA
            elif holder or sighting.hidden == Hidden.SCRIPTED or is_behind_consent(script):
                sighting.hidden = hidden_how(script, Hidden.SCRIPTED)
        return _without_queue(found)

    def _loader(self, script: Element, url: str) -> list[Sighting]:
        if url and (video := script.get("data-video")):
            url = f"{without_query(url)}?video={video}"
        if self._source.locate(url).kind in (UrlKind.LOADER, UrlKind.PLAYER, UrlKind.PLAYLIST):
            raw = {"embedUrl": [self._source.resolve(url)]}
            return [Sighting(Syntax.ELEMENT, "script src", hidden=Hidden.SCRIPTED, raw=raw)]
        settings = [f"{key} {value}" for key, value in attributes_of(script).items()]
        has_data = any(setting.startswith("data-") for setting in settings)
        if has_data and self._source.markers.within(" ".join(settings)):
            return player_attributes.stand_in(self._source, script) or self._in_values(script)
        return []

    def _in_values(self, element: Element) -> list[Sighting]:
        return [
            sighting
            for name, value in attributes_of(element).items()
            if len(value) > 15 and name not in ("class", "style")
            if _is_code(name, value) or _ENCLOSES.search(value) or _BASE64.fullmatch(value)
            if not attribute_hints.EMBED_CODE.search(name)
            for sighting in self._hidden_in(element, value, name)
        ]

    def _hidden_in(self, element: Element, value: str, name: str) -> list[Sighting]:
        """The videos in the attribute `name`, or in the element's text if `name` is empty."""
        holder = f"{names_of(element)} {name}"
        if _is_code(name, value):
            found = [] if _LEAVES_PAGE.search(value) else list(self._data(value, f"{holder} {{"))
        else:
            found = list(self.reread(value, f"{holder} {{", follow_links=name == "srcdoc"))
        is_state = len(found) > _MAX_PER_PLAYER and not re.search("video|player", holder)
        for sighting in found:
            in_data = sighting.syntax == Syntax.SCRIPT
            sighting.syntax, sighting.via = Syntax.ELEMENT, f"{element.tag} {name}".strip()
            if in_data and is_state:
                sighting.hidden = Hidden.DATA
            elif name == "srcdoc":
                sighting.hidden = sighting.hidden and Hidden.CLICK
            elif layout.CONSENT.search(name):
                sighting.hidden = Hidden.CONSENT
            else:
                sighting.hidden = hidden_how(element, Hidden.SCRIPTED if name else Hidden.TEMPLATE)
            if attribute_hints.BACKGROUND.search(name):
                sighting.ignored = Reason.DECORATION
        return _without_queue(found)

    def _data(self, code: str, holder: str) -> Iterator[Sighting]:
        if scripts.may_name_video(self._source, code):
            yield from scripts.videos_in_data(self._source, code, holder, self.reread)

    def _add_poster(self, element: Element, sighting: Sighting) -> None:
        for poster in filter(None, map(element.get, _POSTERS)):
            if re.match(r"\s*+(?!data:).*[./]", poster):
                sighting.raw.setdefault("thumbnailUrl", self._source.resolve(poster))
                return


def _settings_holder(script: Element) -> str:
    """The names of a JSON script and its wrapper, if they say that it holds a player's settings."""
    parent = script.getparent()
    if parent is None or parent.tag in ("body", "head") or "json" not in script.get("type", ""):
        return ""
    names = f"{names_of(script)} {names_of(parent)}"
    return names if re.search("video|player|w-json|lightbox", names) else ""


def _is_code(name: str, value: str) -> bool:
    return name.startswith(("on", "@", "x-", ":", "v-")) or value.startswith("javascript:")


def _without_queue(found: list[Sighting]) -> list[Sighting]:
    """A player with a long queue shows the first video. The rest belong to other pages."""
    for sighting in found[1:] if len(found) > _MAX_QUEUE else ():
        sighting.hidden = Hidden.DATA
    return found


def _is_fallback(element: Element) -> bool:
    """Whether only a browser that cannot play the `<video>` or `<audio>` around it shows it."""
    if element.tag not in ("a", "object", "embed", "iframe", "img"):
        return False
    return any(
        one.tag == "audio" or one.get("src") or one.find("source") is not None
        for one in element.iterancestors("video", "audio")
    )


def _decoded(text: str) -> str:
    """The text without its base64, percent or HTML encoding."""
    if _BASE64.fullmatch(text) and len(text.rstrip("=")) % 4 != 1:
        return base64.b64decode(f"{text}==").decode(errors="ignore").strip()
    if re.match(r"%(?:3C|7B|5B)|https?%3A", text, re.IGNORECASE):
        return unquote(text)
    is_escaped = re.match(r"\"?&lt;|\[?\{&quot;", text)
    return html.unescape(text) if is_escaped else text
