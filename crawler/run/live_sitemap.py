"""Read the sitemap that is live at the output URL, when nothing else says what is published."""

import io
import logging
from collections.abc import Iterator
from urllib.parse import quote

from crawler.fetch.sitemaps import request_for_sitemap, unmasked
from crawler.net.messages import FetchResult
from crawler.net.session import Session
from crawler.visitor import Visitor
from exporters.publish.entry_table import EntryTable
from exporters.publish.merge.own_entries import merged_entries
from exporters.publish.merge.target import MergeTarget
from exporters.publish.plan import Plan
from exporters.publish.published import host_of_loc
from exporters.publish.remote import open_folder
from exporters.read.sitemaps import Child, NotASitemap, SitemapError, read_sitemap
from pipelines.model.tasks import GONE, MAX_REDIRECTS
from pipelines.model.video import Entry
from pipelines.urls import absolute, bare_host

logger = logging.getLogger(__name__)

MAX_FILES = 1000


async def read_live_sitemap(visitor: Visitor, session: Session, plan: Plan) -> EntryTable:
    """Give the site's own entries in the sitemap, and in its parts if it is an index."""
    live, queue = EntryTable(), list(filter(None, [_url_of(plan)]))
    for url in queue:
        if not (body := await _download(url, visitor, session)):
            continue
        for record in _records(body, url, is_merged=bool(plan.merge_into)):
            if isinstance(record, Entry):
                if record.videos and host_of_loc(record.loc) == bare_host(plan.site):
                    live.add(record)
            elif len(queue) < MAX_FILES and (child := absolute(record.loc, url)):
                queue += [] if child in queue else [child]
    return live


def _url_of(plan: Plan) -> str | None:
    if plan.merge_into:
        target = MergeTarget(plan.merge_into, plan, open_folder(plan.out))
        return target.presumed_url + quote(target.name)
    names = (each.entry_name(plan.gzip) for each in plan.own_formats if each.urls_in)
    return next((plan.output_url + name for name in names), None)


async def _download(url: str, visitor: Visitor, session: Session) -> bytes:
    """Ask the public site itself, and not the staging site or folder that stands for it."""
    for _ in range(MAX_REDIRECTS):
        is_on_disk = session.is_on_disk(url)
        if not session.may_request(url) or (is_on_disk and session.options.no_external):
            return b""
        is_crawled = url.startswith(session.scope.base) and not is_on_disk
        if is_crawled and await visitor.checker.closed_to_us(url):
            return b""
        request = request_for_sitemap(url, session)
        request.from_web = True
        response = unmasked(await visitor.client.request(request))
        if not response.location:
            return _body_of(response)
        url = response.location
    return b""


def _body_of(response: FetchResult) -> bytes:
    # Object stores answer 403 for a file that is not there.
    if response.status not in (200, 403, *GONE):
        logger.warning(
            "Cannot read %s (%s), so the guard has nothing to compare with.",
            response.url,
            response.problem,
        )
    return response.body if response.status == 200 else b""


def _records(body: bytes, url: str, is_merged: bool) -> Iterator[Entry | Child]:
    try:
        for record in read_sitemap(io.BytesIO(body)):
            if is_merged and isinstance(record, Entry):
                yield from merged_entries(io.BytesIO(body))
                return
            yield record
    except NotASitemap:
        # Many sites answer any URL with their home page.
        pass
    except SitemapError as error:
        logger.warning("%s could not be read in full: %s", url, error)
