"""All that fetching and reading a page depend on. It holds no state of the crawl."""

import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from click import format_filename
from w3lib.http import basic_auth_header

from crawler import __version__
from crawler.config.fingerprint import extraction_fingerprint
from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import Target
from crawler.net.build_folder import BuildFolder
from crawler.net.dns import Resolver
from pipelines.errors import UsageError
from pipelines.selectors import Selectors
from pipelines.urls import absolute, host_of
from pipelines.urls.providers import Providers

AGENT = "vidmap"
# Stands in for the URL of a saved page that has none.
NOWHERE = "https://unknown.invalid/"


@dataclass
class Session:
    """`scope`, `private` and `start_page` can change while the start URL redirects."""

    options: Options
    target: Target
    scope: Scope
    # Whether requests may go to private addresses: only if the site is on one itself.
    private: bool = False
    start_page: str | None = None
    resolver: Resolver = field(init=False, default_factory=Resolver, repr=False, compare=False)
    providers: Providers = field(init=False)
    credentials: dict[str, str] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.providers = Providers(self.options.providers)
        self.credentials = _credentials(self.options, self.target)
        self.private |= self.options.allow_private

    @cached_property
    def folder(self) -> Path | None:
        return self.target.path if self.target.path and self.target.path.is_dir() else None

    @cached_property
    def user_agent(self) -> str:
        return self.options.user_agent or f"Mozilla/5.0 (compatible; {AGENT}/{__version__})"

    @cached_property
    def named_hosts(self) -> set[str]:
        """Hosts that the user chose, which are allowed wherever they are."""
        urls = [self.target.url or "", *self.providers.user_endpoints, *self.options.sitemap]
        return {host_of(url) for url in map(absolute, urls) if url}

    @cached_property
    def selectors(self) -> Selectors:
        return Selectors(self.options.selector)

    @cached_property
    def extraction_key(self) -> str:
        """Changes whenever the same URL might be read differently."""
        options = self.options
        ingredients = (
            extraction_fingerprint(),
            options.providers,
            [rule | {"line": None} for rule in options.selector],
            options.public_url,
            options.staging,
            options.render,
            options.wait_for,
            options.user_agent,
            sorted(self.credentials),
        )
        return hashlib.sha256(repr(ingredients).encode()).hexdigest()[:8]

    def is_on_disk(self, url: str) -> bool:
        return self.folder is not None and url.startswith(self.scope.site)

    def file_of(self, url: str) -> str | None:
        """The file of a build folder that a URL stands for."""
        file = self.folder and BuildFolder(self.folder, self.scope.site).file_for(url)
        return format_filename(file) if file else None

    def may_request(self, url: str) -> bool:
        """Tell whether `--no-external` leaves a URL open."""
        if not self.options.no_external or self.is_on_disk(url):
            return True
        return bool(self.target.url) and host_of(url) == self.scope.host

    def credentials_for(self, url: str) -> dict[str, str]:
        named = self.target.url
        if not (self.credentials and named and host_of(url) == host_of(named)):
            return {}
        # The same host over https is as safe as what was named. Plain http for a name that came
        # without a scheme is safe only where the site is private.
        secure = url.startswith("https:") or named.startswith("http:")
        return self.credentials if secure or (self.target.bare and self.private) else {}


def _credentials(options: Options, target: Target) -> dict[str, str]:
    """Build the headers that carry credentials. No error quotes a value, which may be secret."""
    headers = {}
    if auth := target.auth or options.auth:
        user, colon, password = auth.partition(":")
        if not colon:
            raise UsageError("Write the credentials as user:password.")
        headers["Authorization"] = basic_auth_header(user, password, "utf-8").decode()
    if not all("=" in cookie for cookie in options.cookie):
        raise UsageError("Write each cookie as name=value.")
    if options.cookie:
        headers["Cookie"] = "; ".join(options.cookie)
    for header in options.header:
        if not (parts := re.fullmatch(r"([\w-]+)\s*[:=]\s*(.*)", header, re.ASCII)):
            raise UsageError("Write each header as 'Name: value'.")
        headers[parts[1]] = parts[2]
    return headers
