"""A page's links and directives. One pass without a tree is all that most pages need."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import frostwork

from crawler.extract.page.directives import apply_directives
from crawler.extract.source import Source
from pipelines.model.page import PageFacts
from pipelines.urls import absolute

_LINK_ATTRIBUTES = ("rel", "href", "hreflang", "lang", "media", "type")
_SCHEMA = (
    frostwork.Page()
    .field_all("links", "a::attr(href), area::attr(href)")
    .field_all("frames", "frame::attr(src)")
    .field("base", "base::attr(href)")
    .field("language", "html::attr(lang)")
    .field_all(
        "robots",
        'meta[name="robots" i]::attr(content), meta[name="googlebot" i]::attr(content)',
    )
    .field_all("head_canonicals", 'head link[rel~="canonical" i]::attr(href)')
    .many("relations", "link[href]", {name: f"::attr({name})" for name in _LINK_ATTRIBUTES})
)
_READ_RELATIONS = re.compile("canonical|sitemap|alternate|next|prev", re.IGNORECASE)
_FEED = re.compile(r"(?:rss|atom)\+xml", re.IGNORECASE)
_MAX_TRANSLATIONS = 500


class Scan(NamedTuple):
    facts: PageFacts
    base: str
    links: list[str]
    feeds: list[str]


class _Markup(NamedTuple):
    """What a scan needs of a page, as written."""

    base: str
    links: list[str]
    language: str
    robots: Iterable[str]
    refresh: frostwork.MetaRefresh | None
    relations: Iterable[Mapping[str, str]]
    head_canonicals: set[str]


def scan(html: bytes, url: str) -> Scan:
    item, navigation = _SCHEMA.extract_with_navigation(html, url, "utf-8", base_url=False)
    markup = _Markup(
        absolute(item.get("base") or "", url) or url,
        item.get_all("links") + item.get_all("frames"),
        item.get("language") or "",
        item.get_all("robots"),
        navigation.meta_refresh,
        item.value("relations"),
        set(item.get_all("head_canonicals")),
    )
    return _read(markup, url)


def scan_tree(source: Source, html: bytes) -> Scan:
    """The same for a page that is parsed anyway, at a third of the cost."""
    root, metas = source.root, source.tags["meta"]
    if any("refresh" in one.get("http-equiv", "").lower() for one in metas):
        return scan(html, source.url)
    links = [one.get("href") for one in root.iter("a", "area")]
    links += [one.get("src") for one in source.tags["frame"]]
    robots = (one for one in metas if one.get("name", "").lower() in ("robots", "googlebot"))
    in_head = (one for head in root.iterchildren("head") for one in head.iter("link"))
    markup = _Markup(
        source.base,
        [link for link in links if link is not None],
        root.get("lang", ""),
        (one.get("content", "") for one in robots),
        None,
        (
            {name: one.get(name, "") for name in _LINK_ATTRIBUTES}
            for one in source.tags["link"]
            if one.get("href") is not None and _READ_RELATIONS.search(one.get("rel", ""))
        ),
        {one.get("href", "") for one in in_head if "canonical" in one.get("rel", "").lower()},
    )
    return _read(markup, source.url)


def _read(markup: _Markup, url: str) -> Scan:
    facts = PageFacts(language=markup.language.strip()[:35] or None)
    for content in markup.robots:
        apply_directives(content, facts)
    if markup.refresh and markup.refresh.delay < 1:
        target = absolute(markup.refresh.url, markup.base)
        facts.refresh = target if target != url else None
    result = Scan(facts, markup.base, markup.links, [])
    for link in markup.relations:
        _read_relation(link, markup.head_canonicals, result)
    return result


def _read_relation(link: Mapping[str, str], in_head: set[str], result: Scan) -> None:
    relations, href, facts = (link["rel"] or "").lower().split(), link["href"], result.facts
    if "canonical" in relations:
        qualified = any(link[name] for name in ("hreflang", "lang", "media", "type"))
        if href.strip() and href in in_head and not qualified and not facts.canonical:
            facts.canonical = absolute(href, result.base)
    elif "sitemap" in relations or ("alternate" in relations and _FEED.search(link["type"] or "")):
        result.feeds.append(href)
    elif "alternate" in relations and link["hreflang"]:
        result.links.append(href)
        if len(facts.translations) < _MAX_TRANSLATIONS and (other := absolute(href, result.base)):
            facts.translations.append(other)
    elif "next" in relations or "prev" in relations:
        result.links.append(href)
