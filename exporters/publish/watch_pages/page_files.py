"""Work out which watch pages to write and to delete. No file without vidmap's mark is touched."""

from collections import Counter
from collections.abc import Iterator

from exporters.publish.destination import Destination
from exporters.publish.folders import Folder
from exporters.publish.remote import open_folder
from exporters.publish.staging import File
from exporters.publish.watch_pages.rendering import PageRenderer
from pipelines.errors import RefusedError
from pipelines.history.results_table import Results
from pipelines.history.snapshot import Snapshot
from pipelines.history.watch_page_rows import is_page_name
from pipelines.model.page import Outcome
from pipelines.model.results import Listing, WatchPageSource
from pipelines.model.sighting import MARK_WITHIN, MARKED_PAGE
from pipelines.model.tasks import Kind
from pipelines.store import Store

# The second is for a site that has a page of its own under the first.
_INDEX_NAMES = ("index.html", "all-videos.html")


class WatchPageFiles:
    """Renders every page at once, so that a bad template or a taken name stops the run early."""

    def __init__(
        self, destination: Destination, listings: Snapshot, results: Results, store: Store
    ) -> None:
        self._plan = plan = destination.plan
        self._destination = destination
        self._listings, self._results, self._store = listings, results, store
        self._folder = open_folder(plan.out)
        # The pages belong to a sitemap that this run does not write, so it only adds to them.
        beside = destination.sitemap_beside
        self._is_guest = bool(beside and beside.setup and "watch_pages" in beside.setup.settings)
        self._outdated: list[str] = []
        self._index: tuple[str, bytes] | None = None
        self.count = 0
        self.index_url: str | None = None
        wanted = self._check_pages() if plan.watch_pages else set()
        self._obsolete = list(self._own_files_but(wanted))
        self.written = list(map(self._folder.path_of, self._outdated))
        self.deleted = list(map(self._folder.path_of, self._obsolete))

    def files(self) -> Iterator[tuple[Folder, File]]:
        """Give the pages that are new or have changed."""
        if self._plan.watch_pages:
            self._folder.sweep(self._plan.watch_pages)
        for name in self._outdated:
            if self._index and name == self._index[0]:
                content = self._index[1]
            else:
                content = self._rendered(self._listings.at(self._plan.output_url + name)[0])
            yield self._folder, File(name, [content].copy)

    def remove_obsolete(self) -> None:
        for name in self._obsolete:
            self._folder.remove(name)

    def _pages(self) -> Iterator[Listing]:
        return (each for each in self._listings if each.shown_on)

    def _check_pages(self) -> set[str]:
        """Note the pages that are out of date, and give the names of all that are wanted."""
        plan = self._plan
        self._renderer = PageRenderer(plan.watch_template, plan.timezone)
        names = (f"{plan.watch_pages}/{name}" for name in _INDEX_NAMES)
        index = next(filter(self._is_free, names), None)
        if not index:
            raise self._taken(f"{plan.watch_pages}/{_INDEX_NAMES[0]}")
        self._index_url = plan.output_url + index.removesuffix(_INDEX_NAMES[0])
        wanted, languages = set(), Counter[str]()
        for listing in self._pages():
            if self._results.judge.is_closed_to_google(listing.loc):
                raise RefusedError(
                    f"robots.txt closes {listing.loc} to Googlebot. Nothing was replaced."
                    "\nAllow that folder, or give --watch-pages another path."
                )
            wanted.add(name := listing.loc.removeprefix(plan.output_url))
            languages[self._source(listing).language or ""] += 1
            self._note(name, self._rendered(listing))
        self.count = len(wanted)
        if wanted and not self._is_guest:
            newest = sorted(
                self._pages(), key=lambda x: x.video.publication_date or "", reverse=True
            )
            content = self._renderer.index(self._index_url, languages.most_common(1)[0][0], newest)
            self._index, self.index_url = (index, content), self._index_url
            self._note(index, content)
            wanted.add(index)
        return wanted

    def _note(self, name: str, content: bytes) -> None:
        if not self._folder.holds(File(name, [content].copy)):
            exists = self._folder.exists(name)
            if exists and not self._is_marked(name):
                raise self._taken(name)
            if not (exists and self._is_guest):
                self._outdated.append(name)

    def _rendered(self, listing: Listing) -> bytes:
        source = self._source(listing)
        captions = source.captions and self._store.checks.get(Kind.CAPTIONS, source.captions)
        pages = self._store.pages.at(listing.shown_on)
        articles = [(x.url, x.facts.heading or x.facts.title or x.url) for x in pages]
        transcript = captions.text if captions else ""
        return self._renderer.page(listing, source, transcript, articles, self._index_url)

    def _source(self, listing: Listing) -> WatchPageSource:
        result = self._results.of(listing)
        return (result and result.page_source) or WatchPageSource(None)

    def _is_free(self, name: str) -> bool:
        """A site's software may serve a page at the URL, though no file lies there."""
        if self._folder.exists(name):
            return self._is_marked(name)
        url = self._plan.output_url + name.removesuffix(_INDEX_NAMES[0])
        pages = self._store.pages.at([url, url.rstrip("/")])
        return not any(x.outcome is Outcome.OK and not x.facts.generated for x in pages)

    def _is_marked(self, name: str) -> bool:
        with self._folder.open(name) as stream:
            return MARKED_PAGE.search(stream.read(MARK_WITHIN)) is not None

    def _own_files_but(self, wanted: set[str]) -> Iterator[str]:
        """Give vidmap's pages in the folder, and in the one that the last publication used."""
        earlier = self._destination.record.setup
        folders = {self._plan.watch_pages, earlier and earlier.settings.get("watch_pages")} - {None}
        for folder in () if not folders or self._is_guest else sorted(map(str, folders)):
            for name in self._folder.names(folder):
                is_named = is_page_name(name) or name.rpartition("/")[2] in _INDEX_NAMES
                if (
                    is_named
                    and name not in wanted
                    and self._folder.exists(name)
                    and self._is_marked(name)
                ):
                    yield name

    def _taken(self, name: str) -> RefusedError:
        return RefusedError(
            f"{self._folder.path_of(name)} is not a page that vidmap wrote. Nothing was replaced."
            "\nMove it away, or give --watch-pages another path."
        )
