"""Judge a teaser by the page that it links to."""

from msgspec.structs import replace

from pipelines.model.page import Outcome, Page
from pipelines.model.reasons import Objection, Reason
from pipelines.model.sighting import PageVideo
from pipelines.selection.linked_pages import LinkedPage, LinkedPages
from pipelines.values.phrases import phrase

# The site or the user means to keep such a page's video out of search.
_WITHHELD = (Reason.NOINDEX, Reason.PAGE_BLOCKED, Reason.EXCLUDED, Reason.EXPIRED)


def with_stranded_teasers(page: Page, pages: LinkedPages) -> Page:
    """Count as the page's own each teaser whose linked page turns out to have no video."""
    if not any(map(is_whole_video_teaser, page.videos)):
        return page
    videos = [replace(x, ignored=None) if _is_stranded(x, pages) else x for x in page.videos]
    return replace(page, videos=videos)


def is_whole_video_teaser(seen: PageVideo) -> bool:
    """A teaser that plays a file is mostly a short preview, but one that names a host is not."""
    return seen.ignored is Reason.TEASER and bool(seen.provider and _link_of(seen))


def teased_page(page: Page, seen: PageVideo, pages: LinkedPages) -> LinkedPage | None:
    """The other page with this video, if the video's card is a teaser for that page."""
    target = pages.behind_link(link) if (link := _link_of(seen)) else None
    if not (target and target.page) or target.url == page.url or target.keys.isdisjoint(seen.keys):
        return None
    facts = target.page.facts
    if page.facts.listing or facts.listing:
        return target if page.facts.listing else None
    # An article may link to any page from beside its one video.
    names = {phrase(title) for card in seen.cards for title in card.titles}
    is_named = not names.isdisjoint((phrase(facts.heading), phrase(facts.title)))
    return target if is_named or len(page.videos) > len(target.page.videos) else None


def withheld_objection(page: Page, seen: PageVideo, pages: LinkedPages) -> Objection | None:
    """A list must not publish the video of a post that is itself closed to search."""
    target = teased_page(page, seen, pages)
    if not target or target.closed not in _WITHHELD:
        return None
    reason = Reason.EXCLUDED if target.closed is Reason.EXCLUDED else Reason.TEASER
    return reason, f"It belongs on {target.url}, which is not listed."


def _link_of(seen: PageVideo) -> str | None:
    return next((card.link for card in seen.cards if card.link), None)


def _is_stranded(seen: PageVideo, pages: LinkedPages) -> bool:
    if not is_whole_video_teaser(seen):
        return False
    target = pages.behind_link(_link_of(seen) or "")
    if target.keys or not target.page or target.page.outcome is not Outcome.OK:
        return False
    facts = target.page.facts
    return not (target.closed or facts.script_built or facts.unresolved_player or facts.truncated)
