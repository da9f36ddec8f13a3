"""The site's own sitemaps and feeds, as a source of pages."""

import gzip
import io
from collections.abc import Iterator
from pathlib import Path

from crawler.config.scope import Scope
from crawler.net.client import Client
from crawler.net.messages import MAX_SITEMAP_BYTES, FetchRequest, FetchResult
from crawler.net.session import Session
from exporters.read.sitemaps import Child, is_written_by_vidmap, read_sitemap
from exporters.xmlio.reading import SitemapError, chunks_of, open_unzipped
from pipelines.checks.responses import is_challenge
from pipelines.errors import UsageError
from pipelines.model.checks import Reply
from pipelines.model.fault import Fault
from pipelines.model.items import SitemapItem
from pipelines.model.tasks import SitemapFile, Task
from pipelines.urls import absolute
from pipelines.values.dates import w3c_date

USUAL_SITEMAP = "sitemap.xml"
USUAL_VIDEO_SITEMAPS = (
    "video-sitemap.xml",
    "video-sitemap.xml.gz",
    "video-feed.xml",
    "sitemap_index.xml",
    "sitemap-video.xml",
    "sitemap_video.xml",
)
# A large file is given as long as this many pages.
_TIMEOUT_FACTOR = 4
_GZIP_TRAILER_BYTES = 8


def request_for_sitemap(url: str, session: Session) -> FetchRequest:
    timeout = session.options.timeout * _TIMEOUT_FACTOR
    return FetchRequest(url, limit=MAX_SITEMAP_BYTES, keep_gzip=True, timeout=timeout)


def unmasked(answer: FetchResult) -> FetchResult:
    """A bot challenge is a refusal, whatever status it comes with."""
    if not is_challenge(answer.reply):
        return answer
    return FetchResult(
        Reply(answer.reply.url, 403, {}, b""), Fault("bot-challenge", "a bot challenge")
    )


def locate_sitemap(given: str, scope: Scope) -> str:
    """The public URL, or the path, of a sitemap that the user named."""
    if "://" not in given and Path(given).is_file():
        return given
    url = absolute(given, scope.site)
    if not url or not ("://" in given or given.startswith("/")):
        raise UsageError(f"The sitemap {given} is neither a file nor a URL.")
    return scope.own(url) or url


async def visit_sitemap(task: Task, client: Client, session: Session, keep: bool) -> SitemapItem:
    scope = session.scope
    if "://" in task.url:
        answer = await client.follow(request_for_sitemap(scope.request_url(task.url), session))
    else:
        answer = FetchResult(Reply(scope.site, 200, {}, Path(task.url).read_bytes()))
    answer = unmasked(answer)
    reply = answer.reply
    result = SitemapItem(task, SitemapFile(task.url, reply.status, task.named))
    if reply.status != 200:
        result.file.fault = Fault("sitemap-unreadable", answer.problem)
    else:
        result.pages = _pages(reply, result, scope)
        result.file.body = _publicised(reply.body, scope) if keep else b""
        result.is_echo = not keep and is_written_by_vidmap(reply.body)
    return result


def _pages(reply: Reply, result: SitemapItem, scope: Scope) -> Iterator[tuple[str, str | None]]:
    try:
        for record in read_sitemap(io.BytesIO(reply.body), with_videos=False):
            if isinstance(record, Child):
                if url := absolute(record.loc, reply.url):
                    result.children.append(scope.own(url) or url)
            elif url := scope.page(record.loc, reply.url):
                yield url, record.lastmod and w3c_date(record.lastmod)
    except SitemapError as error:
        # Many sites answer any address with their home page.
        if result.task.named or b"<html" not in reply.body[:2000].lower():
            result.file.fault = Fault("sitemap-unreadable", scope.publicise(str(error), str))
        else:
            result.file.status, result.file.body = 404, b""


def _publicised(body: bytes, scope: Scope) -> bytes:
    if scope.base == scope.site:
        return body
    content, whole = bytearray(), True
    try:
        for chunk in chunks_of(open_unzipped(io.BytesIO(body))):
            content += chunk
    except SitemapError:
        whole = False
    public = scope.publicise(content.decode("latin-1"), str).encode("latin-1")
    # A file that broke off must do so again for the audit, and gzip without its trailer does.
    return public if whole else gzip.compress(public, 1)[:-_GZIP_TRAILER_BYTES]
