"""Whether a state file belongs to the site at hand, by the addresses that it has been used with."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from crawler.config.scope import Scope
from pipelines.errors import RunError
from pipelines.store import Store
from pipelines.urls import bare_host, host_of, origin_of

# Preview deployments bring a new one each time.
_MOST_ADDRESSES = 20


def is_known(store: Store, *urls: str) -> bool:
    return not store.site or not _names([store.site, *_addresses_of(store)]).isdisjoint(
        _names(urls)
    )


def refuse_other_site(store: Store, *urls: str) -> None:
    if not is_known(store, *urls):
        raise RunError(
            f"The state file belongs to {store.site}, not to {host_of(urls[0])}. "
            "Name another file with --state."
        )


def refuse_detour(store: Store, named: str, landed: str) -> None:
    """A temporary redirect to a new host leads to a maintenance or login page, not to the site."""
    known = _addresses_of(store)
    if known and bare_host(landed) not in map(bare_host, (*known, named)):
        raise RunError(
            f"{host_of(named)} redirects temporarily to {host_of(landed)}. Nothing was replaced.\n"
            "Run again when the site is back or, if it has moved, crawl with --force."
        )


def claim_for(store: Store, scope: Scope, named: str | None) -> None:
    current = [scope.site, scope.base, *([f"{origin_of(named)}/"] if named else [])]
    refuse_other_site(store, *reversed(current))
    store.move_to(scope.site)
    addresses = dict.fromkeys(current + _addresses_of(store))
    store.remember("addresses", list(addresses)[:_MOST_ADDRESSES])


def staging_addresses(store: Store, site: str) -> list[str]:
    return [each for each in _addresses_of(store) if bare_host(each) != bare_host(site)]


def _addresses_of(store: Store) -> list[str]:
    """Under which the site was named, fetched or published, the latest first."""
    return store.recall("addresses", list[str]) or []


def _names(urls: Iterable[str]) -> set[str]:
    """A development server changes its port as it pleases."""
    return {(urlsplit(url).hostname or "").removeprefix("www.") for url in urls}
