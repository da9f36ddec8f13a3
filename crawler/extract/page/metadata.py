"""Read what a page with videos says about itself: its title, text, image, dates and kind."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from crawler.extract.document.source import Source
from crawler.extract.document.tree import Element, names_of
from crawler.extract.hints import text as hints
from crawler.extract.page.cards import read_cards
from crawler.extract.page.chapter_lists import read_chapter_lists
from crawler.extract.page.content import Content
from crawler.extract.page.controls import hide_controls
from crawler.extract.page.locks import mark_locked
from crawler.extract.page.page_outline import outline_of
from crawler.extract.page.phrasing import as_title, is_credit, is_date
from crawler.extract.page.pictures import featured_image
from crawler.extract.page.places import Place, places_in
from crawler.extract.page.shells import is_scriptless
from crawler.extract.syntaxes.video_objects import Node, types_of
from pipelines.model.fault import Fault
from pipelines.model.page import PageFacts
from pipelines.model.sighting import Region
from pipelines.model.video import MAX_DESCRIPTION, MAX_TITLE
from pipelines.urls import absolute, bare_host
from pipelines.values.dates import foreign_year, lastmod, w3c_date
from pipelines.values.plain_text import join_parts, phrase, plain, tidy, title_parts
from pipelines.values.shapes import first, objects

_LISTING_TYPES = {"collectionpage", "searchresultspage"}
_DESCRIPTIONS = ("og:description", "description", "twitter:description")
_IMAGES = ("og:image", "og:image:secure_url", "og:image:url", "twitter:image")
_MODIFIED = ("article:modified_time", "og:updated_time", "dcterms.modified", "last-modified")
_PUBLISHED = ("article:published_time", "dcterms.issued", "dc.date.issued", "pubdate", "date")
_MAX_FULL_TITLE = 2 * MAX_TITLE
_MAX_SITE_NAME_WORDS = 4
_MAX_TIMES = 5
_MAX_BYLINE_ELEMENTS = 30
_MAX_DATELINE = 80
_MAX_DATE_LABEL = 14
_DATE_LABEL = re.compile(r"^\s*(?:published|posted|date)(?: on)?:?", re.IGNORECASE)
_DATE = re.compile(
    r"(?<!\d)\d{4}[-/.年]\d\d?[-/.月]\d\d?(?!\d)|\b\d\d?[./]\d\d?[./]\d{4}\b"
    r"|\b(?:\d\d?\.? \w{3,}\.?|\w{3,}\.? \d\d?\w{0,2}),? \d{4}\b"
)
_PUBLISHED_ON = re.compile(r"\s*(?:published|posted)(?: on\b|:)", re.IGNORECASE)
_LAST_UPDATED = re.compile(r"last[-_ ]?(?:updated?|modified)", re.IGNORECASE)


def describe_page(source: Source, nodes: list[Node], facts: PageFacts) -> list[Place]:
    """Fill in the facts of a page that has videos, and the cards of its players."""
    meta = source.meta
    declared, nodes = nodes, [node for node in nodes if "videoobject" not in types_of(node)]
    facts.full_title = _title_element(source)
    social = (plain(one, _MAX_FULL_TITLE) for one in _metas(source, ("og:title", "twitter:title")))
    titles = list(dict.fromkeys(filter(None, (*social, facts.full_title))))
    hide_controls(source)
    content = Content(source, titles, facts.canonical)
    headings = list(content.headings.values())
    facts.heading, facts.other_headings = next(iter(headings), None), headings[1:]
    facts.heading_outranks_title = content.heading_outranks_title
    facts.title = _title(source, titles, facts.heading)
    name = facts.heading if facts.heading_outranks_title else facts.title
    facts.has_generic_title = bool(name) and not any(map(as_title, title_parts(name or "")))
    descriptions = (plain(one, MAX_DESCRIPTION) for one in _metas(source, _DESCRIPTIONS))
    # A generator copies the first paragraph, even if that only gives credit.
    facts.description = next((one for one in descriptions if one and not is_credit(one)), None)
    images = (absolute(source.resolve(one)) for one in _metas(source, _IMAGES))
    facts.image = next(filter(None, images), None) or featured_image(source, content.element)
    modified = list(_declared_dates(source, nodes, _MODIFIED, "dateModified"))
    facts.lastmod = next(filter(None, map(lastmod, chain(modified, _shown_changes(source)))), None)
    facts.has_build_date = meta.get("generator", "").lower().startswith("mkdocs")
    published = list(_declared_dates(source, nodes, _PUBLISHED, "datePublished"))
    dates = map(w3c_date, chain(published, _shown_dates(content)))
    facts.published = next(filter(None, dates), None)
    for date in published[:1] + modified[:1]:
        if why := foreign_year(date):
            facts.faults.append(Fault("invalid-value", date, f"the page's date {why}"))
    facts.language = facts.language or meta.get("og:locale", "")[:35].replace("_", "-") or None
    facts.is_adult = source.meta.get("rating", "").lower().startswith(("adult", "rta-"))
    facts.is_paywalled = any(map(_is_for_subscribers, nodes))
    facts.scriptless = is_scriptless(source)
    mark_locked(source)
    places = places_in(source)
    read_cards(source, content, places)
    read_chapter_lists(source, places)
    facts.lead = content.lead({place.key: place.player for place in places}.values())
    facts.listing = _is_listing(nodes, places)
    facts.outline = outline_of(source, declared, content)
    return places


def _is_for_subscribers(node: Node) -> bool:
    parts = (node, *objects(node.get("hasPart")))
    return any(str(part.get("isAccessibleForFree")).lower().endswith("false") for part in parts)


def _metas(source: Source, names: Iterable[str]) -> list[str]:
    return [source.meta[name] for name in names if name in source.meta]


def _title_element(source: Source) -> str | None:
    own = (one for one in source.tags["title"] if next(one.iterancestors("svg"), None) is None)
    return next((tidy(one.text, _MAX_FULL_TITLE) for one in own), None)


def _title(source: Source, titles: list[str], heading: str | None) -> str | None:
    """The page's title, without the site's name as far as one page can tell what that is."""
    host = bare_host(source.url)
    names = {*map(_letters, (source.meta.get("og:site_name", ""), host, *host.split(".")))} - {""}
    # Some sites give every page the site's name as its `og:title`.
    title = next((one for one in titles if _letters(one) not in names), None)
    if not title:
        return heading or tidy("".join(titles[-1:]), MAX_TITLE)
    parts = title_parts(title)
    start, end = 0, len(parts)
    while end - start > 1 and _letters(parts[end - 1]) in names:
        end -= 1
    while end - start > 1 and _letters(parts[start]) in names:
        start += 1
    title = join_parts(title, start, end)
    before, bar, after = title.rpartition("|")
    is_short = len(after.split()) <= _MAX_SITE_NAME_WORDS
    is_site_name = bar and is_short and end == len(parts) and phrase(title) != phrase(heading)
    return tidy(before if is_site_name and phrase(after) != phrase(heading) else title, MAX_TITLE)


def _letters(text: str) -> str:
    return phrase(text).replace(" ", "")


def _declared_dates(
    source: Source, nodes: list[Node], metas: Iterable[str], name: str
) -> Iterator[str]:
    yield from _metas(source, metas)
    yield from (str(date) for node in nodes if (date := first(node.get(name))))
    yield from (x.get("content", "") for x in source.tags["meta"] if x.get("itemprop") == name)


def _shown_dates(content: Content) -> Iterator[str]:
    """The dates in the page's byline, as opposed to those of its comments, teasers or text."""
    for time in islice(content.element.iter("time"), _MAX_TIMES):
        names = (
            f"{names_of(time)} {time.get('itemprop', '')} {' '.join(map(str, time.keys()))}".lower()
        )
        is_other = hints.MODIFIED.search(f"{names} {_label_of(time)}") or _is_in_text(time)
        if (hints.PUBLISHED.search(names) or not is_other) and content.owns(time):
            yield time.get("datetime") or time.get("content") or time.text or ""
    # Many themes write the date in words, in a byline near the heading.
    near = islice(content.element.iter("*"), _MAX_BYLINE_ELEMENTS)
    after = () if content.heading is None else islice(content.heading.itersiblings(), 2)
    for element in chain(*(islice(box.iter("*"), _MAX_BYLINE_ELEMENTS) for box in after), near):
        text, names = element.text or "", names_of(element)
        if element.tag == "time" or hints.MODIFIED.search(names):
            continue
        if hints.PUBLISHED.search(names) and content.owns(element):
            yield element.get("title") or _DATE_LABEL.sub("", text)
        elif (hints.BYLINE.search(names) or _PUBLISHED_ON.match(text)) and content.owns(element):
            if is_date(text.strip()):
                yield _DATE_LABEL.sub("", text)
            line = " ".join(" ".join(map(str, islice(element.itertext(), 12))).split())
            is_plain = element.find(".//time") is None and not hints.MODIFIED.search(line.lower())
            if is_plain and len(line) <= _MAX_DATELINE:
                yield from _DATE.findall(line)


def _shown_changes(source: Source) -> Iterator[str]:
    """The dates under "Last updated", which manuals give in their footers."""
    for time in islice(source.root.iter("time"), _MAX_TIMES):
        holders = (time, *islice(time.iterancestors(), 2))
        said = (f"{names_of(x)} {(x.text or '')[:40]}" for x in holders)
        if any(map(_LAST_UPDATED.search, said)) or hints.MODIFIED.search(_label_of(time)):
            yield time.get("datetime") or time.text or ""


def _label_of(time: Element) -> str:
    """The few letters right before it, in lower case."""
    before, parent = time.getprevious(), time.getparent()
    text = before.tail if before is not None else None if parent is None else parent.text
    return (text or "").rstrip()[-_MAX_DATE_LABEL:].lower()


def _is_in_text(time: Element) -> bool:
    parent = time.getparent()
    around = f"{'' if parent is None else parent.text or ''}{time.tail or ''}".strip()
    return len(around) > _MAX_DATELINE or (len(around) > 1 and around.endswith("."))


def _is_listing(nodes: list[Node], places: list[Place]) -> bool:
    """Whether the page says that it is a list, or shows its videos only in other pages' teasers."""
    if any(types_of(node) & _LISTING_TYPES for node in nodes):
        return True
    own = [place for place in places if place.sighting.region != Region.FURNITURE]
    return bool(own) and all(place.is_teaser for place in own)
