"""Work out what a page is about, once the site's template is taken away."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from pipelines.model.fault import Reason
from pipelines.model.page import Page
from pipelines.model.sighting import PageVideo, Region
from pipelines.selection.layers import PAGE
from pipelines.selection.template import Template
from pipelines.urls import is_home_url
from pipelines.values.plain_text import phrase


class Wording(NamedTuple):
    """A candidate for a title or a description."""

    text: str
    source: str
    # It is part of the site's template, and so a last resort.
    is_shared: bool = False


class Topic:
    """A page's own title and text."""

    def __init__(self, page: Page, template: Template, site: str) -> None:
        self.page = page
        self.template = template
        self.is_home = is_home_page(page, site, template)

    @cached_property
    def title(self) -> Wording | None:
        facts, template = self.page.facts, self.template
        headings = list(filter(None, (facts.heading, *facts.other_headings)))
        title = facts.title and template.without_site_name(facts.title)
        in_title = f" {phrase(facts.full_title)} "
        # The home page's title is the site's name, so any heading says more.
        before_title = [
            one
            for one in headings
            if self.is_home
            or (
                facts.heading_outranks_title
                and (one == facts.heading or f" {phrase(one)} " in in_title)
            )
        ]
        is_shared = any(map(template.has_title, filter(None, (title, facts.full_title))))
        own_title = [title] if title and not is_shared else []
        for name in (*before_title, *own_title, *headings):
            if not template.has_name(name):
                return Wording(name, PAGE)
        if last_resort := title or facts.heading:
            # The site's name is the home page's own title.
            return Wording(last_resort, PAGE, is_shared=not self.is_home)
        return None

    @property
    def own_title(self) -> str | None:
        return self.title.text if self.title and not self.title.is_shared else None

    @cached_property
    def own_text(self) -> str | None:
        """The first paragraph that is not template."""
        return next((x for x in self.page.facts.lead if not self.template.has_text(x)), None)

    def date(self, lastmod: str | None) -> str | None:
        """The date of its publication, or else of its last change if that is its own."""
        facts = self.page.facts
        is_shared = lastmod and not facts.lastmod and self.template.is_build_time(lastmod)
        return facts.published or (None if is_shared else lastmod)

    def text(self, text: str | None, source: str) -> list[Wording]:
        return [Wording(text, source, self.template.has_text(text))] if text else []

    def name(self, name: str | None, source: str) -> list[Wording]:
        return [Wording(name, source, self.template.has_name(name))] if name else []

    def only_video(self, furniture: Collection[int]) -> int | None:
        """The position of the page's one video, if it has just one and is no list."""
        videos = enumerate(self.page.videos)
        shown = {at: seen for at, seen in videos if in_content(seen) and at not in furniture}
        # Videos among comments and related posts do not compete with the page's own.
        own = [(at, seen) for at, seen in shown.items() if not _is_aside(seen)]
        if len(own) != 1 or self.page.facts.listing:
            return None
        [(position, seen)] = own
        # In these cases a video under a heading of its own is only one part of the page.
        is_general = self.is_home or self.page.facts.has_generic_title
        may_be_part = is_general or was_teaser(seen) or len(shown) > 1
        return None if may_be_part and any(card.titles for card in seen.cards) else position


def is_home_page(page: Page, site: str, template: Template) -> bool:
    """Whether it is the site's home page, or a translation of that."""
    is_root = is_home_url(page.url, site, page.facts.language)
    return is_root or page.url in template.translated_homes


def in_content(seen: PageVideo) -> bool:
    """Whether a video is anywhere but in the page's header, footer, sidebar or pop-ups."""
    return not seen.ignored and any(
        one.region != Region.FURNITURE for one in seen.shown or seen.sightings
    )


def was_teaser(seen: PageVideo) -> bool:
    """Whether its page shows it only as a teaser, though no other page turned out to have it."""
    return any(one.ignored is Reason.TEASER for one in seen.shown[:1])


def _is_aside(seen: PageVideo) -> bool:
    placements = [one.placement for one in seen.sightings if one.placement]
    return bool(placements) and all(placement.aside for placement in placements)
