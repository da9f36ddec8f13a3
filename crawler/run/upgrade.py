"""Finish the migration of a state of version 1 or 2. No other code knows of those versions.

The schema's migration only sets their tables aside, because filling the new ones takes the
user's settings and, for version 1, the judge.
"""

import hashlib
import json
import re
import time
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import msgspec

from crawler.config.options import Options
from crawler.config.recorded import with_crawl_settings, without_secret_values
from crawler.config.secrets import split_provider_secrets
from crawler.run.judging import Judging
from crawler.run.ownership import staging_sites
from crawler.run.viewpoint import Viewpoint
from exporters.audit.changes import LastAudit
from exporters.audit.standings import TrackedVideo
from exporters.formats import FORMATS
from exporters.publish.destination import for_format
from pipelines.errors import UsageError
from pipelines.history.snapshot import Snapshot
from pipelines.model.file_records import MERGED, FileRecord, Setup, Tally
from pipelines.model.results import Result, results_of
from pipelines.model.tasks import PAGES
from pipelines.model.verdicts import ON_PURPOSE, Status
from pipelines.model.video import Entry
from pipelines.rules import RULES
from pipelines.store import Store
from pipelines.store.audits import Reported
from pipelines.store.codec import decode, encode
from pipelines.store.state import SiteState
from pipelines.urls.providers import Providers

# Version 1 did not record which rules an audit tested.
_UNKNOWN_TO_VERSION_1 = {
    "thumbnail-transparent", "thumbnail-denied", "thumbnail-noindex", "media-denied",
    "media-noindex", "upload-date-without-zone", "override-row-skipped", "wrapper-blocked",
    "watch-url-in-iframe", "past-fetch-limit", "player-hidden", "player-outside-viewport",
    "player-too-small", "player-too-tall", "implausible-date", "player-is-watch-page",
    "selector-unmatched", "listed-nowhere", "thumbnail-needs-referer", "media-needs-referer",
    "pattern-unmatched", "list-unmatched", "player-file-dead", "invalid-broadcast", "invalid-clip",
    "invalid-seek-action", "nosnippet-with-key-moments",
}  # fmt: skip

_Old = dict[str, Any]


def upgrade(state: SiteState) -> None:
    """Convert what the old tables hold. Call it in the transaction that drops them."""
    _Upgrade(state).run()


class _Upgrade:
    def __init__(self, state: SiteState) -> None:
        self._state = state
        self._main = main = state.main
        rows = main.db.execute("SELECT record FROM old_destinations")
        self._destinations: list[_Old] = [json.loads(record) for (record,) in rows]
        self._audit: _Old | None = self._meta("audit-setup")
        # For each new store, the suffix of its file.
        self._suffixes: dict[str, str] = {}

    def run(self) -> None:
        # The destination with most publications keeps a shared store, and the others get copies.
        olds = sorted(self._destinations, key=lambda old: -len(old.get("history", ())))
        crawls = {
            old["id"]: self._setup(_as_crawled(old["attempted"]), old["id"], with_store=True)
            for old in olds
            if old.get("attempted") and old.get("source") is None
        }
        audit = self._audit and self._setup(self._audit, "audit", with_store=True)
        self._main.db.execute("PRAGMA secure_delete = ON")
        for hash_, suffix in self._suffixes.items():
            self._state.note_use(hash_, suffix)
        for old in olds:
            self._add_files(old, crawls.get(old["id"]))
        if audit:
            self._state.note_audit(audit)
        for old in filter(None, [*(each.get("attempted") for each in olds), self._audit]):
            self._move_audit_history(old)
        self._main.forget("view")
        self._main.forget("version-1-view")

    def _setup(self, old: _Old, owner: str, with_store: bool = False) -> Setup:
        settings, viewpoint = self._settings(old), self._viewpoint(old)
        hash_ = viewpoint.store(settings, owner)
        if with_store and hash_ not in self._suffixes:
            self._adopt_store(hash_, old)
        settings = without_secret_values(settings) | dict.fromkeys(viewpoint.credentials, True)
        return Setup(settings, old.get("sources", {}), hash_, viewpoint.source)

    def _settings(self, old: _Old) -> dict[str, Any]:
        settings = {name: value for name, value in old.get("settings", {}).items() if value}
        if "overrides" in settings:
            settings["overrides"] = [settings["overrides"]]
        if "providers" in settings:
            settings["providers"] = split_provider_secrets(settings["providers"])[0]
        return settings

    def _viewpoint(self, old: _Old) -> Viewpoint:
        if (view := old.get("view")) is not None:
            credentials = {
                f"{option}_secret" if option in ("target", "sitemap") else option: names
                for option, names in view.get("credentials", {}).items()
            }
            start = view.get("settings", {}).get("start", "")
            return Viewpoint(view.get("source", "site"), view.get("host", ""), start, credentials)
        credentials = self._version_1_credentials(old)
        copies = staging_sites(self._main, str(self._main.site))
        if not old["settings"].get("public_url"):
            return Viewpoint("site", "", "", credentials)
        host = urlsplit(copies[0]).hostname or "" if copies else ""
        return Viewpoint("copy" if copies else "folder", host, "", credentials)

    def _version_1_credentials(self, old: _Old) -> dict[str, list[str]]:
        """Version 1 kept only a hash of its options, so try the ones that it may have had."""
        settings, stored = old["settings"], self._meta("version-1-view")
        known = (
            settings.get("providers") or {},
            settings.get("public_url"),
            bool(settings.get("staging")),
        )
        guesses: dict[tuple[str, ...], dict[str, list[str]]] = {
            (): {},
            ("Authorization",): {"auth": ["password"]},
        }
        for headers, render in product(guesses, ("never", "auto", "always")):
            ingredients = repr((2, *known, render, None, None, list(headers)))
            if hashlib.sha256(ingredients.encode()).hexdigest()[:8] == stored:
                return guesses[headers]
        # It had a cookie, a header, or a user agent that may have opened as much.
        return {"header": ["unknown"]}

    def _old_suffix(self, old: _Old) -> str:
        view = old.get("view")
        if view is None:
            is_apart = old is self._audit and Path(f"{self._state.path}.audit").exists()
            return ".audit" if is_apart else ""
        names = {"source": "site", "settings": {}, "credentials": {}, "owner": "", "host": ""}
        parts = json.dumps([view.get(*each) for each in names.items()], sort_keys=True)
        key = hashlib.sha256(parts.encode()).hexdigest()[:12]
        return "" if key == self._meta("view") else f".view-{key}"

    def _old_store(self, old: _Old) -> Store | None:
        suffix = self._old_suffix(old)
        return (
            self._state.store_at(suffix) if Path(f"{self._state.path}{suffix}").exists() else None
        )

    def _adopt_store(self, hash_: str, old: _Old) -> None:
        if not (store := self._old_store(old)):
            return
        suffix = self._old_suffix(old)
        if suffix in self._suffixes.values():
            suffix = f".view-{hash_}"
            store.db.backup(self._state.store_at(suffix).db)
        self._suffixes[hash_] = suffix

    def _add_files(self, old: _Old, crawl: Setup | None) -> None:
        if old["id"] == "" and crawl:
            self._add_version_1_crawl(old, crawl)
            return
        place = old.get("place") or {"out": next(iter(old.get("names", ())), "")}
        formats = [name for name in FORMATS if name in place.get("formats", ())]
        lead = MERGED if place.get("merge_into") else "sitemap"
        if lead == MERGED:
            formats = [MERGED, *(name for name in formats if name != "sitemap")]
        # The record describes the last run, which may have been an export beside the sitemap.
        for number, format in enumerate(dict.fromkeys([*([lead] if crawl else ()), *formats])):
            first_name = place["merge_into"] if format == MERGED else place["out"]
            record = FileRecord(
                old["id"] + (format if number else ""),
                format,
                names=[first_name, *old.get("names", ())],
                out=[place["out"], *old.get("names", ())],
                used_at=time.time(),
                crawled_at=old.get("crawled_at", 0),
                refused=old.get("refused", False) and not number,
                crawl=None if number else crawl,
            )
            if format in formats or not formats:
                self._add_listings(record, old)
            if old.get("published"):
                self._add_publication(record, old, place, formats)
            self._state.files.save(record)
        if crawl and (store := self._old_store(old["attempted"])):
            query = "SELECT finding FROM old_findings WHERE scope = ?"
            found = [text for (text,) in store.db.execute(query, (old["id"],))]
            Reported(self._main, old["id"]).replace_findings(found)

    def _add_publication(
        self, record: FileRecord, old: _Old, place: _Old, formats: list[str]
    ) -> None:
        setup, given = self._setup(old["published"], old["id"]), old["published"].get("given", {})
        if record.format not in formats:
            # An export's own flags were never meant for the sitemap beside it.
            crawled = self._setup(_as_crawled(old["published"]), old["id"])
            record.setup = for_format(crawled, record.format)
            return
        setup.settings |= {"gzip": True} if place.get("gzip") else {}
        setup.own = (
            None
            if old.get("source") is None and not given
            else self._settings({"settings": given}) | {"gzip": True}
        )
        record.setup = for_format(setup, record.format)
        record.site, record.output_url = place["site"], place["output_url"]
        if record.format == formats[0]:
            record.url, record.hashes = place["sitemap_url"], old.get("files", {})
            record.tallies = msgspec.convert(old.get("history", []), list[Tally])
        if record.crawl and place.get("gzip"):
            record.crawl.settings["gzip"] = True

    def _add_listings(self, record: FileRecord, old: _Old) -> None:
        providers = Providers(self._settings(old.get("published") or {}).get("providers", {}))
        query = "SELECT entry FROM old_entries WHERE destination = ?"
        with closing(Snapshot()) as snapshot:
            for (entry,) in self._main.db.execute(query, (old["id"],)):
                snapshot.add(decode(entry, Entry), providers)
            self._keep(record, snapshot)

    def _add_version_1_crawl(self, old: _Old, crawl: Setup) -> None:
        """It named no folder and kept no entries, and all its runs shared their pages."""
        record = FileRecord("version-1", "sitemap", used_at=time.time(), crawl=crawl)
        record.tallies = msgspec.convert(old.get("history") or [], list[Tally])
        if self._old_suffix(old["attempted"]) == "" and (recipe := self._meta("version-1-view")):
            # These pages were last read by a run with other options, such as a cookie.
            query = "DELETE FROM sightings WHERE id IN (SELECT id FROM pages WHERE recipe != ?)"
            self._main.db.execute(query, (recipe,))
        if record.tallies and not crawl.access and (results := self._results(crawl, self._main)):
            with closing(
                Snapshot.of(x.listing(x.video) for x in results if not x.reason)
            ) as listed:
                self._keep(record, listed)
        self._state.files.save(record)

    def _keep(self, record: FileRecord, snapshot: Snapshot) -> None:
        if snapshot.size:
            record.snapshot = snapshot.digest
            self._state.files.save_listings(snapshot.digest, snapshot.rows())

    def _results(self, setup: Setup, store: Store, publishes: bool = True) -> list[Result]:
        options = with_crawl_settings(Options(), setup, self._state.path)[0]
        try:
            judging = Judging(options, publishes)
        except UsageError:
            judging = Judging(replace(options, overrides=()), publishes)
        pages = judging.judge(store, str(store.site)).pages()
        return [result for judged in pages for result in results_of(judged)]

    def _move_audit_history(self, old: _Old) -> None:
        store = self._old_store(old)
        if not (store and (at := store.recall("audited_at", str))):
            return
        reported = Reported(self._main, self._viewpoint(old).audit_series(self._settings(old)))
        if (known := reported.last_audit(LastAudit)) and known.at > at:
            return

        def column(query: str) -> list[str]:
            return [text for (text,) in store.db.execute(query)]

        reported.replace_findings(column("SELECT finding FROM old_findings WHERE scope = 'audit'"))
        last = store.recall("last-audit", _Old) or {}
        if last:
            videos = map(
                _audited_video, map(json.loads, column("SELECT video FROM old_audit_videos"))
            )
            pages = column("SELECT url FROM old_audit_pages")
        else:
            videos = map(
                _as_audited, self._results(self._setup(old, "audit"), store, publishes=False)
            )
            pages, last = (
                list(store.pages.answered()),
                {"has_seen_all": not store.tasks.pending(PAGES)},
            )
        reported.replace_videos([encode(x) for x in videos if x.status is not Status.LEFT_OUT])
        reported.note_pages_read(pages, is_partial=False)
        rules = last.get("rules") or sorted(RULES.keys() - _UNKNOWN_TO_VERSION_1)
        told = {"at": at, "rules": rules, "is_older": True}
        reported.note_audit(msgspec.convert({"totals": None} | last | told, LastAudit))

    def _meta(self, key: str) -> Any:
        row = self._main.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else None


def _as_crawled(old: _Old) -> _Old:
    """Take out of a folder's settings those that its last export was given."""
    settings, given = dict(old.get("settings", {})), old.get("given", {})
    excluded = [
        each for each in settings.get("exclude") or () if each not in given.get("exclude", ())
    ]
    kept = {name: value for name, value in settings.items() if name not in given}
    return old | {"settings": kept | {"exclude": excluded}}


def _audited_video(old: _Old) -> TrackedVideo:
    video = {"title": old.get("title") or None, "thumbnail_loc": old.get("thumbnail")}
    checks = old.get("unverified", "").replace("video embedding", "host")
    unverified = re.sub(r"thumbnail|media", r"\g<0>-check", checks)
    new = {"loc": old["url"], "video": video, "keys": old.get("keys") or [old["video"]]}
    return msgspec.convert(old | new | {"unverified": unverified}, TrackedVideo)


def _as_audited(result: Result) -> TrackedVideo:
    status = Status.HELD_BACK if result.reason else Status.INDEXABLE
    is_left_out = result.reason in ON_PURPOSE or not result.keys
    return TrackedVideo(
        result.loc, result.video, result.keys, status=Status.LEFT_OUT if is_left_out else status
    )
