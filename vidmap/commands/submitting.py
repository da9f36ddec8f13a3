"""Tell the search engines what was published, once the site serves it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from crawler import reactor
from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import Target
from crawler.net.client import Client
from crawler.net.messages import Fetch, FetchRequest, FetchResult
from crawler.net.session import Session
from crawler.run.choice import file_to_submit
from crawler.run.job import open_saved
from crawler.spiders.download import SitemapOpener, connect
from exporters.engines import indexnow
from exporters.engines.deployment import deployed_pages
from exporters.engines.google_credentials import SearchConsoleError
from exporters.engines.search_console import SearchConsole, SitemapStatus, require_google_extra
from exporters.publish.remote import open_folder
from pipelines.errors import RefusedError, RunError
from pipelines.model.file_records import MERGED
from pipelines.store.engines import Submissions
from pipelines.urls import absolute, host_of, origin_of
from pipelines.urls.private import has_private_host

_MAX_KEY_FILE_BYTES = 1024


@dataclass
class IndexNowResult:
    """Counts of pages."""

    added: int
    changed: int
    removed: int
    sent: int = 0


@dataclass
class SearchConsoleResult:
    property: str
    # None if Google gave none.
    status: SitemapStatus | None = None


@dataclass
class SubmitResult:
    site: str
    sitemap_url: str
    pages: int
    indexnow: IndexNowResult | None = None
    search_console: SearchConsoleResult | None = None
    error: str | None = None


class NotSubmitted(RefusedError):
    """An engine refused. Its `report` says what was sent all the same."""

    def __init__(self, report: SubmitResult) -> None:
        super().__init__(report.error)
        self.report = report


def run(options: Options) -> SubmitResult:
    # Wrong usage is reported before any request.
    indexnow.key_file(options.indexnow_key)
    if options.search_console:
        require_google_extra()
    with open_saved(options, "vidmap submit") as state:
        record = file_to_submit(state, options.out)
        sitemap_url = str(record.url)
        _refuse_private_site(record.site, options)
        # Only the option has a remote folder's password.
        out = options.out if "://" in (options.out or "") else record.names[0]
        folder = open_folder(str(Path(record.names[0]).parent if record.format == MERGED else out))
        with _connected(sitemap_url, options) as (fetch, session):
            opener = SitemapOpener(fetch, session)
            pages = deployed_pages(sitemap_url, record.hashes, folder, opener.open)
        result = SubmitResult(record.site, sitemap_url, len(pages))
        errors = []
        if key := options.indexnow_key:
            try:
                _tell_indexnow(
                    result, pages, key, Submissions(state.main.db, record.output_url), options
                )
            except RunError as error:
                errors.append(str(error))
    if options.search_console:
        try:
            _tell_google(result, options.google_endpoint)
        except SearchConsoleError as error:
            errors.append(str(error))
    if errors:
        result.error = "\n".join(errors)
        raise NotSubmitted(result)
    return result


def _refuse_private_site(site: str, options: Options) -> None:
    endpoints = [options.indexnow_endpoint] if options.indexnow_key else []
    endpoints += [options.google_endpoint] if options.search_console else []
    if has_private_host(site) and not all(url and has_private_host(url) for url in endpoints):
        raise RefusedError(
            f"The sitemap lists pages on {host_of(site)}, which no search engine can reach. "
            "Nothing was sent.\nCrawl again with --public-url."
        )


@contextmanager
def _connected(url: str, options: Options) -> Iterator[tuple[Fetch, Session]]:
    """Connect to a host with no credentials, as a search engine would."""
    anonymous = Options(
        timeout=options.timeout,
        user_agent=options.user_agent,
        no_external=options.no_external,
        allow_private=options.allow_private,
    )
    session = Session(anonymous, Target(url), Scope(url))
    with connect(session) as fetch:
        session.private |= reactor.submit(session.resolver.is_private_host(url)).result()
        yield fetch, session


def _tell_indexnow(
    result: SubmitResult, pages: dict[str, str], key: str, sent: Submissions, options: Options
) -> None:
    root = f"{origin_of(result.site)}/"
    # A merged sitemap may list other hosts, and so may the record of a site that has moved.
    listed, before = (
        {url: digest for url, digest in each.items() if url.startswith(root)}
        for each in (pages, sent.digests())
    )
    changes = indexnow.page_changes(before, listed)
    counts = IndexNowResult(len(changes.added), len(changes.changed), len(changes.removed))
    result.indexnow = counts
    key_url = _live_key_file(key, root, result.sitemap_url, [*listed, *before], options)
    endpoint = options.indexnow_endpoint or indexnow.SHARED_ENDPOINT
    with _connected(endpoint, options) as (fetch, _):
        for urls in changes.batches():
            headers = {"Content-Type": "application/json; charset=utf-8", "Accept": "*/*"}
            body = indexnow.message(urls, key, key_url)
            # It is never retried, since a request that timed out may still have arrived.
            request = FetchRequest(endpoint, headers, method="POST", body=body)
            response = reactor.submit(fetch(request)).result()
            if response.status not in indexnow.ACCEPTED:
                raise _indexnow_refusal(response)
            sent.save((url, listed.get(url)) for url in urls)
            counts.sent += len(urls)


def _live_key_file(
    key: str, root: str, sitemap_url: str, pages: list[str], options: Options
) -> str:
    """Find the key file at the site's root or, if that covers every page, beside the sitemap."""
    beside = absolute(".", sitemap_url) or root
    folders = [root, beside] if all(url.startswith(beside) for url in pages) else [root]
    with _connected(root, options) as (fetch, session):
        for folder in dict.fromkeys(folders):
            url = folder + indexnow.key_file_name(key)
            request = FetchRequest(url, limit=_MAX_KEY_FILE_BYTES, head_only=True)
            response = reactor.submit(Client(fetch, session).follow(request)).result()
            content = response.body.decode("utf-8-sig", "replace").strip()
            if response.status == 200 and content == key:
                return url
    problem = "has other content" if response.status == 200 else f"met {response.problem}"
    if beside in folders:
        step = "Give --indexnow-key to `vidmap crawl` too, which writes the file, and deploy it."
    else:
        step = "Copy it from the output folder to the site's root, where it covers every page."
    raise RunError(
        f"The IndexNow key file {folder}KEY.txt is not live: it {problem}. No URL was sent.\n{step}"
    )


def _indexnow_refusal(response: FetchResult) -> RunError:
    return RunError(
        f"IndexNow at {host_of(response.url)} did not accept the URLs: "
        f"{indexnow.refusal(response)}\nThe next submit sends those that are left."
    )


def _tell_google(result: SubmitResult, endpoint: str | None) -> None:
    console = SearchConsole(endpoint, read_only=False)
    property_url = console.property_of(result.sitemap_url)
    if not property_url:
        raise console.no_property(result.sitemap_url)
    console.submit_sitemap(property_url, result.sitemap_url)
    result.search_console = SearchConsoleResult(property_url)
    # The sitemap is submitted, whether or not Google has a status for it yet.
    with suppress(SearchConsoleError):
        result.search_console.status = console.sitemap_status(property_url, result.sitemap_url)
