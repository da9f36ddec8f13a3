"""Open what a command works with: the locked state, the settings and the destination."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from crawler.config.kept import as_flags, check_forget, settings_of
from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.seeds import without_url_secrets
from crawler.config.target import Target, parse_target, state_folder
from crawler.net.session import Session
from crawler.run import destinations
from crawler.run.ownership import is_known, refuse_other_site, staging_sites
from crawler.run.upgrade import inherit_version_1, restore_record
from crawler.run.views import apart_if_patterns_differ, setup_of, version_1_key, view_of
from exporters.engines.indexnow import key_file
from exporters.publish.output import Output
from exporters.publish.plan import Plan
from exporters.publish.publisher import claim
from pipelines.errors import RunError, UsageError
from pipelines.model.destination import VERSION_1, Destination, Setup
from pipelines.overrides import load_overrides
from pipelines.patterns import Exclusions
from pipelines.rules import Ignores
from pipelines.selection import Judge, Policy
from pipelines.selectors import Selectors
from pipelines.store import Store
from pipelines.store.stand_ins import StandIns
from pipelines.store.state import SiteState, open_state
from pipelines.urls.providers import Providers
from pipelines.urls.rewrite import Rewriter

logger = logging.getLogger(__name__)


class Judging:
    """Loads and checks the user's patterns, overrides and selectors, and builds the `Judge`."""

    def __init__(
        self, options: Options, publishes: bool = False, main: Store | None = None
    ) -> None:
        """`main` is the main state file, which knows the site's staging hosts."""
        self.providers = Providers(options.providers)
        self.excluded = Exclusions(options.include, options.exclude)
        self.ignores = Ignores(list(options.ignore))
        self._overrides = load_overrides(map(Path, options.overrides), options.override)
        self._selectors = Selectors(options.selector)
        self._options = options
        self._publishes = publishes
        self._main = main

    def judge(self, store: Store, site: str) -> Judge:
        options = self._options
        if options.public_url and self._main:
            self._overrides.move(Rewriter(each, site) for each in staging_sites(self._main, site))
        policy = Policy(
            now=datetime.fromtimestamp(time.time(), UTC),
            site=site,
            providers=self.providers,
            overrides=self._overrides,
            selectors=self._selectors,
            excluded=self.excluded,
            obey_site_blocks=not options.staging,
            output_url=(options.output_url or site) if self._publishes else None,
        )
        return Judge(store, policy)


@dataclass
class Job:
    command: str
    # With the settings that were kept from earlier runs.
    options: Options
    state: SiteState
    # The pages as this job's view sees them.
    store: Store
    setup: Setup
    judging: Judging
    # Only for a command that publishes.
    output: Output | None = None
    # The site before any redirect or `--public-url` moved it.
    named_site: str | None = None
    # The destination has taken over the settings of a version 1 state.
    inherits_version_1: bool = False

    def plan(self, site: str) -> Plan:
        is_staging = self.named_site and self.options.public_url
        former_sites = [str(self.named_site)] if is_staging else []
        return replace(_plan(self.options, site), former_sites=former_sites)


@contextmanager
def open_crawl(command: str, options: Options) -> Iterator[tuple[Job, Session]]:
    """Lock and open the state for `crawl` or `audit`, and prepare the session that fetches."""
    check_forget(options)
    options, target = without_url_secrets(options, parse_target(options.target))
    if options.inject and not target.path:
        raise UsageError("--inject needs a build folder. For a live site, use --format jsonld.")
    if target.path and not target.path.is_dir():
        raise UsageError(f"{target} is a file. Name a site or a folder, or use `vidmap inspect`.")
    path = Path(options.state) if options.state else target.state_file()
    holder = f"vidmap {command} {target}"
    if not path.exists():
        # Bad usage should leave no state file behind.
        _session(options, target)
    with ExitStack() as held:
        state = held.enter_context(
            open_state(path, holder, heals=True, is_default=not options.state)
        )
        if command == "audit":
            yield _audit_job(state, options, target)
            return
        job, session = _crawl_job(state, options, target)
        assert job.output
        held.enter_context(closing(job.output))
        held.enter_context(claim(job.plan(session.scope.site), holder))
        yield job, session


@contextmanager
def open_export(options: Options) -> Iterator[Job]:
    check_forget(options)
    with ExitStack() as held:
        state = held.enter_context(_open_saved(options, "vidmap export"))
        destination = destinations.destination_of(state, options)
        start = destinations.setup_to_export(state, destination, options, _plan(options, ""))
        given, options = options, destinations.options_for_saved(start, options)
        if kept := settings_of(options).keys() - settings_of(given).keys():
            flags = as_flags({name: start.settings[name] for name in sorted(kept)})
            logger.warning("Keeping %s from earlier runs.", flags)
        store = _store_of(state, start)
        setup = setup_of(options, start.view)
        setup.given = destinations.given_to_export(start, given)
        output = held.enter_context(closing(Output(state, destination, setup)))
        judging = Judging(options, publishes=True, main=state.main)
        site = options.public_url or site_of(store)
        plan = _plan(options, site)
        held.enter_context(claim(plan, "vidmap export"))
        is_foreign = StandIns(store).are_foreign_to(destination)
        if is_foreign or site != store.site:
            # The crawls that share these pages must find them as they left them.
            store = held.enter_context(closing(store.copy()))
            store.move_to(site)
            if is_foreign:
                output.restore_entries(plan, store, judging.providers)
        yield Job("export", options, state, store, setup, judging, output)


@contextmanager
def open_last_run(command: str, options: Options, path: Path) -> Iterator[Job]:
    """Open, for reading, what the last crawl saw or, if there was none, the last audit."""
    with open_state(path) as state:
        crawled = destinations.last_crawled(state)
        setup = (crawled and crawled.attempted) or state.last_audit() or Setup()
        options = destinations.options_for_saved(setup, options)
        store = state.saved_store(setup.view) or state.main
        yield Job(command, options, state, store, setup, Judging(options, True, state.main))


@contextmanager
def open_publication(options: Options, holder: str) -> Iterator[tuple[Store, Plan, Destination]]:
    """Give the main state file, a destination, and the plan by which it was last published.

    The destination is the one that `-o` names. Without `-o` there must be no doubt about it.
    """
    with _open_saved(options, holder) as state:
        destination = _published_destination(state, options)
        place = destination.place
        assert place
        plan = Plan(
            out=options.out if "://" in (options.out or "") and options.out else place.out,
            output_url=place.output_url,
            site=place.site,
            formats=place.formats,
            gzip=place.gzip,
            merge_into=Path(place.merge_into) if place.merge_into else None,
        )
        yield state.main, plan, destination


def site_of(store: Store) -> str:
    if not store.site:
        raise RunError("The state file holds no crawl yet. Run `vidmap crawl` first.")
    return store.site


def saved_state(options: Options) -> Path:
    if options.state:
        path = Path(options.state)
    elif options.target:
        path = parse_target(options.target).state_file()
    elif len(saved := sorted(state_folder().glob("*.sqlite"))) == 1:
        path = saved[0]
    else:
        sites = f" Saved sites: {', '.join(each.stem for each in saved)}." if saved else ""
        raise UsageError(f"Name the site, or its state file with --state.{sites}")
    if not path.is_file():
        raise RunError(f"There is no state file at {path}. Run `vidmap crawl` first.")
    return path


def _crawl_job(state: SiteState, options: Options, target: Target) -> tuple[Job, Session]:
    destination = destinations.destination_of(state, options)
    inherits = inherit_version_1(state, destination, options, _plan(options, ""))
    earlier = destination.published or Setup()
    options = destinations.options_for_crawl(state, earlier, options, target)
    options = destinations.with_known_public_url(state, options, target, is_audit=False)
    session = _session(options, target)
    view = view_of(session, destination.id)
    view = apart_if_patterns_differ(state, view, options, destination.id, destination.attempted)
    destinations.refuse_missing_credentials(earlier, view, options)
    judging = Judging(options, publishes=True, main=state.main)
    if inherits and state.main.site == session.scope.site:
        restore_record(state, destination, judging.judge(state.main, session.scope.site))
    # A run on what may be another site must not displace this one's pages.
    is_own = is_known(state.main, session.scope.site, session.scope.base)
    user = VERSION_1 if inherits else destination.id
    store = state.store_for(view, version_1_key(session), user if is_own else None)
    setup = setup_of(options, view)
    output = Output(state, destination, setup)
    return Job(
        "crawl", options, state, store, setup, judging, output, target.url, inherits
    ), session


def _audit_job(state: SiteState, options: Options, target: Target) -> tuple[Job, Session]:
    options = destinations.with_known_public_url(state, options, target, is_audit=True)
    session = _session(options, target)
    view = destinations.view_to_audit(state, view_of(session, "audit"))
    view = apart_if_patterns_differ(state, view, options, "audit", state.last_audit())
    judging = Judging(options, main=state.main)
    store = state.store_for(view, version_1_key(session))
    setup = setup_of(options, view)
    return Job("audit", options, state, store, setup, judging, None, target.url), session


@contextmanager
def _open_saved(options: Options, holder: str) -> Iterator[SiteState]:
    with open_state(saved_state(options), holder) as state:
        if options.target and (named := parse_target(options.target).url):
            refuse_other_site(state.main, named)
        yield state


def _store_of(state: SiteState, setup: Setup) -> Store:
    if not (store := state.saved_store(setup.view)):
        raise RunError("The state no longer holds that crawl's pages. Run `vidmap crawl` again.")
    return store


def _published_destination(state: SiteState, options: Options) -> Destination:
    named = destinations.published_at(state, options.out or ".")
    if named and named.place:
        return named
    published = [each for each in state.destinations.all() if each.place]
    crawled = [each for each in published if each.source is None] or published
    if options.out or not crawled:
        where = " to that folder" if options.out else ""
        raise RunError(f"Nothing has been published{where} yet. Run `vidmap crawl` first.")
    if len(crawled) > 1:
        places = ", ".join(sorted({each.place.out for each in crawled if each.place}))
        raise UsageError(f"This site is published in several places. Name one with -o: {places}.")
    return crawled[0]


def _plan(options: Options, site: str) -> Plan:
    return Plan(
        out=options.out or ".",
        output_url=options.output_url or site,
        site=site,
        formats=options.format,
        gzip=options.gzip,
        merge_into=Path(options.merge_into) if options.merge_into else None,
        force=options.force,
        feed_title=options.feed_title,
        extra_files=key_file(options.indexnow_key),
    )


def _session(options: Options, target: Target) -> Session:
    if not options.public_url and (target.path or options.staging):
        subject = "A build folder" if target.path else "--staging"
        raise UsageError(f"{subject} needs --public-url, the address that the site will have.")
    start = target.url or str(options.public_url)
    return Session(options, target, Scope(start, options.public_url))
