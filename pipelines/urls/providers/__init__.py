"""Video hosts: the built-in table and the user's additions."""

from collections.abc import Iterator, Mapping
from types import MappingProxyType
from typing import Any

from pipelines.urls import host_of, origin_of
from pipelines.urls.providers.custom import customised
from pipelines.urls.providers.provider import Match, Placeholder, Provider, can_fill, fill, match
from pipelines.urls.providers.table import BUILT_IN

__all__ = [
    "BUILT_IN",
    "PROVIDER_NAMES",
    "Match",
    "Placeholder",
    "Provider",
    "Providers",
    "can_fill",
    "fill",
]

# The names by which markup and scripts refer to a provider's player.
PROVIDER_NAMES = tuple(provider.name for provider in BUILT_IN if provider.placeholder)


class Providers:
    """The providers of one run, indexed by host."""

    def __init__(self, overrides: Mapping[str, Mapping[str, Any]] = MappingProxyType({})) -> None:
        built_in = {provider.name: provider for provider in BUILT_IN}
        own = [customised(name.lower(), table, built_in) for name, table in overrides.items()]
        self.by_name = built_in | {provider.name: provider for provider in own}
        # The user chose these, so they may be asked wherever they are.
        self.user_endpoints: tuple[str, ...] = tuple(
            table["oembed"] for table in overrides.values() if table.get("oembed")
        )
        self._by_host: dict[str, list[Provider]] = {}
        for provider in reversed(self.by_name.values()):
            for host in provider.hosts or ("",):
                self._by_host.setdefault(host, []).append(provider)
        self.hosts = tuple(filter(None, self._by_host))
        # Whether the user added a provider that is not tied to a host.
        self.anywhere = any(not provider.hosts for provider in own)

    def match(self, url: str) -> Match | None:
        """Match a URL that came from `absolute` against its host's providers."""
        origin = origin_of(url)
        for provider in (*self.serving(url), *self._by_host[""]):
            if found := match(provider, origin, url[len(origin) :]):
                return found
        return None

    def serving(self, url: str) -> Iterator[Provider]:
        """The providers that name this URL's host."""
        return self._of_domain(host_of(url).partition(":")[0])

    def knows(self, domain: str) -> bool:
        """Whether a provider names this domain, or one above it."""
        return any(self._of_domain(domain))

    def _of_domain(self, domain: str) -> Iterator[Provider]:
        while domain:
            yield from self._by_host.get(domain, ())
            domain = domain.partition(".")[2]
