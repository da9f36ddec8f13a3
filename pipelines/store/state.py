"""A site's whole state: the main file, and a file beside it for each further view of the site.

The main file holds the record of every destination, and the pages of one view.
"""

import glob
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from pipelines.model.destination import Destination, Setup, View
from pipelines.store import Store
from pipelines.store.codec import decode_with_paths, encode_with_paths
from pipelines.store.database import delete_database, reporting_state_errors, set_aside_if_damaged
from pipelines.store.destinations import KEPT_FOR, Destinations
from pipelines.store.locks import hold

_VIEW = "view"
# Version 1 stored only a hash of the options with which it read the pages.
_VERSION_1_VIEW = "version-1-view"


class SiteState:
    def __init__(self, path: Path, opened: ExitStack, heals: bool, is_default: bool) -> None:
        self.path = path
        self._opened = opened
        self._heals = heals
        self.main = self._open(path, is_default)
        self.destinations = Destinations(self.main.db)

    def saved_store(self, view: View | None) -> Store | None:
        """Open the pages that were seen under a view, if any were."""
        if view is None or self.main.recall(_VIEW, str) == view.key:
            return self.main
        return self._open(self._path_of(view)) if self._path_of(view).exists() else None

    def store_for(self, view: View, version_1_key: str, destination: str | None = None) -> Store:
        """Open the store that a run under this view is to fill. Call `assign` before saving in it.

        A destination whose settings change keeps the main file, unless another one uses it too.
        """
        main, path = self.main, self._path_of(view)
        if store := self.saved_store(view):
            return store
        if not main.site or main.recall(_VERSION_1_VIEW, str) == version_1_key:
            return main
        users = self._users_of_main()
        if [each.id for each in users] == [destination]:
            if not users[0].view or users[0].view.sees_beyond(view):
                main.forget_pages()
                main.commit()
            return main
        if destination is None:
            self._take_over_version_1_audit(path, version_1_key)
        return self._open(path)

    def assign(self, store: Store, view: View | None) -> None:
        store.remember(_VIEW, view and view.key)
        store.forget(_VERSION_1_VIEW)

    def last_audit(self) -> Setup | None:
        row = self.main.db.execute("SELECT value FROM meta WHERE key = 'audit-setup'").fetchone()
        return decode_with_paths(row[0], Setup) if row else None

    def note_audit(self, setup: Setup) -> None:
        query = "REPLACE INTO meta VALUES ('audit-setup', ?)"
        self.main.db.execute(query, (encode_with_paths(setup),))

    def tidy(self) -> None:
        """Delete what is kept for destinations and views that have long been unused."""
        views = [each.view for each in self.destinations.retire_unused()]
        views.append((self.last_audit() or Setup()).view)
        in_use = {self._path_of(view) for view in views if view}
        ever_used = {self._path_of(each.view) for each in self.destinations.all() if each.view}
        for path in self.path.parent.glob(f"{glob.escape(self.path.name)}.view-{'[0-9a-f]' * 12}"):
            is_old = path.stat().st_mtime < time.time() - KEPT_FOR
            if path not in in_use and (is_old or path in ever_used):
                delete_database(path)

    def _users_of_main(self) -> list[Destination]:
        key = self.main.recall(_VIEW, str)
        users = self.destinations.crawled()
        return [each for each in users if (each.view and each.view.key) == key]

    def _take_over_version_1_audit(self, path: Path, version_1_key: str) -> None:
        """Version 1 kept an audit that saw other pages than the crawl in NAME.audit."""
        old = self.path.with_name(f"{self.path.name}.audit")
        if old.exists():
            with reporting_state_errors(old), closing(Store.open(old)) as store:
                is_same = store.recall(_VERSION_1_VIEW, str) == version_1_key
            if is_same:
                old.rename(path)

    def _path_of(self, view: View) -> Path:
        return self.path.with_name(f"{self.path.name}.view-{view.key}")

    def _open(self, path: Path, is_own_name: bool = True) -> Store:
        self._opened.enter_context(reporting_state_errors(path))
        if self._heals:
            set_aside_if_damaged(path, is_own_name)
        return self._opened.enter_context(closing(Store.open(path)))


@contextmanager
def open_state(
    path: Path, holder: str | None = None, heals: bool = False, is_default: bool = False
) -> Iterator[SiteState]:
    """Open a state and, if `holder` names this run, lock it.

    `heals` sets damaged files aside. `is_default` says that vidmap chose the path itself, so
    that whatever lies there is its own.
    """
    with ExitStack() as opened:
        if holder:
            opened.enter_context(hold(path.with_name(f"{path.name}.lock"), holder))
        yield SiteState(path, opened, heals, is_default)
