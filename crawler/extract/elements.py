"""The walk over a page's elements. Markup and data inside values are read again."""

import base64
import html
import re
from collections.abc import Iterator
from urllib.parse import unquote

from crawler.extract.candidates import HOLD_CONTENT, candidates, is_ordinary, start_tag
from crawler.extract.limits import MAX_REREADS
from crawler.extract.page.captions import describe
from crawler.extract.source import Source
from crawler.extract.surroundings import CONSENT, hidden_how, not_content, wrapped_in
from crawler.extract.syntaxes import attributes, iframes, scripts, videotag
from crawler.extract.syntaxes.jsonld import is_json_ld
from crawler.extract.tree import Element, attributes_of, names_of, parse
from pipelines.model.reasons import Reason
from pipelines.model.sighting import Hidden, Sighting, Syntax
from pipelines.model.video_url import UrlKind

_PASSED_OVER = frozenset({"meta", "link", "source", "track", "param", "style", "audio"})
_BASE64 = re.compile(r"[A-Za-z0-9+/]{24,}={0,2}")
_INLINED = re.compile(r"data:\w+/javascript;base64,(.+)")
_ENCLOSES = re.compile(r"[<{\[]|&lt;|%3[ACac]|%7[Bb]|^[A-Za-z0-9+/=]++$")
_MARKUP = re.compile(r"<[a-zA-Z][\w-]*\s")
_EMBED_CODE = re.compile(r"share|copy|clipboard|snippet|^value$")
_POSTERS = ("poster", "data-poster", "data-poster-url", "data-thumbnail", "data-thumb")
# More videos than this in one attribute are an application's state, not a player's settings.
_MAX_PER_PLAYER = 3
_MAX_QUEUE = 6
_MAX_SETTINGS = 30_000


def is_bulk_data(element: Element) -> bool:
    """A script too long to be a player's settings, whatever its keys are called."""
    return element.tag == "script" and len(element.text or "") > _MAX_SETTINGS


class Walk:
    def __init__(self, source: Source, depth: int = 0) -> None:
        self._source = source
        self._depth = depth

    def sightings(self, elements: list[Element]) -> Iterator[tuple[Element, Sighting]]:
        markers = self._source.markers
        for element in elements:
            if (
                element.tag in _PASSED_OVER
                or is_ordinary(markers, element)
                or _is_fallback(element)
            ):
                continue
            self._source.count_element()
            for sighting in self._read(element):
                is_player = sighting.hidden in (None, Hidden.LAZY, Hidden.CONSENT)
                reason = not_content(self._source, element, is_player)
                sighting.ignored = sighting.ignored or reason
                sighting.hidden = wrapped_in(element) or sighting.hidden
                if sighting.hidden != Hidden.DATA:
                    describe(element, sighting)
                    self._add_poster(element, sighting)
                yield element, sighting

    def _read(self, element: Element) -> list[Sighting]:
        if element.tag == "script":
            return list(self._script(element))
        if element.tag == "input":
            return list(attributes.handed_over(self._source, element))
        if element.tag in HOLD_CONTENT and not len(element) and element.text:
            is_hidden = element.tag != "textarea" or re.search("lazy|hidden", names_of(element))
            return self._hidden_in(element, element.text, "") if is_hidden else []
        text = (element.text or "").strip()
        if _BASE64.fullmatch(text) and (encoded := self._hidden_in(element, text, "")):
            return encoded
        if videotag.is_video_tag(element):
            return self._video(element)
        if element.tag in iframes.FRAMES:
            found = iframes.frame(self._source, element)
            return [found] if found else self._in_values(element) or self._by_id(element)
        sightings = [*attributes.stand_ins(self._source, element), *self._in_values(element)]
        return sightings or list(filter(None, [attributes.unnamed_player(element)]))

    def _video(self, element: Element) -> list[Sighting]:
        own = videotag.video_tag(self._source, element)
        others = [] if own.raw else self._in_values(element)
        if url := attributes.named_by_id(self._source, element):
            own.raw["embedUrl"] = [url]
            is_playing = "contentUrl" in own.raw or own.via.endswith("blob:")
            own.hidden = own.hidden if is_playing else hidden_how(element, Hidden.SCRIPTED)
        if not own.raw and element.tag != "video":
            others = others or list(attributes.stand_ins(self._source, element))
        found = others if others and not own.raw else [own]
        if videotag.is_decoration(element):
            for sighting in found:
                sighting.ignored = Reason.DECORATION
        return found

    def _by_id(self, element: Element) -> list[Sighting]:
        url = attributes.named_by_id(self._source, element)
        hidden = hidden_how(element, Hidden.LAZY)
        via = f"{element.tag} id"
        return (
            [Sighting(Syntax.ELEMENT, via, hidden=hidden, raw={"embedUrl": [url]})] if url else []
        )

    def _script(self, script: Element) -> Iterator[Sighting]:
        if is_json_ld(script):
            return
        address, code = script.get("src"), (script.text or "").strip()
        # Optimisers defer an inline script by moving it into its own address.
        if inlined := _INLINED.match(address or script.get("data-src", "")):
            address, code = None, _decoded(inlined[1])
        elif len(script.attrib) and self._source.markers.within(start_tag(script)):
            yield from self._loader(script, address or "")
        if address or not code:
            return
        if re.search("template|html|text/x-|tmpl", script.get("type", "")) or code[:1] == "<":
            if self._source.markers.within(code):
                yield from self._hidden_in(script, code, "")
            return
        parent = script.getparent()
        holder = names_of(script) + ("" if parent is None else f" {names_of(parent)}")
        holder = holder if parent is not None and parent.tag not in ("body", "head") else ""
        is_settings = "json" in script.get("type", "") and re.search(
            r"video|player|w-json|lightbox", holder
        )
        found = list(self._data(code, holder if is_settings else ""))
        for sighting in found:
            sighting.via = f"script {sighting.via}".strip()
            if is_bulk_data(script):
                sighting.hidden = Hidden.DATA
            elif is_settings or sighting.hidden == Hidden.SCRIPTED:
                sighting.hidden = hidden_how(script, Hidden.SCRIPTED)
        yield from _without_queue(found)

    def _loader(self, script: Element, address: str) -> Iterator[Sighting]:
        if address and (video := script.get("data-video")):
            address = f"{address.partition('?')[0]}?video={video}"
        if self._source.locate(address).kind in (UrlKind.LOADER, UrlKind.PLAYER, UrlKind.PLAYLIST):
            raw = {"embedUrl": [self._source.resolve(address)]}
            yield Sighting(Syntax.ELEMENT, "script src", hidden=Hidden.SCRIPTED, raw=raw)
        elif any(name.startswith("data-") for name in attributes_of(script)):
            yield from list(attributes.stand_ins(self._source, script)) or self._in_values(script)

    def _in_values(self, element: Element) -> list[Sighting]:
        return [
            sighting
            for name, value in attributes_of(element).items()
            if len(value) > 15 and name not in ("class", "style") and not _EMBED_CODE.search(name)
            if _is_code(name, value) or _ENCLOSES.search(value)
            for sighting in self._hidden_in(element, value, name)
        ]

    def _hidden_in(self, element: Element, value: str, name: str) -> list[Sighting]:
        """The videos in an attribute's value or in an element's text."""
        holder = f"{names_of(element)} {name}"
        if _is_code(name, value):
            found = [] if "window.open" in value else list(self._data(value, f"{holder} {{"))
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
            elif CONSENT.search(name):
                sighting.hidden = Hidden.CONSENT
            else:
                sighting.hidden = hidden_how(element, Hidden.SCRIPTED if name else Hidden.TEMPLATE)
            if re.search(r"background|(?<![a-z])bg(?![a-z])", name):
                sighting.ignored = Reason.DECORATION
        return _without_queue(found)

    def reread(
        self, value: str, holder: str = "", follow_links: bool = False
    ) -> Iterator[Sighting]:
        """The videos in a text that is markup or JSON, however it is encoded."""
        if self._depth >= MAX_REREADS:
            return
        text, markers = _decoded(value.strip()), self._source.markers
        inner = Walk(self._source, self._depth + 1)
        # Streamed hydration data starts each row with its number.
        if re.match(r"(?:\w{1,6}:\w?)?[\[{]", text):
            yield from inner._data(text, holder)
        elif _MARKUP.search(text) and (
            lines := markers.lines(markup := text.encode(errors="replace"))
        ):
            self._source.count_data(text)
            root = parse(markup)
            for link in root.iter("a") if follow_links else ():
                link.set("class", "facade")
            yield from (one for _, one in inner.sightings(candidates(markers, root, lines)))
        elif text != value.strip() and self._source.locate(text).kind == UrlKind.PLAYER:
            yield Sighting(Syntax.ELEMENT, raw={"embedUrl": [self._source.resolve(text)]})

    def _data(self, code: str, holder: str) -> Iterator[Sighting]:
        if scripts.may_name_video(self._source, code):
            yield from scripts.videos_in_data(self._source, code, holder, self.reread)

    def _add_poster(self, element: Element, sighting: Sighting) -> None:
        posters = (element.get(name, "").strip() for name in _POSTERS)
        if poster := next((one for one in posters if re.match(r"(?!data:).*[./]", one)), None):
            sighting.raw.setdefault("thumbnailUrl", self._source.resolve(poster))


def _is_code(name: str, value: str) -> bool:
    return name.startswith(("on", "@", "x-", ":", "v-")) or value.startswith("javascript:")


def _without_queue(found: list[Sighting]) -> list[Sighting]:
    """A player with a long queue shows the first video. The rest belong to other pages."""
    for sighting in found[1:] if len(found) > _MAX_QUEUE else ():
        sighting.hidden = Hidden.DATA
    return found


def _is_fallback(element: Element) -> bool:
    """It is shown only by a browser that cannot play the `<video>` or `<audio>` around it."""
    if element.tag not in ("a", "object", "embed", "iframe", "img"):
        return False
    return any(
        one.tag == "audio" or one.get("src") or one.find("source") is not None
        for one in element.iterancestors("video", "audio")
    )


def _decoded(text: str) -> str:
    if _BASE64.fullmatch(text) and len(text.rstrip("=")) % 4 != 1:
        return base64.b64decode(f"{text}==").decode(errors="ignore").strip()
    if re.match(r"%(?:3C|7B|5B)|https?%3A", text, re.IGNORECASE):
        return unquote(text)
    is_escaped = re.match(r"\"?&lt;|\[?\{&quot;", text)
    return html.unescape(text) if is_escaped else text
