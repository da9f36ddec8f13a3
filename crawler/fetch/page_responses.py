"""Build the request for a page, and read its response."""

import logging
import re

from isal.isal_zlib import crc32

from crawler.config.scope import has_session_id
from crawler.extract import extract
from crawler.extract.page.directives import apply_directives
from crawler.fetch.url_shapes import likeness
from crawler.net.messages import FetchRequest, FetchResult, is_html_type
from crawler.net.session import Session
from pipelines.checks.responses import has_challenge_header
from pipelines.model.crawl_items import PageItem
from pipelines.model.fault import Cause, Fault
from pipelines.model.page import Outcome, Page, PageFacts
from pipelines.model.sighting import Sighting
from pipelines.model.tasks import GONE, PERMANENT, Task, Validators
from pipelines.urls import absolute

logger = logging.getLogger(__name__)

_IMMEDIATE_REFRESH = re.compile(r"0\s*[;,]\s*url\s*=\s*['\"]?([^'\"\n]+)", re.IGNORECASE)
_CANONICAL_LINK = re.compile(r"<([^>]+)>[^<]*?;\s*rel\s*=\s*\"?canonical\b", re.IGNORECASE)
_LARGEST_SHELL = 30_000
_SAYS_NOT_FOUND = re.compile(rb">[^<>]{0,60}(?:\b404\b|not found)[^<>]{0,60}<", re.IGNORECASE)
_TRANSLATION_LINK = re.compile(r"<([^>]+)>[^<]*?;\s*hreflang\s*=", re.IGNORECASE)
# A mirror saves a feed as index.html, and so it is served as a page.
_FEED = re.compile(rb"[^<]{0,20}(?:<[?!][^>]{0,500}>\s*){0,5}<(?:rss|feed|urlset|rdf:RDF)[\s>]")
# Servers and gateways report errors in these types, at times with status 200.
_ERROR_TYPE = re.compile("text/plain|json", re.IGNORECASE)
_CODING_SUFFIX = re.compile(r'-(?:gzip|br)"$')


def request_for(task: Task, session: Session) -> FetchRequest:
    headers = {}
    if known := task.validators:
        if known.etag:
            headers["If-None-Match"] = _spellings_of(known.etag)
        if known.last_modified:
            headers["If-Modified-Since"] = known.last_modified
    return FetchRequest(session.scope.request_url(task.url), headers, html_only=True)


def _spellings_of(etag: str) -> str:
    """Apache adds the compression to an ETag that it sends, but matches only the bare one."""
    bare = _CODING_SUFFIX.sub('"', etag)
    return etag if bare == etag else f"{bare}, {etag}"


def second_request(task: Task, response: FetchResult, session: Session) -> FetchRequest | None:
    """Give a further request, if the first response does not settle what the page is."""
    if (
        response.status == 304
        and task.validators
        and _directives(response) != task.validators.directives
    ):
        return FetchRequest(response.url, html_only=True)
    location = response.location
    if location and location != response.url and session.scope.page(location) == task.url:
        return FetchRequest(location, html_only=True)
    return None


def read_page(task: Task, response: FetchResult, session: Session) -> PageItem:
    if response.location:
        return redirected(task, response.status, response.location, session)
    if response.status == 304 and task.validators:
        return PageItem(task, None, task.validators)
    if response.status in GONE:
        facts = PageFacts(faults=[Fault("app-route-not-found")] * _is_app_shell(response, session))
        return PageItem(task, Page(task.url, Outcome.GONE, response.status, facts=facts))
    if has_challenge_header(response.headers):
        return _unknown(task, Fault("bot-challenge"))
    if response.fault or response.status != 200:
        return _unknown(task, response.fault or Fault("page-unreachable", response.problem))
    content_type = response.headers.get("content-type", "")
    if not is_html_type(content_type) or _FEED.match(response.body):
        if task.has_videos and _ERROR_TYPE.search(content_type):
            return _unknown(task, Fault("page-unreachable", "text or data in place of the page"))
        return PageItem(task, Page(task.url, Outcome.NOT_A_PAGE, response.status))
    if not response.body.strip():
        # A server may fail to send a page, but a build folder's file is just what it is.
        if session.is_on_disk(response.url):
            return PageItem(task, Page(task.url, Outcome.NOT_A_PAGE, response.status))
        return _unknown(task, Fault("page-unreachable", "an empty response"))
    validators = _validators(response)
    if (known := task.validators) and validators.same_content(known):
        return PageItem(task, None, validators)
    try:
        return _read_html(task, response, validators, session)
    except Exception as error:
        logger.debug("Could not read %s", task.url, exc_info=True)
        return _unknown(task, Fault("unreadable-page", type(error).__name__))


def _is_app_shell(response: FetchResult, session: Session) -> bool:
    """Whether a 404 comes with the shell of an app, whose scripts may show a page all the same."""
    body, content_type = response.body, response.headers.get("content-type", "")
    if response.status != 404 or len(body) > _LARGEST_SHELL or b"<script" not in body:
        return False
    if _SAYS_NOT_FOUND.search(body):
        return False
    return extract(body, response.url, content_type, session.providers).facts.script_built


def _read_html(
    task: Task, response: FetchResult, validators: Validators, session: Session
) -> PageItem:
    scope = session.scope
    url = scope.with_public_scheme(response.url)
    content_type, selectors = (
        response.headers.get("content-type", ""),
        session.selectors.for_page(task.url),
    )
    found = extract(response.body, url, content_type, session.providers, selectors)
    facts = found.facts
    if facts.challenge:
        return _unknown(task, Fault("bot-challenge"))
    if facts.truncated and task.has_videos and not found.sightings:
        return _unknown(task, facts.faults[-1])
    _apply_headers(facts, response)
    named = _TRANSLATION_LINK.findall(response.headers.get("link", ""))
    translations = list(filter(None, (absolute(each, response.url) for each in named)))
    facts.translations += translations
    found.links.extend(translations)
    if facts.refresh and scope.page(facts.refresh) != task.url:
        return redirected(task, 301, facts.refresh, session)
    if session.options.staging:
        facts.noindex = facts.nofollow = False
    framed = [one.framed for one in found.sightings if one.framed]
    hrefs = framed if facts.nofollow else found.links
    is_typed = task.url == session.start_page and "?" in task.url
    if is_typed:
        # Neither a fragment nor an echoed canonical shows that the site knows a typed query.
        hrefs = [href for href in hrefs if href.strip()[:1] not in ("", "#")]
    links = scope.links(hrefs, found.base)
    declared = facts.canonical
    if declared and (canonical := scope.page(declared)):
        facts.canonical = canonical
        if canonical not in links and not (is_typed and canonical == task.url):
            links.append(canonical)
    facts.translations = [scope.page(url) or url for url in facts.translations]
    if task.url == session.start_page:
        facts.feeds = list(filter(None, (scope.page(feed, found.base) for feed in found.feeds)))
        if any(has_session_id(href) for href in found.links if scope.page(href, found.base)):
            facts.faults.append(Fault("crawl-trap", "those with a session id", "ids are dropped"))
    return PageItem(
        task,
        Page(task.url, Outcome.OK, response.status, facts=scope.publicise(facts, PageFacts)),
        validators,
        scope.publicise(found.sightings, list[Sighting]),
        links,
        declared,
        likeness(task, response.body),
    )


def redirected(task: Task, status: int, location: str, session: Session) -> PageItem:
    own = session.scope.page(location)
    page = Page(task.url, Outcome.MOVED, status, own or session.scope.publicise(location, str))
    if own == task.url or (status not in PERMANENT and (task.has_videos or task.named)):
        # It may be a login, a maintenance page or a stopgap, and so proves nothing.
        page.outcome, page.last_error = None, Fault("page-unreachable", f"HTTP {status}")
    return PageItem(task, page, links=[own] if own else [])


def _unknown(task: Task, why: Fault) -> PageItem:
    if why.cause is Cause.PRIVATE_ADDRESS:
        why = Fault(why.rule, task.url, cause=why.cause)
    return PageItem(task, Page(task.url, last_error=why))


def _apply_headers(facts: PageFacts, response: FetchResult) -> None:
    for line in response.headers.get("x-robots-tag", "").splitlines():
        apply_directives(line, facts)
    if not facts.canonical and (link := _CANONICAL_LINK.search(response.headers.get("link", ""))):
        facts.canonical = absolute(link[1], response.url)
    if refresh := _IMMEDIATE_REFRESH.match(response.headers.get("refresh", "")):
        facts.refresh = absolute(refresh[1], response.url)


def _directives(response: FetchResult) -> str:
    link = _CANONICAL_LINK.search(response.headers.get("link", ""))
    return response.headers.get("x-robots-tag", "") + (link[1] if link else "")


def _validators(response: FetchResult) -> Validators:
    return Validators(
        f"{len(response.body):x}-{crc32(response.body):x}",
        response.headers.get("etag", "") or None,
        response.headers.get("last-modified", "") or None,
        _directives(response),
    )
