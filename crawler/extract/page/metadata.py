"""What a page says about itself, as far as it takes a tree to tell."""

import re
from collections.abc import Iterable
from itertools import islice

from crawler.extract.page.shells import is_scriptless
from crawler.extract.source import Source
from crawler.extract.syntaxes.schema import Node, types_of
from crawler.extract.tree import Element, names_of, paragraph_words, text_of
from pipelines.model.page import MAX_COUNTED_WORDS, PageFacts
from pipelines.model.video import MAX_DESCRIPTION, MAX_TITLE
from pipelines.urls import absolute, host_of
from pipelines.values.dates import w3c_date
from pipelines.values.shapes import first
from pipelines.values.text import plain

_SEPARATOR = re.compile(r"\s+(?:[|\u2013\u2014·•»-]|::)\s+")
_LISTING_TYPES = {"collectionpage", "searchresultspage"}
_LISTING_CLASSES = {"archive", "search-results", "blog", "category", "tag", "author", "paged"}
_SINGLE_CLASSES = {"single", "singular", "page", "wp-singular", "single-post"}
_MIN_TEASERS = 3
_MAX_PARAGRAPHS = 2_000
_MODIFIED = ("article:modified_time", "og:updated_time", "dcterms.modified", "last-modified")


def describe_page(source: Source, nodes: list[Node], facts: PageFacts) -> None:
    """Fill in the text, image, date and kind of a page that has videos."""
    meta = source.meta
    facts.heading = plain(next(filter(None, map(text_of, source.tags["h1"])), None), MAX_TITLE)
    facts.title = plain(_title(source, facts.heading), MAX_TITLE)
    descriptions = _metas(source, ("og:description", "description", "twitter:description"))
    facts.description = next(filter(None, (plain(x, MAX_DESCRIPTION) for x in descriptions)), None)
    images = _metas(source, ("og:image", "og:image:secure_url", "og:image:url", "twitter:image"))
    facts.image = next(filter(None, (absolute(source.resolve(one)) for one in images)), None)
    dates = [
        *_metas(source, _MODIFIED),
        *(first(node.get("dateModified")) for node in nodes if "videoobject" not in types_of(node)),
        *(
            one.get("content")
            for one in source.tags["meta"]
            if one.get("itemprop") == "dateModified"
        ),
    ]
    facts.lastmod = next(filter(None, map(w3c_date, filter(None, dates))), None)
    facts.language = facts.language or meta.get("og:locale", "")[:35].replace("_", "-") or None
    facts.listing = _is_listing(source, nodes)
    facts.scriptless = is_scriptless(source)
    facts.words = _running_words(source)


def _metas(source: Source, names: Iterable[str]) -> list[str]:
    return [source.meta[name] for name in names if name in source.meta]


def _title(source: Source, heading: str | None) -> str | None:
    tags = source.tags["title"]
    own = (one.text or "" for one in tags if next(one.iterancestors("svg"), None) is None)
    titles = [*_metas(source, ("og:title", "twitter:title")), *islice(own, 1)]
    site = _letters(source.meta.get("og:site_name", ""))
    # Some sites give every page the site's name as its `og:title`.
    title = next((one for one in titles if one.strip() and _letters(one) != site), None)
    title = " ".join((title or heading or "".join(titles[:1]))[:1000].split())
    separators = list(_SEPARATOR.finditer(title))
    if not separators:
        return title
    names = {site, *map(_letters, (host := host_of(source.url)).split(".")), _letters(host)}
    names = (names | {_letters(host.removeprefix("www."))}) - {""}
    for separator in separators:
        before, after = title[: separator.start()], title[separator.end() :]
        if _letters(after) in names or (before == heading and len(after) < 40):
            return before
        if _letters(before) in names or (after == heading and len(before) < 40):
            return after
    last = separators[-1]
    is_site_name = "|" in last[0] and title != heading and len(title[last.end() :].split()) <= 4
    return title[: last.start()] if is_site_name else title


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _is_listing(source: Source, nodes: list[Node]) -> bool:
    body = source.root.find("body")
    classes = set() if body is None else set(body.get("class", "").split())
    if classes & _SINGLE_CLASSES:
        return False
    if classes & _LISTING_CLASSES or any(types_of(node) & _LISTING_TYPES for node in nodes):
        return True
    articles = [
        article
        for article in source.tags["article"][:200]
        if next(article.iterancestors("aside", "nav", "footer", "article"), None) is None
        and "comment" not in names_of(article)
    ]
    teasers = sum(_is_teaser(source, article) for article in articles)
    has_subject = teasers < len(articles) or source.meta.get("og:type", "").startswith(
        ("article", "video")
    )
    if has_subject or not teasers:
        return False
    players = list(islice(source.root.iter("iframe", "video"), 50))
    if teasers >= _MIN_TEASERS:
        # Teasers below a page's own player do not make it a listing.
        return not players or any(map(_is_in_article, players))
    headings = source.tags["h1"]
    is_headed_apart = bool(headings) and not any(map(_is_in_article, headings))
    return is_headed_apart and bool(players) and all(map(_is_in_article, players))


def _is_teaser(source: Source, article: Element) -> bool:
    """Its heading leads to another page."""
    for heading in article.iter("h1", "h2", "h3", "h4"):
        links = (*heading.iter("a"), *heading.iterancestors("a"))
        return any(absolute(link.get("href", ""), source.base) != source.url for link in links)
    return False


def _is_in_article(element: Element) -> bool:
    return next(element.iterancestors("article"), None) is not None


def _running_words(source: Source) -> int:
    content = next(iter(source.tags["main"] or source.root.findall("body")), source.root)
    furniture = islice(content.iter("aside", "nav", "footer"), 100)
    skipped = {one for box in furniture for one in islice(box.iter("p"), _MAX_PARAGRAPHS)}
    paragraphs = (one for one in islice(content.iter("p"), _MAX_PARAGRAPHS) if one not in skipped)
    # Unclosed markup can nest paragraphs, whose words count once.
    words = 0
    for paragraph in paragraphs:
        words += paragraph_words(paragraph)
        if words >= MAX_COUNTED_WORDS:
            return MAX_COUNTED_WORDS
        skipped.update(paragraph.iter("p") if len(paragraph) else ())
    return words
