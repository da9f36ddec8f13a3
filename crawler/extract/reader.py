"""Read one page: scan it for links, and build its tree only if it may have a video."""

import re
from collections.abc import Sequence, Set
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote

from w3lib.encoding import html_to_unicode

from crawler.extract.document.candidates import candidates, marked_tags
from crawler.extract.document.markers import markers_for
from crawler.extract.document.source import Source
from crawler.extract.document.tree import (
    MAX_JSON_DEPTH,
    MAX_LINKS,
    MAX_TAGS,
    PAST_LIMIT,
    Element,
    LimitError,
    parse,
    past_limit,
    serialised,
)
from crawler.extract.page import shells
from crawler.extract.page.directives import FETCH_LIMIT, mark_past_limit, start_of
from crawler.extract.page.links import scan
from crawler.extract.page.metadata import describe_page
from crawler.extract.page.selected import apply_selectors, selected_videos
from crawler.extract.sightings import sightings_in
from crawler.extract.syntaxes.jsonld_blocks import JsonLd
from pipelines.model.fault import Fault
from pipelines.model.page import PageFacts
from pipelines.model.sighting import MARK_WITHIN, MARKED_PAGE, Sighting
from pipelines.selectors import Selector
from pipelines.urls import query_of, without_query
from pipelines.urls.providers import Providers

_MANY_TAGS = 20_000
_SMALL_PAGE = 30_000
_LARGE_PAGE = 150_000
_MAX_FAULTS = 10
_CONTROL_CHARACTERS = re.compile(rb"[\0-\x08\x0b\x0c\x0e-\x1f]|\xef\xbf[\xbe\xbf]")


class Extraction(NamedTuple):
    facts: PageFacts
    sightings: list[Sighting]
    base: str
    # As written: the caller resolves them against `base`. The site's own iframes are among them.
    links: list[str]
    feeds: list[str]


def extract(
    body: bytes,
    url: str,
    content_type: str,
    providers: Providers,
    selectors: Sequence[Selector] = (),
) -> Extraction:
    """Read one page. A page that is past a limit gives what was read, and one fault."""
    encoding, text = html_to_unicode(content_type, body, url=url)
    html = body if encoding == "utf-8" else text.encode()
    limits: list[Fault] = []
    html, root = _within_limits(html, limits)
    facts, base, links, feeds = scan(html if root is None else serialised(root), url)
    facts.generated = MARKED_PAGE.search(html, 0, MARK_WITHIN) is not None
    if len(links) > MAX_LINKS:
        limits.append(past_limit("links", MAX_LINKS))
    links = links[:MAX_LINKS]
    if not encoding.startswith("utf"):
        links = [_with_query_in(encoding, link) for link in links]
    result = Extraction(facts, [], base, links, feeds[:MAX_LINKS])
    tags = marked_tags(markers_for(providers), html)
    if tags or selectors or _may_be_shell(text, links):
        try:
            source = Source(text, parse(html) if root is None else root, url, providers)
            _read(source, tags, selectors, result)
        except LimitError as error:
            limits.append(error.fault)
        except RecursionError:
            limits.append(past_limit("levels of structured data", MAX_JSON_DEPTH))
        except ValueError:
            # lxml parses a name with a control character in it, and then refuses to handle it.
            if (clean := _CONTROL_CHARACTERS.sub(b"", html)) == html:
                raise
            return extract(clean, url, "text/html; charset=utf-8", providers, selectors)
    _record(limits, facts)
    if result.sightings and len(body) > FETCH_LIMIT:
        start = extract(start_of(body), url, content_type, providers, selectors)
        mark_past_limit(result.sightings, start.sightings)
    return result


def _within_limits(html: bytes, limits: list[Fault]) -> tuple[bytes, Element | None]:
    """As much of the page as can be read, and its tree if it has very many tags.

    The scanner's time grows with the square of badly nested markup, so it is given that tree.
    """
    if len(html) < _LARGE_PAGE or (tags := html.count(b"<")) <= _MANY_TAGS:
        return html, None
    if tags > MAX_TAGS:
        limits.append(past_limit("tags", MAX_TAGS))
    else:
        try:
            return html, parse(html)
        except LimitError as error:
            limits.append(error.fault)
    return b"<".join(html.split(b"<", _MANY_TAGS)[:_MANY_TAGS]), None


def _with_query_in(encoding: str, link: str) -> str:
    """Encode a link's query in the page's own encoding, as browsers do and servers expect."""
    if (query := query_of(link).strip()).isascii():
        return link
    return f"{without_query(link)}?{quote(query, punctuation, encoding, 'xmlcharrefreplace')}"


def _may_be_shell(html: str, links: list[str]) -> bool:
    if len(links) < shells.FEW_LINKS:
        return True
    return len(html) < _SMALL_PAGE and shells.MOUNT_POINT.search(html) is not None


def _read(
    source: Source, tags: Set[str], selectors: Sequence[Selector], result: Extraction
) -> None:
    facts = result.facts
    if len(result.links) < shells.FEW_LINKS:
        facts.challenge = shells.is_challenge(source.html, source.root)
    facts.script_built = not facts.challenge and shells.is_script_built(source)
    json_ld = JsonLd(source)
    elements, ordinary = candidates(source.markers, source.root, tags or {"script"})
    try:
        for sighting in sightings_in(source, json_ld, elements):
            result.sightings.append(sighting)
        if selectors and all(one.ignored or not one.raw for one in result.sightings):
            result.sightings.extend(selected_videos(source, selectors))
    finally:
        if result.sightings:
            places = describe_page(source, list(json_ld.own_nodes), facts)
            facts.selectors = apply_selectors(source, selectors, places, result.sightings)
            facts.injected = json_ld.injected
        facts.faults += source.faults[:_MAX_FAULTS]
        result.links.extend(source.framed_pages)
    facts.awaits_links = not facts.script_built and shells.awaits_links(source, result.links)
    wanted = [one for one in result.sightings if not one.ignored]
    if not any(one.raw.keys() & {"contentUrl", "embedUrl"} for one in wanted):
        facts.unresolved_player = bool(wanted) or shells.awaits_player(source, elements + ordinary)


def _record(limits: list[Fault], facts: PageFacts) -> None:
    limits += [fault for fault in facts.faults if fault.rule == PAST_LIMIT]
    facts.faults = [fault for fault in facts.faults if fault.rule != PAST_LIMIT] + limits[:1]
    facts.truncated = bool(limits)
