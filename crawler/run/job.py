"""Open what a command works with: the locked state, the store of pages and the destination."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from crawler.config.load import is_local, without_url_secrets
from crawler.config.options import Options
from crawler.config.recorded import (
    check_forget,
    refuse_missing,
    settings_of,
    setup_of,
    with_crawl_settings,
)
from crawler.config.scope import Scope
from crawler.config.target import Target, parse_target, safe_to_show, state_folder
from crawler.fetch.site_sitemaps import refuse_other_kind
from crawler.net.session import Session
from crawler.run.choice import crawl_to_export
from crawler.run.judging import Judging
from crawler.run.ownership import refuse_other_site, staging_sites
from crawler.run.viewpoint import viewpoint_of
from exporters.engines.indexnow import key_file
from exporters.publish.destination import Destination, records_of, without_settings
from exporters.publish.plan import Plan
from exporters.publish.publisher import claim
from pipelines.errors import RunError, UsageError
from pipelines.history.snapshot import Snapshot
from pipelines.model.file_records import MERGED, FileRecord, Setup
from pipelines.model.results import entries_of
from pipelines.patterns import Exclusions
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.store.file_locks import hold
from pipelines.store.stand_ins import StandIns
from pipelines.store.state import SiteState
from pipelines.urls import bare_host
from pipelines.urls.providers import Providers

_SHAPING_WATCH_PAGES = {"watch_template", "exclude", "overrides", "override"}


@dataclass
class Job:
    command: str
    options: Options
    state: SiteState
    store: Store
    setup: Setup
    judging: Judging
    # Only for a command that publishes.
    destination: Destination | None = None
    # The name of an audit's history.
    series: str = ""

    def judge(self) -> Judge:
        if not (site := self.store.site):
            raise RunError("The state file holds no crawl yet. Run `vidmap crawl` first.")
        return self.judging.judge(self.store, site, staging_sites(self.state.main, site))


@contextmanager
def open_state(
    path: Path,
    holder: str | None = None,
    heals: bool = False,
    is_default: bool = False,
    as_copy: bool = False,
) -> Iterator[SiteState]:
    """Open a state and, if `holder` names this run, lock it.

    `heals` sets damaged files aside. `is_default` says that vidmap chose the path itself, so
    that whatever lies there is its own. What is written to a copy is thrown away.
    """
    with ExitStack() as opened:
        if holder:
            opened.enter_context(hold(path.with_name(f"{path.name}.lock"), holder))
        state = SiteState(path, opened, heals, is_default, as_copy)
        if state.is_half_migrated():
            _finish_migration(state)
        yield state


def _finish_migration(state: SiteState) -> None:
    with state.main.db:
        if state.main.site:
            # It is slow to import, and a new state has no use for it.
            from crawler.run.upgrade import upgrade

            upgrade(state)
        state.drop_old_tables()


@contextmanager
def open_crawl(command: str, options: Options) -> Iterator[tuple[Job, Session]]:
    """Lock and open the state for `crawl` or `audit`, and prepare the session that fetches."""
    check_forget(options)
    options, target = without_url_secrets(options, parse_target(options.target))
    session, judging = session_of(options, target), Judging(options, publishes=command == "crawl")
    viewpoint, settings = viewpoint_of(session), settings_of(options)
    path = Path(options.state) if options.state else target.state_file()
    holder = f"vidmap {command} {safe_to_show(str(target))}"
    with ExitStack() as held:
        opened = open_state(path, holder, True, not options.state, as_copy=options.dry_run)
        state = held.enter_context(opened)
        plan = plan_of(options, session.scope.site, target.url)
        records = records_of(state, plan) if command == "crawl" else []
        hash_ = viewpoint.store(settings, records[0].id if records else command)
        setup = setup_of(options, hash_, viewpoint.source, viewpoint.credentials, path)
        _check_watch_pages(options, setup, session.scope.site)
        destination, series = None, viewpoint.audit_series(settings)
        if records:
            lender = _placeless_crawl(state, options)
            destination = Destination(state, plan, records, setup, judging.providers, lender)
            held.enter_context(_claimed(destination, command, holder))
            refuse_missing([*records, *_owner_of_watch_pages(destination)], setup, options)
        store = state.store_for(hash_)
        yield Job(command, options, state, store, setup, judging, destination, series), session


@contextmanager
def open_export(options: Options) -> Iterator[Job]:
    check_forget(options)
    with ExitStack() as held:
        state = held.enter_context(open_saved(options, "vidmap export"))
        records = records_of(state, plan_of(options, ""))
        crawled, crawl = crawl_to_export(state, options, records)
        # Take over --gzip only for a file that the crawl compressed.
        written_by = records[0].setup
        was_compressed = written_by and "gzip" in written_by.settings.keys() - {
            *(written_by.own or ())
        }
        is_own_file = crawled and crawled.id == records[0].id
        crawl = crawl if is_own_file or was_compressed else without_settings(crawl, {"gzip"})
        if _has_no_use_for_watch_pages(options, crawled, records[0]):
            crawl = without_settings(crawl, {"watch_pages", "watch_template"})
        given, (options, setup) = options, with_crawl_settings(options, crawl, state.path)
        if not ((store := state.saved_store(crawl.store)) and store.site):
            raise RunError(
                "The state no longer holds that crawl's pages. Run `vidmap crawl` again."
            )
        site, judging = options.public_url or store.site, Judging(options, publishes=True)
        _check_watch_pages(options, setup, site)
        # Another run may have read the same pages on a worse day, so compare with the crawl's file.
        sharers = (x for x in state.files.crawled() if x.crawl and x.crawl.store == crawl.store)
        is_latest = crawled and next(sharers).id == crawled.id and store.runs.is_published()
        lender = None if is_latest else crawled
        destination = Destination(
            state, plan_of(options, site), records, setup, judging.providers, lender
        )
        held.enter_context(_claimed(destination, "export", "vidmap export"))
        refuse_missing(records, setup, given)
        has_others = crawled and StandIns(store).lender not in (None, crawled.id)
        if has_others or site != store.site:
            # Work on a copy, since other crawls share this store.
            store = held.enter_context(closing(store.copy()))
            if crawled and has_others:
                _restore_stand_ins(state, crawled, store, judging.providers)
            store.move_to(site)
        yield Job("export", options, state, store, setup, judging, destination)


@contextmanager
def open_last_run(options: Options, path: Path) -> Iterator[tuple[Job, FileRecord | None]]:
    """Open, for reading, what the last crawl saw or, if there was none, the last audit."""
    with open_state(path) as state:
        # A trial with credentials or --staging does not speak for what is public.
        crawls = state.files.crawled()
        crawled = min(crawls, key=lambda x: bool(x.crawl and x.crawl.access), default=None)
        last = (crawled and crawled.crawl) or state.last_audit() or Setup()
        options, setup = with_crawl_settings(options, last, path)
        store = state.saved_store(last.store) or state.main
        yield Job("read", options, state, store, setup, Judging(options, True)), crawled


@contextmanager
def open_saved(options: Options, holder: str | None) -> Iterator[SiteState]:
    with open_state(saved_state(options), holder, as_copy=options.dry_run) as state:
        if options.target and (named := parse_target(options.target).url):
            refuse_other_site(state.main, named)
        yield state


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


def plan_of(options: Options, site: str, named_site: str | None = None) -> Plan:
    """`named_site` is the site before any redirect or `--public-url` moved it."""
    include, exclude = (
        () if options.sources.get(name) else getattr(options, name)
        for name in ("include", "exclude")
    )
    return Plan(
        out=options.out or ".",
        output_url=options.output_url or site,
        site=site,
        formats=options.format,
        gzip=options.gzip,
        merge_into=Path(options.merge_into) if options.merge_into else None,
        force=options.force,
        dry_run=options.dry_run,
        feed_title=options.feed_title,
        watch_pages=options.watch_pages,
        watch_template=Path(options.watch_template) if options.watch_template else None,
        timezone=options.timezone,
        extra_files=key_file(options.indexnow_key),
        former_sites=[named_site] if named_site and options.public_url else [],
        excluded_by_flag=Exclusions(include, exclude),
    )


def _check_watch_pages(options: Options, setup: Setup, site: str) -> None:
    if not options.watch_pages:
        return
    if setup.source == "site" and setup.access - {"staging", "sitemap_secret"}:
        raise UsageError(
            "--watch-pages could publish videos that only these credentials open. Crawl without"
            " them or, for a staging site, give --public-url."
        )
    if bare_host(options.output_url or site) != bare_host(site):
        raise UsageError(
            "--watch-pages needs an output that the site itself serves. Check --output-url."
        )


def _owner_of_watch_pages(destination: Destination) -> Iterator[FileRecord]:
    """Give the record of the sitemap to whose watch pages a run adds, with what shapes those."""
    beside = destination.sitemap_beside if destination.plan.watch_pages else None
    if beside and beside.setup and "watch_pages" in beside.setup.settings:
        others = beside.setup.settings.keys() - _SHAPING_WATCH_PAGES
        yield structs.replace(beside, setup=without_settings(beside.setup, others))


def _has_no_use_for_watch_pages(
    options: Options, crawled: FileRecord | None, record: FileRecord
) -> bool:
    """A feed that is served from another folder must not start a second set of pages there."""
    is_elsewhere = crawled and options.output_url not in (None, crawled.output_url)
    return bool(is_elsewhere) and record.format not in (MERGED, "sitemap")


@contextmanager
def _claimed(destination: Destination, command: str, holder: str) -> Iterator[Destination]:
    """Keep other runs off the destination, and put a run that ends early in the history."""
    with closing(destination), claim(destination.plan, holder):
        try:
            yield destination
        except RunError as error:
            if not destination.is_concluded:
                run = replace(destination.new_run(command), error=str(error))
                with suppress(sqlite3.Error):
                    destination.state.main.db.rollback()
                    destination.note_refusal(run)
            raise


def _placeless_crawl(state: SiteState, options: Options) -> FileRecord | None:
    """Find a migrated record that names no folder, to use as this crawl's baseline."""
    for record in state.files.crawled():
        public_url = record.crawl and record.crawl.settings.get("public_url")
        if not record.names and options.public_url in (None, public_url):
            return record
    return None


def _restore_stand_ins(
    state: SiteState, crawled: FileRecord, store: Store, providers: Providers
) -> None:
    stand_ins = StandIns(store)
    stand_ins.withdraw(crawled.id)
    with closing(Snapshot(state.files.listings(crawled.snapshot))) as published:
        unanswered = (each for each in published if stand_ins.is_unanswered(each.loc))
        stand_ins.adopt(entries_of(unanswered), providers, asks_hosts=False)


def session_of(options: Options, target: Target) -> Session:
    if options.inject and not target.path:
        raise UsageError("--inject needs a build folder. For a live site, use --format jsonld.")
    if target.path and not target.path.is_dir():
        raise UsageError(f"{target} is a file. Name a site or a folder, or use `vidmap inspect`.")
    if not options.public_url and (target.path or options.staging):
        subject = "A build folder" if target.path else "--staging"
        raise UsageError(f"{subject} needs --public-url, the address that the site will have.")
    for path in filter(is_local, options.sitemap):
        refuse_other_kind(Path(path))
    return Session(
        options, target, Scope(target.url or str(options.public_url), options.public_url)
    )
