"""Check an RSS or Atom feed with Media RSS. Any order of tags is fine, and so are unknown tags."""

from collections import ChainMap
from datetime import UTC, datetime

from exporters.validate import values
from exporters.validate.document import Document
from exporters.validate.listing import UrlListCheck
from exporters.validate.tags import split_name
from exporters.validate.values import Check, decimal, integer, one_of, text_up_to
from exporters.validate.video_rules import is_page_itself, media_url, player_url, thumbnail_url
from exporters.validate.where import Where
from exporters.xmlio.namespaces import DCTERMS, MEDIA
from exporters.xmlio.xml_reading import Element
from pipelines.model.fault import Fault
from pipelines.model.video import MAX_DESCRIPTION, MAX_TITLE
from pipelines.urls.file_types import AUDIO_EXTENSIONS, IMAGE_EXTENSIONS, extension_of

_VALID = f"{{{DCTERMS}}}valid"
_NOT_VIDEO = ("image", "audio", "document", "executable")

_SIZE: dict[str, Check] = {"width": integer(0), "height": integer(0)}
_ATTRIBUTES: dict[str, dict[str, Check]] = {
    "content": {
        "url": media_url,
        "medium": one_of("video"),
        "duration": integer(0),
        "fileSize": integer(0),
        "isDefault": one_of("true", "false"),
        **_SIZE,
    },
    "player": {"url": player_url, **_SIZE},
    "thumbnail": {"url": thumbnail_url, **_SIZE},
    "price": {
        "price": decimal(),
        "currency": values.currency,
        "type": one_of("rent", "purchase", "package", "subscription"),
    },
    "restriction": {
        "relationship": one_of("allow", "deny"),
        "type": one_of("country", "uri", "sharing"),
    },
}
_NEEDED_ATTRIBUTE = {
    "content": "medium",
    "player": "url",
    "thumbnail": "url",
    "restriction": "relationship",
}
_TEXTS = {
    "title": text_up_to(MAX_TITLE, required=True),
    "description": text_up_to(MAX_DESCRIPTION, required=True),
}


def check_atom(document: Document, where: Where, listing: UrlListCheck) -> None:
    for child in document.children(document.root):
        if split_name(child.tag)[1] == "entry":
            _Item(child, where).check(listing)
    where.page = ""


def check_rss(document: Document, where: Where, listing: UrlListCheck) -> None:
    channel = document.root.find("channel")
    missing = ["channel"] if channel is None else ["title", "link", "description"]
    for child in document.children(document.root if channel is None else channel):
        if child.tag == "item":
            _Item(child, where).check(listing)
        elif child.tag in missing and (child.text or "").strip():
            missing.remove(child.tag)
    where.page = ""
    for name in missing:
        where.report(Fault("missing-tag", name, "the feed needs one"), document.root)


def _link_of(item: Element) -> Element | None:
    if item.tag == "item":
        return item.find("link")
    links = item.iterfind("{*}link")
    return next((link for link in links if link.get("rel", "alternate") == "alternate"), None)


class _Item:
    """An RSS item or an Atom entry."""

    def __init__(self, item: Element, where: Where) -> None:
        self._item = item
        self._where = where
        self._link = link = _link_of(item)
        self._page = where.page = (
            "" if link is None else (link.text or link.get("href", "")).strip()
        )
        # Each element's media tags, by local name.
        self._media: dict[Element, dict[str, list[Element]]] = {}

    def check(self, listing: UrlListCheck) -> None:
        link = self._link
        if link is None:
            self._missing("link", self._item)
        elif fault := values.loc(self._page):
            self._where.report_value(fault, "link", link)
        holders = [self._item, *self._tags(self._item).get("group", ())]
        contents = [
            (c, holder) for holder in holders for c in self._tags(holder).get("content", ())
        ]
        videos = [(content, holder) for content, holder in contents if _is_video(content)]
        # A feed that never mentions Media RSS is a plain list of pages.
        if not contents and MEDIA in self._item.nsmap.values():
            self._missing("media:content", self._item)
        for content, holder in videos:
            self._check_content(content, [content, holder, self._item])
        if videos:
            self._check_tags()
        count = len({content if holder is self._item else holder for content, holder in videos})
        listing.add(self._page, self._item if link is None else link, count, unique=False)

    def _tags(self, parent: Element) -> dict[str, list[Element]]:
        if parent not in self._media:
            found = self._media[parent] = {}
            for child in parent:
                namespace, name = split_name(child.tag)
                if namespace != MEDIA and child.prefix != "media" and "/mrss" not in namespace:
                    continue
                if namespace != MEDIA:
                    self._where.report_namespace(child, f"media:{name}", MEDIA)
                found.setdefault(name, []).append(child)
        return self._media[parent]

    def _check_content(self, content: Element, scopes: list[Element]) -> None:
        """A tag of the group or the item stands for each content that lacks its own."""
        self._check_attributes(content, "content")
        names = ChainMap(*map(self._tags, scopes))
        for name in ("title", "description", "thumbnail"):
            if name not in names:
                self._missing(f"media:{name}", content)
        if content.get("url") is None and "player" not in names:
            self._missing("media:player or url on media:content", content, googles=False)

    def _check_tags(self) -> None:
        for tags in self._media.values():
            for name, elements in tags.items():
                if name != "content":
                    for element in elements:
                        self._check_attributes(element, name)
                        self._check_text(element, name)
        for valid in self._item.iter(_VALID):
            self._check_period(valid)

    def _check_attributes(self, element: Element, name: str) -> None:
        needed = _NEEDED_ATTRIBUTE.get(name)
        if needed and element.get(needed) is None:
            fault = Fault("missing-attribute", needed, f"media:{name} needs one")
            self._where.report(fault, element, googles=needed == "medium")
        for attribute, check in _ATTRIBUTES.get(name, {}).items():
            value = element.get(attribute)
            if value is not None and (wrong := check(value)):
                self._where.report_value(wrong, f"{attribute} of media:{name}", element)
        if name in ("content", "player") and is_page_itself(element.get("url", ""), self._page):
            self._where.report(Fault("video-is-page", self._page), element)

    def _check_text(self, element: Element, name: str) -> None:
        text = (element.text or "").strip()
        fault = _TEXTS[name](text) if name in _TEXTS else None
        if name == "restriction" and element.get("type") == "country":
            fault = None if text in ("all", "none") else values.countries(text.upper())
        if fault:
            self._where.report_value(fault, f"media:{name}", element, googles=name in _TEXTS)

    def _check_period(self, valid: Element) -> None:
        text = (valid.text or "").strip()
        pairs = [part.partition("=") for part in text.split(";")]
        period = {key.strip(): value.strip() for key, _, value in pairs}
        dates = [period[key] for key in ("start", "end") if key in period]
        if not dates:
            fault = Fault("invalid-tag-value", text, "must be start=DATE; end=DATE; scheme=W3C-DTF")
            self._where.report_value(fault, "dcterms:valid", valid)
        for wrong in filter(None, map(values.period_date, dates)):
            self._where.report_value(wrong, "dcterms:valid", valid)
        end = values.instant(period.get("end", ""))
        if end and end < datetime.now(UTC):
            self._where.report(Fault("listed-expired", period["end"]), valid)

    def _missing(self, name: str, at: Element, *, googles: bool = True) -> None:
        """Media RSS itself requires almost nothing."""
        self._where.report(Fault("missing-tag", name, "the item needs one"), at, googles=googles)


def _is_video(content: Element) -> bool:
    if kind := content.get("medium") or content.get("type"):
        return not kind.startswith(_NOT_VIDEO)
    return extension_of(content.get("url", "")) not in (*IMAGE_EXTENSIONS, *AUDIO_EXTENSIONS)
