"""The scan that every page gets: its links and directives, in one pass that builds no tree."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import frostwork

from crawler.extract.page.directives import apply_directives
from pipelines.model.page import PageFacts
from pipelines.urls import absolute

_LINK_ATTRIBUTES = ("rel", "href", "hreflang", "lang", "media", "type")
_META_ATTRIBUTES = ("name", "property", "content")
_RELATIONS = ("canonical", "sitemap", "alternate", "next", "prev")
_LINK = ", ".join(f'[rel~="{name}" i]' for name in _RELATIONS)
_META = ", ".join(
    [f'[name="{name}" i]' for name in ("robots", "googlebot", "description")]
    + [f'[property="{name}"]' for name in ("og:description", "og:image")]
)
# Each selector adds to the cost of every element, so there are as few as can be.
_SCHEMA = (
    frostwork.Page()
    .field_all("links", ":is(a, area)::attr(href)")
    .field("language", "html::attr(lang)")
    .field("title", "title::text")
    .field_all("head_canonicals", 'head link[rel~="canonical" i]::attr(href)')
    .many("metas", f"meta:is({_META})", {name: f"::attr({name})" for name in _META_ATTRIBUTES})
    .many(
        "relations",
        f"link[href]:is({_LINK})",
        {name: f"::attr({name})" for name in _LINK_ATTRIBUTES},
    )
)
_FEED = re.compile(r"(?:rss|atom)\+xml", re.IGNORECASE)
_MAX_TRANSLATIONS = 500
_MAX_TEXT = 200


class Scan(NamedTuple):
    facts: PageFacts
    base: str
    # These hold URLs as written.
    links: list[str]
    feeds: list[str]


def scan(html: bytes, url: str) -> Scan:
    """Scan a page in UTF-8."""
    item, navigation = _SCHEMA.extract_with_navigation(html, url, "utf-8")
    base = url if navigation.base_url == url else absolute(navigation.base_url or "") or url
    facts = PageFacts(language=(item.get("language") or "").strip()[:35] or None)
    # What pages without video share with others tells selection what the site's template is.
    facts.full_title = _start_of(item.get("title"))
    metas: dict[str, str] = {}
    for meta in item.value("metas"):
        name, content = (meta["name"] or "").lower(), meta["content"] or ""
        if name in ("robots", "googlebot"):
            apply_directives(content, facts)
        else:
            metas.setdefault(meta["property"] or name, content)
    facts.description = _start_of(metas.get("og:description") or metas.get("description"))
    facts.image = absolute(image, base) if (image := metas.get("og:image")) else None
    if (refresh := navigation.meta_refresh) and refresh.delay < 1:
        target = absolute(refresh.url, base)
        facts.refresh = target if target != url else None
    result = Scan(facts, base, item.get_all("links"), [])
    in_head = set(item.get_all("head_canonicals"))
    for link in item.value("relations"):
        _read_relation(link, in_head, result)
    return result


def _start_of(text: str | None) -> str | None:
    return " ".join(text[:1_000].split())[:_MAX_TEXT] if text else None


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
