"""Judge a teaser by the page that it links to."""

from msgspec.structs import replace

from pipelines.model.fault import Objection, Reason
from pipelines.model.page import Outcome, Page
from pipelines.model.sighting import PageVideo
from pipelines.selection.linked_pages import LinkedPage, LinkedPages
from pipelines.values.plain_text import phrase

# The site or the user means to keep such a page's video out of search.
_WITHHELD = (Reason.NOINDEX, Reason.PAGE_BLOCKED, Reason.EXCLUDED, Reason.EXPIRED)


def with_teasers_checked(page: Page, pages: LinkedPages) -> Page:
    """Correct what the page's links suggested, where the linked pages turn out to have no video.

    A teaser for such a page is the page's own video, and does not make the page a list.
    """
    stranded = [_leads_to_no_video(seen, pages) for seen in page.videos]
    if not any(stranded):
        return page
    videos = [
        replace(seen, ignored=None) if is_stranded and is_whole_video_teaser(seen) else seen
        for seen, is_stranded in zip(page.videos, stranded, strict=True)
    ]
    others = (seen for seen, is_stranded in zip(videos, stranded, strict=True) if not is_stranded)
    listing = page.facts.listing and any(map(_link_of, others))
    return replace(page, videos=videos, facts=replace(page.facts, listing=listing))


def is_whole_video_teaser(seen: PageVideo) -> bool:
    """A teaser that plays a file is mostly a short preview, but one that names a host is not."""
    return seen.ignored is Reason.TEASER and bool(seen.provider and _link_of(seen))


def teased_page(page: Page, seen: PageVideo, pages: LinkedPages) -> LinkedPage | None:
    """The other page with this video, if the video's card is a teaser for that page."""
    target = _with_video(_link_of(seen), page, seen, pages)
    if target and target.page and (page.facts.listing or _is_advertised(page, seen, target.page)):
        return target
    target = _with_video(next((card.post for card in seen.cards), None), page, seen, pages)
    return target if target and target.page and not target.page.facts.listing else None


def _with_video(
    link: str | None, page: Page, seen: PageVideo, pages: LinkedPages
) -> LinkedPage | None:
    target = pages.behind_link(link) if link else None
    return (
        target
        if target and target.url != page.url and not target.keys.isdisjoint(seen.keys)
        else None
    )


def _is_advertised(page: Page, seen: PageVideo, target: Page) -> bool:
    """An article may link to any page from beside its video, so a link alone is too little."""
    names = {phrase(title) for card in seen.cards for title in card.titles}
    is_named = not names.isdisjoint((phrase(target.facts.heading), phrase(target.facts.title)))
    return not target.facts.listing and (is_named or len(page.videos) > len(target.videos))


def withheld_objection(page: Page, seen: PageVideo, pages: LinkedPages) -> Objection | None:
    """A list must not publish the video of a post that is itself closed to search."""
    target = teased_page(page, seen, pages)
    if not target or target.closed not in _WITHHELD:
        return None
    reason = Reason.EXCLUDED if target.closed is Reason.EXCLUDED else Reason.TEASER
    return reason, f"It belongs on {target.url}, which is not listed."


def leads_to_another_video(seen: PageVideo, pages: LinkedPages) -> bool:
    """Whether it is a teaser whose page shows some other video instead."""
    if not is_whole_video_teaser(seen):
        return False
    keys = pages.behind_link(_link_of(seen) or "").keys
    return bool(keys) and keys.isdisjoint(seen.keys)


def _link_of(seen: PageVideo) -> str | None:
    return next((card.link for card in seen.cards if card.link), None)


def _leads_to_no_video(seen: PageVideo, pages: LinkedPages) -> bool:
    if not (link := _link_of(seen)):
        return False
    target = pages.behind_link(link)
    if target.keys or not target.page or target.page.outcome not in (Outcome.OK, Outcome.GONE):
        return False
    facts = target.page.facts
    return not (target.closed or facts.script_built or facts.unresolved_player or facts.truncated)
