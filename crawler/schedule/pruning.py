"""Forget the pages and checks that nothing leads to, on a site or in a build folder."""

import re
from contextlib import suppress

from crawler.net.build_folder import BuildFolder
from crawler.net.session import Session
from pipelines.checks.robots import robots_url
from pipelines.model.answers import CheckRequest
from pipelines.model.fault import Fault, Reason
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import PAGES, Kind
from pipelines.model.verdicts import ON_PURPOSE
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.store.reach import FolderPages, Reach

# If more of the known video pages than this loaded without a video, the site had a bad night.
_MOST_EMPTIED = 0.25
# With these reasons, visiting the page again is unlikely to give an entry.
_NOT_WORTH_A_VISIT = ON_PURPOSE - {Reason.LOCKED, Reason.EXCLUDED} | {
    *(Reason.NOINDEX, Reason.PAGE_BLOCKED, Reason.PAGE_UNKNOWN, Reason.URL_TOO_LONG),
}

# A zero byte means UTF-16, in which the tags cannot be searched for.
_SIGN_OF_A_PAGE = re.compile(rb"<(?:!doctype|html|head|title|body)[\s>]|\0", re.IGNORECASE)
# The first of those tags may follow a long comment.
_START_BYTES = 64 * 1024


def prune(store: Store, judge: Judge, session: Session, is_new_store: bool = False) -> None:
    """`is_new_store` if the published entries were found with other settings than this run's.

    A page that nothing leads to under these settings then does not stay for the sake of its video.
    """
    store.checks.keep(CheckRequest(Kind.ROBOTS, robots_url(session.scope.site)))
    store.checks.prune()
    store.sitemaps.forget_unnamed()
    if session.folder:
        reach = _reach_in_folder(store)
    elif is_new_store and not (store.tasks.pending(PAGES) or store.runs.coverage().unknown):
        reach = _reach_from_start(store, session.start_page)
    elif store.runs.current > 1 and not _was_bad_night(store):
        reach = _reach_on_site(store, judge, session.start_page)
    else:
        return
    # These stay for one more run, so that the guard can tell what became of their videos.
    for id_ in store.pages.emptied:
        reach.add(id_)
    reach.forget_the_rest()


def _was_bad_night(store: Store) -> bool:
    """Return whether so many videos vanished that a vanished link proves nothing."""
    tried, emptied = store.runs.known_tried()
    return emptied > tried * _MOST_EMPTIED


def _reach_from_start(store: Store, start_url: str | None) -> Reach:
    reach = Reach(store.db, store.tasks)
    reach.add_named(start_url)
    return reach


def _reach_on_site(store: Store, judge: Judge, start_url: str | None) -> Reach:
    """Find what the start page, a sitemap or a page with a video of its own leads to."""
    reach = _reach_from_start(store, start_url)
    for id_, url in reach.missed_video_pages():
        if id_ not in reach and (page := store.pages.get(url)) and _is_worth_a_visit(page, judge):
            reach.add(id_)
    return reach


def _reach_in_folder(store: Store) -> Reach:
    """Find what a first run over the folder would have found."""
    pages = FolderPages(store.db)
    pages.drop_unused_aliases()
    reach = Reach(store.db, store.tasks)
    reach.add_named()
    for id_ in pages.stand_ins():
        reach.add(id_)
    return reach


def _is_worth_a_visit(page: Page, judge: Judge) -> bool:
    return any(each.reason not in _NOT_WORTH_A_VISIT for each in judge.selected(page).verdicts)


def queue_files(store: Store, folder: BuildFolder) -> None:
    """Queue the folder's pages, and mark as gone those whose files were deleted."""
    pages = FolderPages(store.db)
    store.tasks.seed((url, None) for url in folder.page_urls())
    pages.unname_missing(store.runs.current)
    for id_, url in pages.queued_unnamed():
        # A limited run might not get to it.
        if not folder.file_for(url):
            store.pages.save(id_, Page(url, Outcome.GONE, 404))
            store.tasks.unqueue(id_)


def drop_fragments(store: Store, folder: BuildFolder) -> None:
    """Leave out the pieces of HTML that no page links to, such as partials."""
    pages = FolderPages(store.db)
    fragments = [(id_, url) for id_, url in pages.possible_fragments() if _is_fragment(url, folder)]
    # Some sites are written without any of the optional tags.
    if not fragments or all(_is_fragment(url, folder) for url in folder.page_urls()):
        return
    spellings = {url: _ids_of(folder.spellings_of(url), store) for _, url in fragments}
    linked = store.pages.linked_among(set().union(*spellings.values()))
    for id_, url in fragments:
        if url != folder.site and linked.isdisjoint(spellings[url]):
            store.pages.save(id_, Page(url, Outcome.NOT_A_PAGE, 200))
            store.runs.report(url, Fault("page-fragment", url))


def _ids_of(urls: set[str], store: Store) -> set[int]:
    return {id_ for url in urls if (id_ := store.tasks.find(Kind.PAGE, url))}


def _is_fragment(url: str, folder: BuildFolder) -> bool:
    if file := folder.file_for(url):
        with suppress(OSError), file.open("rb") as stream:
            return not _SIGN_OF_A_PAGE.search(stream.read(_START_BYTES))
    return False
