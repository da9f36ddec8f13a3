"""The site's own sitemaps and feeds, as a source of pages."""

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from crawler.config.load import is_local
from crawler.config.scope import Scope
from crawler.net.client import Client
from crawler.net.messages import MAX_SITEMAP_BYTES, FetchRequest, FetchResult
from crawler.net.session import Session
from exporters.read.any_sitemap import Child, is_written_by_vidmap, read_sitemap
from exporters.xmlio.xml_reading import BadGzip, NotASitemap, SitemapError, chunks_of, open_unzipped
from pipelines.checks.responses import is_challenge, is_html
from pipelines.errors import UsageError
from pipelines.model.crawl_items import SitemapItem
from pipelines.model.fault import Cause, Fault
from pipelines.model.tasks import SitemapFile, Task
from pipelines.urls import absolute, host_of
from pipelines.user_files import content_of
from pipelines.values.dates import lastmod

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


def request_for_sitemap(url: str, session: Session) -> FetchRequest:
    timeout = session.options.timeout * _TIMEOUT_FACTOR
    return FetchRequest(url, limit=MAX_SITEMAP_BYTES, keep_gzip=True, timeout=timeout)


def unmasked(response: FetchResult) -> FetchResult:
    """Turn a bot challenge into a refusal, whatever status it came with."""
    if not is_challenge(response):
        return response
    return FetchResult(response.url, 403, fault=Fault("bot-challenge", "a bot challenge"))


def locate_sitemap(given: str, scope: Scope) -> str:
    """Give the public URL, or the path, of a sitemap that the user named."""
    if is_local(given):
        return given
    url = absolute(given, scope.site)
    if not url or not ("://" in given or given.startswith("/")):
        raise UsageError(f"The sitemap {given} is neither a file nor a URL.")
    return scope.own(url) or url


def refuse_other_kind(path: Path) -> None:
    """Raise `UsageError` if a file that `--sitemap` names is no sitemap, feed or list."""
    try:
        next(read_sitemap(io.BytesIO(content_of(path)), name=str(path), with_videos=False), None)
    except NotASitemap as error:
        raise UsageError(f"Cannot use --sitemap {path}: {error}.") from error
    except SitemapError:
        pass  # What can be read of a damaged file still counts, and the rest is a finding.
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error


async def visit_sitemap(task: Task, client: Client, session: Session, keep: bool) -> SitemapItem:
    scope = session.scope
    if "://" in task.url:
        response = await client.follow(request_for_sitemap(scope.request_url(task.url), session))
    else:
        response = FetchResult(scope.site, 200, {}, content_of(Path(task.url)))
    response = unmasked(response)
    result = SitemapItem(task, SitemapFile(task.url, response.status, task.named))
    if response.status != 200:
        result.file.fault = Fault("sitemap-unreadable", response.problem)
    else:
        result.pages = _pages(response, result, session)
        result.file.body = _publicised(response.body, scope) if keep else b""
        result.is_echo = not keep and is_written_by_vidmap(response.body)
    return result


def _pages(
    response: FetchResult, result: SitemapItem, session: Session
) -> Iterator[tuple[str, str | None]]:
    scope = session.scope
    is_limited = bool(session.options.max_pages or session.options.max_time)
    foreign, has_own = None, False
    try:
        for record in read_sitemap(
            io.BytesIO(response.body), name=result.task.url, with_videos=is_limited
        ):
            if isinstance(record, Child):
                if url := absolute(record.loc, response.url):
                    result.children.append(scope.own(url) or url)
            elif url := scope.page(record.loc, response.url):
                if record.videos:
                    result.video_pages.append(url)
                has_own = True
                yield url, record.lastmod and lastmod(record.lastmod)
                others = (scope.page(each, response.url) for each in record.translations)
                yield from ((other, None) for other in others if other and other != url)
            else:
                foreign = foreign or host_of(absolute(record.loc, response.url) or "")
        if not (has_own or result.children) and result.task.url in _named_by_user(session):
            detail = f"it lists pages of {foreign}" if foreign else ""
            result.doubt = Fault("list-unmatched", result.task.url, detail)
    except SitemapError as error:
        # Many sites serve any URL as their home page.
        if result.task.named or not is_html(response):
            cause = Cause.BAD_COMPRESSION if isinstance(error, BadGzip) else None
            problem = scope.publicise(str(error), str)
            result.file.fault = Fault("sitemap-unreadable", problem, cause=cause)
        else:
            result.file.status, result.file.body = 404, b""


def _named_by_user(session: Session) -> set[str]:
    return {locate_sitemap(given, session.scope) for given in session.options.sitemap}


def _publicised(body: bytes, scope: Scope) -> bytes:
    """Put the public site's URLs in place of the staging site's, as far as the file can be read."""
    if scope.base == scope.site:
        return body
    content = bytearray()
    with suppress(SitemapError):
        for chunk in chunks_of(open_unzipped(io.BytesIO(body))):
            content += chunk
    # Latin-1 gives every byte back unchanged.
    return scope.publicise(content.decode("latin-1"), str).encode("latin-1")
