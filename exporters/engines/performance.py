"""Fetch what Search Console knows of a site's video pages, for the audit."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import date, timedelta
from posixpath import dirname
from threading import Event

from exporters.engines.google_credentials import SearchConsoleError
from exporters.engines.search_console import SearchConsole
from pipelines.model.answers import UrlInspection, VideoTraffic
from pipelines.store import Store
from pipelines.store.engines import UrlInspections
from pipelines.urls import absolute, path_of, plain_escapes
from pipelines.values.durations import DAY

TRAFFIC_DAYS = 90
# Google allows a property 2,000 inspections a day and 600 a minute. An audit makes at most one
# minute's worth, so that it never waits for the quota, and leaves room for retries.
DAILY_INSPECTIONS = 2000
INSPECTIONS_PER_AUDIT = 500
REINSPECT_AFTER = 7 * DAY
_FORGET_AFTER = 30 * DAY
_THREADS = 8
# These statuses end the inspections at once. Any other may concern only its own page.
_SERVICE_FAILURES = (0, 401, 429)
_MOST_FAILURES = 5


@dataclass
class SearchData:
    property: str | None = None
    # Every property that was asked. Nothing is known of a page that lies under none.
    properties: list[str] = field(default_factory=list)
    # The first and last days that `traffic` covers.
    start: str = ""
    end: str = ""
    # By page URL. A page that is absent had no impressions. None if Google did not say.
    traffic: dict[str, VideoTraffic] | None = None
    inspections: dict[str, UrlInspection] = field(default_factory=dict)
    # Pages without impressions that are left for later audits.
    not_inspected: int = 0
    # Whole sentences, for the user.
    problems: list[str] = field(default_factory=list)


def fetch_search_data(
    site: str, candidates: Iterable[str], store: Store, endpoint: str | None
) -> SearchData:
    """Fetch the site's video traffic, and inspect those of `candidates` that have none.

    The candidates come most useful first. A failure is noted in `problems`, and never raised.
    """
    pages = list(dict.fromkeys(candidates))
    end = date.today() - timedelta(days=1)
    start = end - timedelta(days=TRAFFIC_DAYS - 1)
    data = SearchData(start=str(start), end=str(end))
    try:
        console = SearchConsole(endpoint, read_only=True)
        of_site = console.property_of(site)
        owners = {url: owner for url in pages if (owner := of_site or console.property_of(url))}
        properties = list(dict.fromkeys([of_site] if of_site else owners.values()))
        if not properties:
            raise console.no_property(site)
        data.property, data.properties = properties[0], properties
        data.traffic = _by_page(
            (url, traffic)
            for owner in properties
            for url, traffic in console.video_traffic(owner, start, end)
            # Of two nested properties, both report the inner one's pages.
            if of_site or console.property_of(url) == owner
        )
    except SearchConsoleError as error:
        data.problems.append(str(error))
        return data
    if outside := [url for url in pages if url not in owners]:
        data.problems.append(
            f"Google was not asked about {len(outside):,} of the pages, such as {outside[0]}, "
            "which lie under no property that this account may use."
        )
    unseen = [url for url in owners if not data.traffic.get(url, VideoTraffic()).impressions]
    cache = UrlInspections(store.db)
    data.problems += _inspect(console, owners, _due(unseen, cache), cache)
    results = cache.results()
    data.inspections = {url: results[url] for url in unseen if url in results}
    data.not_inspected = len(unseen) - len(data.inspections)
    return data


def _by_page(rows: Iterable[tuple[str, VideoTraffic]]) -> dict[str, VideoTraffic]:
    """Add up the rows of one page, which differ in their fragments or escapes."""
    pages: dict[str, VideoTraffic] = {}
    for url, traffic in rows:
        total = pages.setdefault(plain_escapes(absolute(url) or url), VideoTraffic())
        total.clicks += traffic.clicks
        total.impressions += traffic.impressions
    return pages


def _due(pages: list[str], cache: UrlInspections) -> list[str]:
    """Choose as many pages as the quotas allow: new ones first, then the longest unchecked."""
    now = int(time.time())
    # A time in the future comes from a clock that has since been corrected.
    cache.keep_between(now - _FORGET_AFTER, now + 60)
    attempts = cache.attempts()
    allowed = min(
        DAILY_INSPECTIONS - sum(at > now - DAY for at in attempts.values()),
        INSPECTIONS_PER_AUDIT - sum(at >= now - 60 for at in attempts.values()),
    )
    answered = cache.results()
    due = [
        url
        for url in _across_sections(pages)
        if attempts.get(url, 0) <= now - (REINSPECT_AFTER if url in answered else DAY)
    ]
    return sorted(due, key=lambda url: attempts.get(url, 0))[: max(0, allowed)]


def _across_sections(pages: list[str]) -> list[str]:
    """Take a page from each folder in turn, since pages of one kind tend to share a fault."""
    taken: Counter[str] = Counter()
    turns = {}
    for url in pages:
        folder = dirname(path_of(url).rstrip("/"))
        taken[folder] += 1
        turns[url] = taken[folder]
    return sorted(pages, key=turns.__getitem__)


def _inspect(
    console: SearchConsole, owners: dict[str, str], pages: list[str], cache: UrlInspections
) -> Iterator[str]:
    """Inspect each page in its property, and save the result. Yield each distinct failure."""
    stop = Event()
    failures: Counter[str] = Counter()

    def attempt(url: str) -> UrlInspection | SearchConsoleError | None:
        try:
            return None if stop.is_set() else console.inspect(owners[url], url)
        except SearchConsoleError as error:
            failures[str(error)] += 1
            if error.status in _SERVICE_FAILURES or failures.total() >= _MOST_FAILURES:
                stop.set()
            return error

    with ThreadPoolExecutor(_THREADS) as threads:
        try:
            for url, result in zip(pages, threads.map(attempt, pages), strict=True):
                if isinstance(result, UrlInspection):
                    cache.save(url, result.inspected_at, result)
                elif result and result.status not in _SERVICE_FAILURES:
                    cache.save(url, int(time.time()), None)
        finally:
            stop.set()
    yield from failures
