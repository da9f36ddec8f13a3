"""What to ask for a page, and what its answer means."""

import logging
import re

from isal.isal_zlib import crc32

from crawler.config.scope import has_session_id
from crawler.extract import extract
from crawler.extract.page.directives import apply_directives
from crawler.fetch.url_shapes import likeness
from crawler.net.messages import FetchRequest, FetchResult, is_html
from crawler.net.session import Session
from pipelines.checks.challenges import has_challenge_header
from pipelines.model.checks import Reply
from pipelines.model.fault import Fault
from pipelines.model.items import PageItem
from pipelines.model.page import Outcome, Page, PageFacts
from pipelines.model.sighting import Sighting
from pipelines.model.tasks import GONE, PERMANENT, Task, Validators
from pipelines.urls import absolute

logger = logging.getLogger(__name__)

_IMMEDIATE_REFRESH = re.compile(r"0\s*[;,]\s*url\s*=\s*['\"]?([^'\"\n]+)", re.IGNORECASE)
_CANONICAL_LINK = re.compile(r"<([^>]+)>[^<]*?;\s*rel\s*=\s*\"?canonical\b", re.IGNORECASE)


def request_for(task: Task, session: Session) -> FetchRequest:
    headers = {}
    if known := task.validators:
        if known.etag:
            headers["If-None-Match"] = known.etag
        if known.last_modified:
            headers["If-Modified-Since"] = known.last_modified
    return FetchRequest(session.scope.request_url(task.url), headers, html_only=True)


def second_request(task: Task, answer: FetchResult, session: Session) -> FetchRequest | None:
    """A further request without which the answer does not settle the page."""
    reply = answer.reply
    if reply.status == 304 and task.validators and _directives(reply) != task.validators.directives:
        return FetchRequest(reply.url, html_only=True)
    location = answer.location
    if location and location != reply.url and session.scope.page(location) == task.url:
        return FetchRequest(location, html_only=True)
    return None


def read_page(task: Task, answer: FetchResult, session: Session) -> PageItem:
    reply = answer.reply
    if answer.location:
        return redirected(task, reply.status, answer.location, session)
    if reply.status == 304 and task.validators:
        return PageItem(task, None, task.validators)
    if reply.status in GONE:
        return PageItem(task, Page(task.url, Outcome.GONE, reply.status))
    if has_challenge_header(reply.headers):
        return _unknown(task, Fault("bot-challenge"))
    if answer.fault or reply.status != 200:
        return _unknown(task, answer.fault or Fault("page-unreachable", answer.problem))
    if not is_html(reply.headers.get("content-type", "")):
        return PageItem(task, Page(task.url, Outcome.NOT_A_PAGE, reply.status))
    if not reply.body.strip():
        return _unknown(task, Fault("page-unreachable", "an empty answer"))
    validators = _validators(reply)
    if (known := task.validators) and validators.same_content(known):
        return PageItem(task, None, validators)
    try:
        return _read_html(task, reply, validators, session)
    except Exception as error:
        logger.debug("Could not read %s", task.url, exc_info=True)
        return _unknown(task, Fault("unreadable-page", type(error).__name__))


def _read_html(task: Task, reply: Reply, validators: Validators, session: Session) -> PageItem:
    scope = session.scope
    found = extract(reply.body, reply.url, reply.headers.get("content-type", ""), session.providers)
    facts = found.facts
    if facts.challenge:
        return _unknown(task, Fault("bot-challenge"))
    if facts.truncated and task.has_videos and not found.sightings:
        return _unknown(task, facts.faults[-1])
    _apply_headers(facts, reply)
    if facts.refresh and scope.page(facts.refresh) != task.url:
        return redirected(task, 301, facts.refresh, session)
    if session.options.staging:
        facts.noindex = facts.nofollow = False
    # A folder's pages are all known without following links.
    follow = not (facts.nofollow or session.folder)
    links = scope.links(found.links, found.base) if follow else []
    declared = facts.canonical
    if declared and (canonical := scope.page(declared)):
        facts.canonical = canonical
        if canonical not in links:
            links.append(canonical)
    facts.translations = [scope.page(url) or url for url in facts.translations]
    if task.url == session.start_page:
        facts.feeds = list(filter(None, (scope.page(feed, found.base) for feed in found.feeds)))
        if any(has_session_id(href) for href in found.links if scope.page(href, found.base)):
            facts.faults.append(Fault("crawl-trap", "those with a session id", "ids are dropped"))
    return PageItem(
        task,
        Page(task.url, Outcome.OK, reply.status, facts=scope.publicise(facts, PageFacts)),
        validators,
        scope.publicise(found.sightings, list[Sighting]),
        links,
        declared,
        likeness(task, reply.body),
    )


def redirected(task: Task, status: int, location: str, session: Session) -> PageItem:
    own = session.scope.page(location)
    page = Page(task.url, Outcome.MOVED, status, own or session.scope.publicise(location, str))
    if own == task.url or (status not in PERMANENT and (task.has_videos or task.named)):
        # It may be a login, a maintenance page or a stopgap, and so proves nothing.
        page.outcome, page.last_error = None, Fault("page-unreachable", f"HTTP {status}")
    return PageItem(task, page, links=[own] if own else [])


def _unknown(task: Task, why: Fault) -> PageItem:
    if why.rule == "private-address":
        why = Fault(why.rule, task.url)
    return PageItem(task, Page(task.url, last_error=why))


def _apply_headers(facts: PageFacts, reply: Reply) -> None:
    for line in reply.headers.get("x-robots-tag", "").splitlines():
        apply_directives(line, facts)
    if not facts.canonical and (link := _CANONICAL_LINK.search(reply.headers.get("link", ""))):
        facts.canonical = absolute(link[1], reply.url)
    if refresh := _IMMEDIATE_REFRESH.match(reply.headers.get("refresh", "")):
        facts.refresh = absolute(refresh[1], reply.url)


def _directives(reply: Reply) -> str:
    link = _CANONICAL_LINK.search(reply.headers.get("link", ""))
    return reply.headers.get("x-robots-tag", "") + (link[1] if link else "")


def _validators(reply: Reply) -> Validators:
    return Validators(
        f"{len(reply.body):x}-{crc32(reply.body):x}",
        reply.headers.get("etag", "").partition("\n")[0] or None,
        reply.headers.get("last-modified", "").partition("\n")[0] or None,
        _directives(reply),
    )
