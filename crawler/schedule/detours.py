"""Pages that redirect temporarily to a variant of themselves, as A/B tests and trackers do."""

from msgspec.structs import replace

from pipelines.model.page import Page
from pipelines.model.tasks import Kind
from pipelines.store import Store
from pipelines.urls import parameters, without_query


def undo_detours(store: Store) -> None:
    """Give each such page its variant's content, so that it is listed under its lasting URL."""
    for url in store.pages.temporary_redirects():
        chain = store.pages.redirect_chain(url)
        variant = store.pages.get(chain[-1])
        if variant and variant.videos and not variant.last_error and _stands_for(variant, url):
            id_, *detour = (store.tasks.id_of(Kind.PAGE, each) for each in chain)
            facts = replace(variant.facts, canonical=url)
            store.pages.save(id_, replace(variant, url=url, facts=facts), links=detour[:1])
            store.pages.set_canonical(detour[-1], url)


def _stands_for(variant: Page, url: str) -> bool:
    if variant.facts.canonical:
        return variant.facts.canonical == url
    same_path = without_query(variant.url) == without_query(url)
    return same_path and parameters(url).items() < parameters(variant.url).items()
