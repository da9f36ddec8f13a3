"""Tell whether a state belongs to the site at hand, by the URLs that it has been used with.

The functions take the main state file, which holds those URLs for all stores.
"""

from collections.abc import Iterable
from urllib.parse import urlsplit

from crawler.config.scope import Scope
from pipelines.errors import RefusedError, RunError
from pipelines.store import Store
from pipelines.urls import bare_host, host_of, origin_of

# Preview deployments bring a new one each time.
_MOST_SITES = 20


def is_known(main: Store, *urls: str) -> bool:
    known = _names(_sites_of(main))
    return not known or not known.isdisjoint(_names(urls))


def refuse_other_site(main: Store, *urls: str) -> None:
    if not is_known(main, *urls):
        raise RunError(
            f"The state file belongs to {_sites_of(main)[0]}, not to {host_of(urls[0])}. "
            "Name another file with --state or, if a build folder's site has moved, use --force."
        )


def refuse_new_host(main: Store, named: str, landed: str, is_temporary: bool) -> None:
    """Stop before a maintenance page, a login page or a parked domain is taken for the site."""
    known = _sites_of(main)
    if known and bare_host(landed) not in map(bare_host, (*known, named)):
        raise RefusedError(
            f"{host_of(named)} redirects {'temporarily' if is_temporary else 'permanently'} to"
            f" {host_of(landed)}. Nothing was replaced.\n"
            "Run again when the site is back or, if it has moved, crawl with --force."
        )


def claim_for(main: Store, scope: Scope, named: str | None, may_move: bool) -> None:
    """`may_move` lets a site that the state does not know take it over."""
    current = [scope.site, scope.base, *([f"{origin_of(named)}/"] if named else [])]
    if not may_move:
        refuse_other_site(main, *reversed(current))
    main.remember("addresses", list(dict.fromkeys(current + _sites_of(main)))[:_MOST_SITES])


def staging_sites(main: Store, site: str) -> list[str]:
    return [each for each in _sites_of(main) if bare_host(each) != bare_host(site)]


def _sites_of(main: Store) -> list[str]:
    """List the URLs under which the site was named, fetched or published, the latest first."""
    return main.recall("addresses", list[str]) or []


def _names(urls: Iterable[str]) -> set[str]:
    """Ports are left out, because a development server changes its port as it pleases."""
    return {(urlsplit(url).hostname or "").removeprefix("www.") for url in urls}
