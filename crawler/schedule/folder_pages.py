"""Keep the stored pages of a build folder in step with its files."""

import re
from contextlib import suppress

from crawler.net.folder import BuildFolder
from pipelines.model.fault import Fault
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import Kind
from pipelines.store import Store
from pipelines.store.folder import FolderPages

# A zero byte means UTF-16, in which the tags cannot be searched for.
_SIGN_OF_A_PAGE = re.compile(rb"<(?:!doctype|html|head|title|body)[\s>]|\0", re.IGNORECASE)
# The first of those tags may follow a long comment.
_START_BYTES = 64 * 1024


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
