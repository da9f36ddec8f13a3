"""An mRSS feed, as Google reads it. Tags may come in any order, and unknown ones are fine."""

from datetime import UTC, datetime

from exporters.validate import values
from exporters.validate.document import Document
from exporters.validate.listing import Listing
from exporters.validate.tags import split_name
from exporters.validate.values import Check, decimal, integer, one_of, text_up_to
from exporters.validate.videos import is_page_itself, media_url, thumbnail_url
from exporters.validate.where import Where
from exporters.xmlio.namespaces import DCTERMS, MEDIA
from exporters.xmlio.reading import Element
from pipelines.model.fault import Fault
from pipelines.model.video import MAX_DESCRIPTION, MAX_TITLE

_VALID = f"{{{DCTERMS}}}valid"
_NOT_VIDEO = ("image", "audio", "document", "executable")
_OTHER_FILES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".mp3", ".m4a")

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
    "player": {"url": values.url, **_SIZE},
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


def check_feed(document: Document, where: Where, listing: Listing) -> None:
    where.page_tag = "link"
    channel = document.root.find("channel")
    missing = ["channel"] if channel is None else ["title", "link", "description"]
    for child in document.children(document.root if channel is None else channel):
        if child.tag == "item":
            where.entry = child
            _Item(child, where).check(listing)
        elif child.tag in missing and (child.text or "").strip():
            missing.remove(child.tag)
    where.entry = None
    for name in missing:
        where.report(Fault("missing-tag", name, "the feed needs one"), document.root)


class _Item:
    def __init__(self, item: Element, where: Where) -> None:
        self._item = item
        self._where = where
        self._page = (item.findtext("link") or "").strip()
        # Each element's media tags, by local name.
        self._media: dict[Element, dict[str, list[Element]]] = {}

    def check(self, listing: Listing) -> None:
        link = self._item.find("link")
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
        names = {name for scope in scopes for name in self._tags(scope)}
        for name in ("title", "description", "thumbnail"):
            if name not in names:
                self._missing(f"media:{name}", content)
        if content.get("url") is None and "player" not in names:
            self._missing("media:player or url on media:content", content)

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
            self._where.report(fault, element)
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
            self._where.report_value(fault, f"media:{name}", element)

    def _check_period(self, valid: Element) -> None:
        text = (valid.text or "").strip()
        pairs = [part.partition("=") for part in text.split(";")]
        period = {key.strip(): value.strip() for key, _, value in pairs}
        dates = [period[key] for key in ("start", "end") if key in period]
        if not dates:
            fault = Fault("invalid-tag-value", text, "must be start=DATE; end=DATE; scheme=W3C-DTF")
            self._where.report_value(fault, "dcterms:valid", valid)
        for wrong in filter(None, map(values.w3c_date, dates)):
            self._where.report_value(wrong, "dcterms:valid", valid)
        end = values.instant(period.get("end", ""))
        if end and end < datetime.now(UTC):
            self._where.report(Fault("listed-expired", period["end"]), valid)

    def _missing(self, name: str, at: Element) -> None:
        self._where.report(Fault("missing-tag", name, "the item needs one"), at)


def _is_video(content: Element) -> bool:
    if kind := content.get("medium") or content.get("type"):
        return not kind.startswith(_NOT_VIDEO)
    return not content.get("url", "").partition("?")[0].lower().endswith(_OTHER_FILES)
