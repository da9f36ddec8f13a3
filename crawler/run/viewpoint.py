"""Name what a run sees of a site: its store of pages, and the series of audits that it joins."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from crawler.config.recorded import store_hash
from crawler.net.session import Session
from pipelines.model.file_records import PageSource
from pipelines.urls import bare_host, path_and_query


class Viewpoint(NamedTuple):
    """What decides which pages a run sees, apart from its settings. It holds no secret."""

    source: PageSource
    # For a copy of the site, its host's name.
    host: str
    # The start page, if it is not the home page. It may lead to pages that the home page does not.
    start: str
    # For each option that gave credentials, their names.
    credentials: dict[str, list[str]]

    def store(self, settings: Mapping[str, Any], owner: str) -> str:
        """Two passwords cannot be told apart without storing them, so each `owner` has its own."""
        return store_hash(settings, **self._asdict(), owner=owner if self.credentials else "")

    def audit_series(self, settings: Mapping[str, Any]) -> str:
        """Name the audit's history, ignoring patterns and a preview's host."""
        seen = {
            name: settings.get(name) for name in ("public_url", "staging", "render", "user_agent")
        }
        return "audit " + store_hash(seen, **self._replace(host="")._asdict())


def viewpoint_of(session: Session) -> Viewpoint:
    url, public_url = session.target.url, session.options.public_url
    credentials: dict[str, list[str]] = {}
    for option, name in sorted(set(_credential_names(session))):
        credentials.setdefault(option, []).append(name)
    if not url:
        return Viewpoint("folder", "", "", credentials)
    start = path_and_query(url) if url != session.scope.base else ""
    if public_url and bare_host(public_url) != bare_host(url):
        return Viewpoint("copy", urlsplit(url).hostname or "", start, credentials)
    return Viewpoint("site", "", start, credentials)


def _credential_names(session: Session) -> Iterator[tuple[str, str]]:
    """Give each credential's option and name, and never its value."""
    options = session.options
    if options.auth or session.target.auth:
        yield "auth", "password"
    for cookie in "; ".join(options.cookie).split(";") if options.cookie else ():
        yield "cookie", cookie.partition("=")[0].strip() if "=" in cookie else ""
    for name in session.credentials:
        if any(header.startswith(name) for header in options.header):
            yield "header", name.lower()
    for secret in options.url_secrets:
        for name in secret.names if secret.option != "providers" else ():
            yield f"{secret.option}_secret", f"{name} of {urlsplit(secret.url).path}"
