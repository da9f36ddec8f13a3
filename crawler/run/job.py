"""A command's hold on one site: its locks, its state file, and the settings that it remembers."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from crawler.config.options import Options
from crawler.config.patterns import Exclusions
from crawler.config.scope import Scope
from crawler.config.target import Target, parse_target, state_folder
from crawler.net.session import Session
from crawler.run.ownership import is_known, refuse_other_site, staging_addresses
from exporters.publish.plan import Plan
from exporters.publish.publisher import claim
from pipelines.errors import RunError, UsageError
from pipelines.overrides import load_overrides
from pipelines.rules import Ignores
from pipelines.selection import Judge, Policy
from pipelines.selectors import Selectors
from pipelines.store import Store
from pipelines.store.database import reporting_state_errors
from pipelines.store.locks import hold
from pipelines.urls.providers import Providers
from pipelines.urls.rewrite import Rewriter

_SETTINGS_KEYS = ("crawl-settings", "audit-settings")
# What a later export needs in order to publish the same thing. None of it is secret.
_REMEMBERED = (
    "public_url",
    "output_url",
    "include",
    "exclude",
    "overrides",
    "override",
    "selector",
    "providers",
    "staging",
)


class Judging:
    """The user's part in the verdicts. Building it checks the settings and the overrides file."""

    def __init__(self, options: Options, publishes: bool = False) -> None:
        self.providers = Providers(options.providers)
        self.excluded = Exclusions(options.include, options.exclude)
        self.ignores = Ignores(list(options.ignore))
        self._overrides = load_overrides(
            Path(options.overrides) if options.overrides else None, options.override
        )
        self._selectors = Selectors(options.selector)
        self._public_url = options.public_url
        self._staging = options.staging
        self._publishes = publishes
        self._output_url = options.output_url

    def judge(self, store: Store, site: str) -> Judge:
        if self._public_url:
            self._overrides.move(Rewriter(each, site) for each in staging_addresses(store, site))
        policy = Policy(
            now=datetime.now(UTC),
            site=site,
            providers=self.providers,
            overrides=self._overrides,
            selectors=self._selectors,
            excluded=self.excluded,
            obey_site_blocks=not self._staging,
            output_url=(self._output_url or site) if self._publishes else None,
        )
        return Judge(store, policy)


@dataclass
class Job:
    command: str
    options: Options
    store: Store
    judging: Judging
    # The site before any redirect or `--public-url` moved it.
    named_site: str | None = None

    def plan(self, site: str) -> Plan:
        options = self.options
        return Plan(
            out=options.out or ".",
            output_url=options.output_url or site,
            site=site,
            formats=options.format,
            gzip=options.gzip,
            merge_into=Path(options.merge_into) if options.merge_into else None,
            force=options.force,
            former_sites=[self.named_site] if self.named_site else [],
        )

    def remember_settings(self, extraction_key: str) -> None:
        settings = {name: getattr(self.options, name) for name in (*_REMEMBERED, "sitemap")}
        if self.options.overrides:
            settings["overrides"] = str(Path(self.options.overrides).resolve())
        self.store.remember(f"{self.command}-settings", settings)
        self.store.remember(f"{self.command}-recipe", extraction_key)


@contextmanager
def open_walk(command: str, options: Options) -> Iterator[tuple[Job, Session]]:
    """For `crawl` and `audit`."""
    target = parse_target(options.target)
    if target.path and not target.path.is_dir():
        raise UsageError(f"{target} is a file. Name a site or a folder, or use `vidmap inspect`.")
    path = Path(options.state) if options.state else target.state_file()
    holder = f"vidmap {command} {target}"
    if not path.exists():
        # Bad usage should leave no state file behind.
        _session(options, target)
    with ExitStack() as held:
        store = held.enter_context(_open_store(path, holder))
        crawled = store.recall("crawl-settings", dict[str, Any]) or {}
        is_own = not target.url or is_known(store, target.url)
        if options.public_url and command == "crawl" and is_own:
            _keep_public_url(store, options.public_url)
        elif not options.public_url and crawled.get("public_url") and is_own:
            options = _inherit(options, crawled, ("public_url", "output_url"))
        session = _session(options, target)
        if command == "audit" and crawled and not _sees_the_same(store, crawled, session):
            # It would see other pages than the crawl does, and the crawl must not publish those.
            store = held.enter_context(_open_store(path.with_name(f"{path.name}.audit"), holder))
        job = Job(command, options, store, Judging(options, command == "crawl"), target.url)
        if command == "crawl":
            held.enter_context(claim(job.plan(session.scope.site), holder))
        yield job, session


@contextmanager
def open_export(options: Options) -> Iterator[Job]:
    path = saved_state(options)
    with _open_store(path, "vidmap export") as store:
        if options.target and (named := parse_target(options.target).url):
            refuse_other_site(store, named)
        if options.public_url:
            _keep_public_url(store, options.public_url)
        job = resume(store, "export", options)
        with claim(job.plan(site_of(store)), "vidmap export"):
            yield job


def resume(store: Store, command: str, options: Options) -> Job:
    """Where `options` leave a setting open, the crawl that wrote the state supplies it."""
    settings = (store.recall(key, dict[str, Any]) for key in _SETTINGS_KEYS)
    remembered = next(filter(None, settings), {})
    inherited = _inherit(options, remembered, _REMEMBERED)
    # More exclusions never bring back what the crawl left out.
    exclude = (*remembered.get("exclude", ()), *options.exclude)
    options = replace(inherited, exclude=exclude)
    return Job(command, options, store, Judging(options, publishes=True), store.site)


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


@contextmanager
def _open_store(path: Path, holder: str) -> Iterator[Store]:
    with (
        hold(path.with_name(f"{path.name}.lock"), holder),
        reporting_state_errors(path),
        closing(Store.open(path)) as store,
    ):
        yield store


def _sees_the_same(store: Store, crawled: dict[str, Any], session: Session) -> bool:
    has_more_seeds = not set(session.options.sitemap) <= set(crawled.get("sitemap", ()))
    return store.recall("crawl-recipe", str) == session.extraction_key and not has_more_seeds


def _keep_public_url(store: Store, public_url: str) -> None:
    """From now on no export shows the staging address, whatever becomes of this command."""
    for key in _SETTINGS_KEYS:
        if settings := store.recall(key, dict[str, Any]):
            store.remember(key, settings | {"public_url": public_url})
            store.move_to(public_url)
    store.commit()


def _inherit(options: Options, remembered: dict[str, Any], names: tuple[str, ...]) -> Options:
    unset = [name for name in names if name in remembered and not getattr(options, name)]
    return replace(options, **{name: remembered[name] for name in unset})


def _session(options: Options, target: Target) -> Session:
    if not options.public_url and (target.path or options.staging):
        subject = "A build folder" if target.path else "--staging"
        raise UsageError(f"{subject} needs --public-url, the address that the site will have.")
    start = target.url or str(options.public_url)
    return Session(options, target, Scope(start, options.public_url))
