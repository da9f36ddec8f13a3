"""Temporary redirects that prove something: to a variant of the page, or to an error page."""

from collections.abc import Iterator

from msgspec.structs import replace

from crawler.fetch.url_shapes import split_filters
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import Kind
from pipelines.store import Store
from pipelines.urls import parameters


def settle_deletions(store: Store) -> None:
    """A page that redirects to one that answers 404 is as gone as if it answered so itself."""
    for page in store.pages.at(store.pages.temporary_redirects()):
        target = store.pages.redirect_chain(page.url)[-1]
        end = store.pages.get(target) if page.last_error else None
        if (
            end
            and end.outcome is Outcome.GONE
            and not (end.last_error or store.tasks.is_pending(target))
        ):
            gone = Page(page.url, Outcome.GONE, end.status)
            store.pages.save(store.tasks.id_of(Kind.PAGE, page.url), gone)


def undo_detours(store: Store) -> None:
    """Give a page the content of the variant that an A/B test or a tracker sends it to."""
    detours = list(_detours(store))
    # A variant that names no canonical is a page in its own right if the site links to it.
    linked = store.pages.linked_among(
        {ids[-1] for _, ids, is_declared in detours if not is_declared}
    )
    for urls, ids, is_declared in detours:
        if (is_declared or ids[-1] not in linked) and (variant := store.pages.get(urls[-1])):
            facts = replace(variant.facts, canonical=urls[0])
            store.pages.save(ids[0], replace(variant, url=urls[0], facts=facts), links=ids[1:2])
            store.pages.set_canonical(ids[-1], urls[0])


def _detours(store: Store) -> Iterator[tuple[list[str], list[int], bool]]:
    """Yield each detour's URLs and ids, and whether its end names its start as canonical."""
    for url in store.pages.temporary_redirects():
        urls = store.pages.redirect_chain(url)
        variant = store.pages.get(urls[-1])
        if variant and variant.videos and not variant.last_error and _stands_for(variant, url):
            ids = [store.tasks.id_of(Kind.PAGE, each) for each in urls]
            yield urls, ids, bool(variant.facts.canonical)


def _stands_for(variant: Page, url: str) -> bool:
    if variant.facts.canonical:
        # A canonical that only forgets the final slash is a mistake, which the audit reports.
        return variant.facts.canonical == url and variant.url.rstrip("/") != url.rstrip("/")
    subjects = {split_filters(each)[0].removesuffix("?") for each in (url, variant.url)}
    return len(subjects) == 1 and parameters(url).items() < parameters(variant.url).items()
