"""Describe a run's view of the site, and its setup, in the form in which they are stored."""

import hashlib
from collections.abc import Iterator
from typing import Literal
from urllib.parse import urlsplit

from msgspec.structs import replace

from crawler.config.kept import SEEING, settings_of
from crawler.config.options import Options
from crawler.config.target import Target
from crawler.net.session import Session
from pipelines.model.destination import Setup, View
from pipelines.store.state import SiteState
from pipelines.urls import bare_host, path_and_query

# The version of the extractor with which version 1 states were written.
_VERSION_1_EXTRACTOR = 2


def setup_of(options: Options, view: View | None) -> Setup:
    sources = {name: file for name, file in options.sources.items() if file}
    return Setup(settings_of(options), sources, view)


def view_of(session: Session, owner: str) -> View:
    """`owner` is the id of the run's destination."""
    options, target = session.options, session.target
    settings = {name: value for name, value in settings_of(options).items() if name in SEEING}
    for rule in settings.get("selector", ()):
        rule.pop("line", None)
    # Another start page may lead to pages that the home page does not.
    if target.url and target.url != session.scope.base:
        settings["start"] = path_and_query(target.url)
    credentials: dict[str, list[str]] = {}
    for option, name in sorted(set(_credential_names(session))):
        credentials.setdefault(option, []).append(name)
    source = source_of(target, options.public_url)
    host = urlsplit(target.url or "").hostname if source == "copy" else None
    return View(source, settings, credentials, owner if credentials else "", host or "")


def apart_if_patterns_differ(
    state: SiteState, view: View, options: Options, owner: str, earlier: Setup | None
) -> View:
    """Give a newcomer a view of its own if the crawls that have this one use other patterns.

    Pages that only an excluded page leads to would otherwise pass from one to the other.
    `earlier` is the setup of the owner's last run. An owner never has to leave its pages.
    """
    own = replace(view, owner=owner)
    if earlier and earlier.view in (None, view, own):
        return earlier.view or view
    theirs = {_patterns(each.setup) for each in state.destinations.crawled() if each.view == view}
    theirs.discard(_patterns(setup_of(options, view)))
    if owner == "audit":
        # An audit publishes nothing, so it may share the pages of a crawl without patterns.
        theirs.discard(_patterns(Setup()))
    return own if theirs else view


def source_of(target: Target, public_url: str | None) -> Literal["site", "copy", "folder"]:
    if not target.url:
        return "folder"
    return "copy" if public_url and bare_host(public_url) != bare_host(target.url) else "site"


def version_1_key(session: Session) -> str:
    """Compute the hash by which a version 1 state tells the options that it was crawled with."""
    options = session.options
    ingredients = (
        _VERSION_1_EXTRACTOR,
        options.providers,
        options.public_url,
        options.staging,
        options.render,
        options.wait_for,
        options.user_agent,
        sorted(session.credentials),
    )
    return hashlib.sha256(repr(ingredients).encode()).hexdigest()[:8]


def _patterns(setup: Setup) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(setup.settings.get(name) or ()) for name in ("include", "exclude"))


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
        for name in secret.names:
            option = "sitemap" if secret.for_sitemaps else "target"
            yield option, f"{name} of {urlsplit(secret.url).path}"
