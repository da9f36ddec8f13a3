"""Leads, and the choice among them.

A lead is a list of unvisited pages that have something in common, such as a URL pattern or the
page that links to them. Leads of one kind that have fared alike share a tier. Each tier counts how
often its pages have lately had a video, so the crawl learns which kinds of lead pay on this site.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from operator import attrgetter

# The weight that a tier's past keeps at each new result.
_MEMORY = 0.95
# A tier drops its oldest lead beyond this. Those pages are still reached through their pattern.
_MOST_LEADS = 2_000
_LONGEST_WINNING_STREAK = 2
# A lead is tried this many times less readily each time its run of misses doubles.
_FADING = 6.0


class LeadKind(Enum):
    # Pages with one URL pattern.
    PATTERN = auto()
    # Pages in one sitemap.
    SITEMAP = auto()
    # Pages with one word in their URLs.
    WORD = auto()
    # Pages that one page links to.
    LINKS = auto()
    LINKS_OF_VIDEO_PAGE = auto()
    # Pages whose URLs sort next to a video page's.
    SORTED_BESIDE = auto()
    # Pages that were listed next to a video page, in a sitemap or among links.
    LISTED_BESIDE = auto()


# How readily each kind is tried before it has paid. These two cover the whole site.
_HOPE = {LeadKind.PATTERN: 8, LeadKind.LINKS: 4}


@dataclass(slots=True, eq=False)
class Lead:
    kind: LeadKind
    # Gives the id of the lead's next unvisited page, or None if there is none for now.
    next_page: Callable[[], int | None]
    # Whether it has led to a video.
    proven: bool = False
    # Pages in a row with a video or, if negative, without.
    streak: int = 0
    # Its pages that are being fetched.
    in_flight: int = 0
    tier: "Tier | None" = None


@dataclass(slots=True, eq=False)
class Tier:
    """Leads of one kind with a similar record, which take turns."""

    # What a lead of this tier is worth before anything is known.
    hope: float
    proven: bool
    leads: OrderedDict[Lead, None] = field(default_factory=OrderedDict)
    tries: int = 0
    recent_tries: float = 0
    recent_hits: float = 0

    @property
    def curiosity(self) -> float:
        """A bonus that shrinks with each try, so that every tier is sampled."""
        return self.hope / (1 + self.tries)

    @property
    def promise(self) -> float:
        """The recent share of pages with a video, plus that bonus."""
        return self.recent_hits / (1 + self.recent_tries) + self.curiosity


@dataclass(slots=True)
class Pick:
    """A chosen page, with the lead and tier that its result counts for."""

    page_id: int
    lead: Lead
    tier: Tier


class Leads:
    def __init__(self) -> None:
        self._tiers: dict[tuple[LeadKind, bool, int], Tier] = {}

    def add(self, lead: Lead) -> Tier:
        """Put a lead at the back of the tier that fits its record, unless it is in that tier."""
        # Unless a lead is on a winning streak, its pages in flight count as misses.
        streak = lead.streak if lead.streak > 0 else lead.streak - lead.in_flight
        level = streak if streak >= 0 else -streak.bit_length()
        key = lead.kind, lead.proven, level
        if not (tier := self._tiers.get(key)):
            hope = _HOPE.get(lead.kind, 1) * _FADING ** min(level, 0)
            tier = self._tiers[key] = Tier(hope, lead.proven)
        if tier is not lead.tier:
            self._remove(lead)
            lead.tier, tier.leads[lead] = tier, None
            if len(tier.leads) > _MOST_LEADS:
                self._remove(next(iter(tier.leads)))
        return tier

    def pick(self, explore: bool) -> Pick | None:
        """Take a page from the most promising tier or, to explore, from the least tried."""
        rank = attrgetter("curiosity" if explore else "promise")
        while tier := max((t for t in self._tiers.values() if t.leads), key=rank, default=None):
            while tier.leads:
                lead = next(iter(tier.leads))
                self._remove(lead)
                if page_id := lead.next_page():
                    tier.tries += 1
                    lead.in_flight += 1
                    self.add(lead)
                    return Pick(page_id, lead, tier)
        return None

    def assume_pick(self, lead: Lead, page_id: int) -> Pick:
        """Make the pick that a lead would have made of a page that was visited before."""
        tier = self.add(lead)
        lead.in_flight += 1
        return Pick(page_id, lead, tier)

    def settle(self, pick: Pick, has_video: bool, leads_on: bool) -> None:
        """Record how a pick ended. A page that leads on to new pages is no mark against a lead."""
        lead, tier = pick.lead, pick.tier
        lead.in_flight -= 1
        tier.recent_tries = tier.recent_tries * _MEMORY + 1
        tier.recent_hits *= _MEMORY
        if has_video:
            self.reward(pick)
        elif not leads_on:
            lead.streak = min(lead.streak, 0) - 1
        self.add(lead)

    def reward(self, pick: Pick) -> None:
        """Record that a pick had a video, or led to one."""
        pick.tier.recent_hits += 1
        pick.lead.streak = min(max(pick.lead.streak, 0) + 1, _LONGEST_WINNING_STREAK)
        self.prove(pick.lead)

    def prove(self, lead: Lead) -> None:
        """Give a lead a fresh start, because one of its pages has a video."""
        lead.proven, lead.streak = True, max(lead.streak, 0)
        self.add(lead)

    def _remove(self, lead: Lead) -> None:
        if lead.tier:
            del lead.tier.leads[lead]
            lead.tier = None
