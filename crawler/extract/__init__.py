"""A page's bytes in; its facts, links and mentions of videos out. No network, clock or state."""

from codecs import BOM_UTF8
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote

from w3lib.encoding import html_to_unicode

from crawler.extract.candidates import candidates
from crawler.extract.limits import (
    MAX_JSON_DEPTH,
    MAX_LINKS,
    MAX_TAGS,
    PAST_LIMIT,
    LimitError,
    past_limit,
)
from crawler.extract.markers import markers_for
from crawler.extract.page import shells
from crawler.extract.page.fetch_limit import FETCH_LIMIT, mark_past_limit
from crawler.extract.page.links import scan, scan_tree
from crawler.extract.page.metadata import describe_page
from crawler.extract.page.outline import outline_of
from crawler.extract.sightings import sightings_in
from crawler.extract.source import Source
from crawler.extract.syntaxes.jsonld import JsonLd
from crawler.extract.tree import parse
from pipelines.model.fault import Fault
from pipelines.model.page import PageFacts
from pipelines.model.sighting import Sighting
from pipelines.urls.providers import Providers

# Raise it when a change would find something else in a page that has not changed.
VERSION = 2

# The scanner's time grows with the square of the nesting, so a large page is parsed first.
_MANY_TAGS = 20_000
_SMALL_PAGE = 30_000
_MAX_FAULTS = 10


class Extraction(NamedTuple):
    facts: PageFacts
    sightings: list[Sighting]
    base: str
    # As written: the caller resolves them against `base`.
    links: list[str]
    feeds: list[str]


def extract(body: bytes, url: str, content_type: str, providers: Providers) -> Extraction:
    """Read one page. A page that is past a limit gives what was read, and one fault."""
    encoding, text = html_to_unicode(content_type, body, url=url)
    # The parsers take clean UTF-8, which most bodies are already.
    is_clean = encoding == "utf-8" and "\ufffd" not in text and not body.startswith(BOM_UTF8)
    html = body if is_clean else text.encode(errors="replace")
    limits: list[Fault] = []
    if (tags := body.count(b"<")) > MAX_TAGS:
        limits.append(past_limit("tags", MAX_TAGS))
        html = _start_of(html)
    lines = markers_for(providers).lines(html)
    try:
        is_parsed = lines or tags > _MANY_TAGS
        source = Source(text, parse(html), url, providers) if is_parsed else None
    except LimitError as error:
        limits.append(error.fault)
        html = _start_of(html)
        source = None
    facts, base, links, feeds = scan_tree(source, html) if source else scan(html, url)
    if len(links) > MAX_LINKS:
        limits.append(past_limit("links", MAX_LINKS))
    if not encoding.startswith("utf"):
        links = [_with_query_in(encoding, link) for link in links[:MAX_LINKS]]
    result = Extraction(facts, [], base, links[:MAX_LINKS], feeds[:MAX_LINKS])
    if lines or _may_be_shell(text, links):
        try:
            _read(source or Source(text, parse(html), url, providers), lines, result)
        except LimitError as error:
            limits.append(error.fault)
        except RecursionError:
            limits.append(past_limit("levels of structured data", MAX_JSON_DEPTH))
    _record(limits, facts)
    if result.sightings and len(body) > FETCH_LIMIT:
        start = extract(body[:FETCH_LIMIT], url, content_type, providers)
        mark_past_limit(result.sightings, start.sightings)
    return result


def _with_query_in(encoding: str, link: str) -> str:
    """Browsers send a query in the page's own encoding, and servers expect that."""
    path, mark, query = link.partition("?")
    if query.isascii():
        return link
    return path + mark + quote(query.strip(), punctuation, encoding, "xmlcharrefreplace")


def _may_be_shell(html: str, links: list[str]) -> bool:
    if len(links) < shells.FEW_LINKS:
        return True
    return len(html) < _SMALL_PAGE and shells.MOUNT_POINT.search(html) is not None


def _start_of(html: bytes) -> bytes:
    return b"<".join(html.split(b"<", _MANY_TAGS)[:_MANY_TAGS])


def _read(source: Source, lines: list[int], result: Extraction) -> None:
    facts = result.facts
    if len(result.links) < shells.FEW_LINKS:
        facts.challenge = shells.is_challenge(source.html, source.root)
    facts.script_built = not facts.challenge and shells.is_script_built(source)
    json_ld = JsonLd(source)
    elements = candidates(source.markers, source.root, lines)
    try:
        for sighting in sightings_in(source, json_ld, elements):
            result.sightings.append(sighting)
    finally:
        if result.sightings:
            describe_page(source, list(json_ld.own_nodes), facts)
            facts.outline = outline_of(source, json_ld.own_nodes)
        facts.faults += source.faults[:_MAX_FAULTS]
    wanted = [one for one in result.sightings if not one.ignored]
    if not any(one.raw.keys() & {"contentUrl", "embedUrl"} for one in wanted):
        facts.unresolved_player = bool(wanted) or shells.awaits_player(source, elements)


def _record(limits: list[Fault], facts: PageFacts) -> None:
    limits += [fault for fault in facts.faults if fault.rule == PAST_LIMIT]
    facts.faults = [fault for fault in facts.faults if fault.rule != PAST_LIMIT] + limits[:1]
    facts.truncated = bool(limits)
