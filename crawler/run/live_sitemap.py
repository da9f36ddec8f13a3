"""Read the sitemap that is live at the output URL, when the destination has no file."""

import io
import logging
from collections.abc import Iterator
from urllib.parse import quote

from crawler.fetch.site_sitemaps import request_for_sitemap, unmasked
from crawler.net.messages import FetchResult
from crawler.net.session import Session
from crawler.visitor import Visitor
from exporters.publish.baseline import Baseline, fields_read_from
from exporters.publish.merge.merge_target import MergeTarget, merged_entries
from exporters.publish.plan import Plan
from exporters.publish.published import host_of_loc
from exporters.publish.remote import open_folder
from exporters.read.any_sitemap import (
    Child,
    NotASitemap,
    SitemapError,
    is_written_by_vidmap,
    read_sitemap,
)
from pipelines.model.fault import Cause
from pipelines.model.tasks import MAX_REDIRECTS
from pipelines.model.video import Entry
from pipelines.urls import absolute, bare_host

logger = logging.getLogger(__name__)

MAX_FILES = 1000
_NO_SITE = (Cause.UNKNOWN_HOST, Cause.PRIVATE_ADDRESS, Cause.OTHER_HOST)


class _Unanswered(Exception):
    pass


async def read_live_sitemap(visitor: Visitor, session: Session, plan: Plan) -> Baseline:
    """Give the site's own entries in the sitemap, and in its parts if it is an index."""
    live, queue = (
        Baseline(fields=fields_read_from(plan.files[0])),
        list(filter(None, [_url_of(plan)])),
    )
    for url in queue:
        try:
            body = await _download(url, visitor, session)
        except _Unanswered as problem:
            return Baseline(unanswered=f"the live {url} cannot be read ({problem})")
        if body and url == queue[0]:
            live.is_foreign = not (plan.merge_into or is_written_by_vidmap(body))
        for record in _records(body, url, is_merged=bool(plan.merge_into)) if body else ():
            if isinstance(record, Entry):
                if record.videos and host_of_loc(record.loc) == bare_host(plan.site):
                    live.listings.add(record, session.providers)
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
    # Object stores answer 403 for a file that is not there, and a new site may have no host yet.
    is_absent = response.cause in _NO_SITE if response.fault else not response.transient
    if response.status != 200 and not is_absent:
        raise _Unanswered(response.problem)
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
