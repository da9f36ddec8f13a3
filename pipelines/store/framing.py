"""Keep the videos of framed pages on the pages that frame them."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from pipelines.grouping.framed_videos import iframes_of, with_framed_videos
from pipelines.model.fault import Reason
from pipelines.model.page import Outcome, Page
from pipelines.model.tasks import Kind
from pipelines.store import Store
from pipelines.store.codec import encode
from pipelines.urls.providers import Providers

_MANY_LINKS = 6
_MOST_FRAMERS = 3
_FRAMING = """videos LIKE '%"framed":%' OR facts LIKE '%"iframes":%'"""
_FRAMED = f"""videos LIKE '%"ignored":"{Reason.FRAMED}"%'"""


def move_framed_videos(store: Store, providers: Providers) -> None:
    """Bring every framing page up to date. Either page may have changed without the other."""

    @lru_cache(maxsize=256)
    def page_at(url: str) -> Page | None:
        page = store.pages.get(store.pages.redirect_chain(url)[-1])
        return page if page and page.outcome is Outcome.OK else None

    targets = ({one.framed or "" for one in iframes_of(x)} for x in _pages_where(store, _FRAMING))
    framers = Counter(chain.from_iterable(targets))

    def framed_page_at(url: str) -> Page | None:
        """A gallery that many pages frame keeps its videos, so that they are judged once."""
        page = page_at(url)
        is_gallery = page and len(page.videos) > 1 and framers[url] > _MOST_FRAMERS
        return None if is_gallery else page

    shown: set[tuple[str, str]] = set()
    with store.db:
        for page in _pages_where(store, _FRAMING):
            if updated := with_framed_videos(page, framed_page_at, providers):
                _save(store, updated)
            framed = filter(None, (framed_page_at(one.framed or "") for one in iframes_of(page)))
            shown |= {(page.url, one.url) for one in framed}
        # Of two pages that frame each other, neither is the wrapper.
        inner = {url for outer, url in shown if (url, outer) not in shown}
        wrappers = {page.url for page in store.pages.at(inner) if _is_wrapper(store, page)}
        former = {page.url for page in _pages_where(store, _FRAMED)}
        for page in store.pages.at(sorted(wrappers | former)):
            wanted, other = (Reason.FRAMED, None) if page.url in wrappers else (None, Reason.FRAMED)
            if outdated := [video for video in page.videos if video.ignored == other]:
                for video in outdated:
                    video.ignored = wanted
                _save(store, page)


def _pages_where(store: Store, condition: str) -> Iterator[Page]:
    query = f"""
        SELECT (SELECT url FROM tasks WHERE tasks.id = pages.id)
        FROM pages LEFT JOIN sightings USING (id) WHERE {condition}
    """
    return store.pages.at([url for (url,) in store.db.execute(query)])


def _is_wrapper(store: Store, page: Page) -> bool:
    """A framed page with a menu, or with a heading and any link, is a page in its own right."""
    id_ = store.tasks.id_of(Kind.PAGE, page.url)
    links = len(set(store.pages.links_of(id_)) - {id_}) - len(iframes_of(page))
    return links < (1 if page.facts.heading else _MANY_LINKS)


def _save(store: Store, page: Page) -> None:
    """Replace a page's facts and videos, and leave the record of its visit alone."""
    id_ = store.tasks.id_of(Kind.PAGE, page.url)
    store.db.execute("UPDATE pages SET facts = ? WHERE id = ?", (encode(page.facts), id_))
    if page.videos:
        store.db.execute("REPLACE INTO sightings VALUES (?, ?)", (id_, encode(page.videos)))
    else:
        store.db.execute("DELETE FROM sightings WHERE id = ?", (id_,))
