"""Order the pages that were never visited so that those with videos come first."""

import re
from array import array
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from random import Random
from zlib import crc32

from crawler.schedule.estimate import NewPageVisits
from crawler.schedule.leads import Lead, LeadKind, Leads, Pick
from pipelines.model.page import Page
from pipelines.store.backlog import Backlog
from pipelines.urls import path_and_query
from pipelines.urls.sections import pattern_of

# Of this many pages, one is the page that has waited longest and one tries a neglected lead.
_CYCLE = 16
_MOST_PATTERNS = 4_000
# Pages with video tags in a sitemap count as a pattern of their own. They are visited first, so
# their videos would otherwise be expected on the pages without tags too.
_TAGGED = 1
# How many pages' links, and how many words, are kept in memory.
_REMEMBERED = 5_000
# A page with more inbound links is in a menu, so a link to it says nothing about either page.
_MENU_LINKS = 8
# A video that has been on this many pages is part of the template.
_TEMPLATE_PAGES = 3
_VIDEO_COUNTERS = 2**21
_NEIGHBOURS = 24
# How many links back a video counts for the pages that led to it.
_CREDITED_STEPS = 4
# A page that brings this many new links is a list, and worth its request.
_LIST_LINKS = 3
_WORD = re.compile(r"[a-z]{3,}")
_FIRST_WORDS = ("video", "watch")
# Each word costs a search of the queue.
_MOST_WORDS = 60
_WORDS_PER_HIT_NEEDED = 20


@dataclass(slots=True)
class _Pattern:
    """The new pages that share a URL pattern."""

    lead: Lead
    page_ids: "array[int]"
    # Pages that have no result yet.
    left: int = 0


@dataclass(slots=True)
class _Links:
    """The lead that one page's links make."""

    lead: Lead
    # How the page itself was chosen, until a video is found behind it.
    pick: Pick | None = None


@dataclass
class _Words:
    """How often each word was in the URL of a page with a video, and of any page."""

    hits: Counter[str] = field(default_factory=Counter)
    visits: Counter[str] = field(default_factory=Counter)
    followed: dict[str, tuple[Lead, "array[int]"]] = field(default_factory=dict)


class VideosFirst:
    def __init__(self, backlog: Backlog) -> None:
        self._backlog = backlog
        self._leads = Leads()
        self._random = Random(0)
        # Indexed by page id. They take 10 bytes a page, where dicts would take hundreds.
        self._is_waiting = bytearray()
        self._pattern_number = array("H")
        self._first_linked_from = array("I")
        self._inbound_links = bytearray()
        self._had_video = bytearray()
        self._is_tagged = bytearray()
        # Number 0 stands for a page that is not new.
        self._patterns = [self._new_pattern(), self._new_pattern()]
        self._pattern_numbers: dict[str, int] = {}
        self._links: OrderedDict[int, _Links] = OrderedDict()
        self._words = _Words()
        self._visits = NewPageVisits()
        # How many pages have shown each video, by a hash of its key.
        self._showings = bytearray(_VIDEO_COUNTERS)
        self._picks: dict[int, Pick] = {}
        self._redirects: deque[tuple[int, Pick | None]] = deque()
        self._last_id = self._oldest = self._turn = 0
        for word in _FIRST_WORDS:
            self._follow_word(word, [])

    def admit_new_pages(self) -> None:
        """Take in the pages that were queued since the last call."""
        self._make_room()
        grown = set()
        for id_, url in self._backlog.new_pages(self._last_id):
            number = _TAGGED if self._is_tagged[id_] else self._number_of(url)
            self._last_id, self._is_waiting[id_], self._pattern_number[id_] = id_, True, number
            self._patterns[number].page_ids.append(id_)
            self._patterns[number].left += 1
            grown.add(number)
            text = path_and_query(url).lower()
            for word, (lead, page_ids) in self._words.followed.items():
                if word in text:
                    page_ids.append(id_)
                    self._leads.add(lead)
        for number in sorted(grown, key=lambda number: -self._patterns[number].left):
            self._leads.add(self._patterns[number].lead)

    @property
    def has_admitted(self) -> bool:
        return self._last_id > 0

    def add_sitemap(self, page_ids: Sequence[int], are_tagged: bool) -> None:
        if are_tagged:
            self._make_room()
            for id_ in page_ids:
                self._is_tagged[id_] = True
        self._leads.add(Lead(LeadKind.SITEMAP, partial(self._draw, array("I", page_ids))))

    def take(self) -> int | None:
        """Return the id of the page to visit next."""
        while self._redirects:
            id_, source = self._redirects.popleft()
            if self._is_waiting[id_]:
                return self._hand_out(id_, source)
            if source:
                self._leads.settle(source, has_video=False, leads_on=False)
        self._turn = (self._turn + 1) % _CYCLE
        if self._turn and (pick := self._leads.pick(explore=self._turn == _CYCLE // 2)):
            return self._hand_out(pick.page_id, pick)
        if (oldest := self._is_waiting.find(True, self._oldest)) < 0:
            self._oldest = self._last_id
            return None
        self._oldest = oldest
        return self._hand_out(oldest, None)

    def learn(self, id_: int, url: str, page: Page | None, links: Sequence[int]) -> None:
        """Learn from a visit. `page` is None if nothing was read."""
        pick = self._picks.pop(id_, None)
        pattern = self._patterns[self._pattern_number[id_]]
        is_new, self._is_waiting[id_] = bool(self._pattern_number[id_]), False
        pattern.left -= is_new
        new_videos, has_video = self._count_videos(page)
        if page and page.redirect and links and self._is_waiting[links[0]]:
            # The target takes the page's place.
            self._redirects.append((links[0], pick))
            return
        was_expected = bool(pick and pick.tier.proven)
        if is_new:
            self._visits.note(self._pattern_number[id_], new_videos, _is_sample(pick))
        new_links = self._learn_links(id_, links, has_video, pick)
        if pick:
            self._leads.settle(pick, has_video, leads_on=new_links >= _LIST_LINKS)
        self._learn_words(url, has_video, was_expected)
        if has_video:
            self._had_video[id_] = True
            self._follow_neighbours(id_, url)
            self._credit_linking_pages(id_)
            if not was_expected:
                self._leads.prove(self._patterns[self._number_of(url)].lead)

    def recall(self, id_: int, url: str, page: Page | None, links: Sequence[int]) -> None:
        """Learn from a stored page, as if its URL pattern had just led to it."""
        self._picks[id_] = self._leads.assume_pick(self._patterns[self._number_of(url)].lead, id_)
        self.learn(id_, url, page, links)

    def videos_left(self) -> int | None:
        """Estimate the videos on the new pages that were not visited. None without evidence."""
        return self._visits.videos_left([pattern.left for pattern in self._patterns])

    def _make_room(self) -> None:
        if (missing := self._backlog.last_id() + 1 - len(self._is_waiting)) > 0:
            for column in (self._is_waiting, self._inbound_links, self._had_video, self._is_tagged):
                column.extend(bytes(missing))
            for numbers in (self._pattern_number, self._first_linked_from):
                numbers.frombytes(bytes(missing * numbers.itemsize))

    def _hand_out(self, id_: int, pick: Pick | None) -> int:
        self._is_waiting[id_] = False
        if pick:
            self._picks[id_] = pick
        return id_

    def _count_videos(self, page: Page | None) -> tuple[int, bool]:
        """Return how many of a page's videos are new, and whether any is not the template's."""
        showings = []
        for video in page.videos if page else ():
            if video.keys and not video.ignored:
                counter = crc32(video.keys[0].encode()) % _VIDEO_COUNTERS
                showings.append(self._showings[counter])
                self._showings[counter] = min(showings[-1] + 1, _TEMPLATE_PAGES)
        return showings.count(0), any(count < _TEMPLATE_PAGES for count in showings)

    def _learn_links(
        self, id_: int, links: Sequence[int], has_video: bool, pick: Pick | None
    ) -> int:
        """Make a lead of a page's links. Return how many no earlier page had."""
        inbound, is_waiting = self._inbound_links, self._is_waiting
        rare = [link for link in links if inbound[link] < _MENU_LINKS and link != id_]
        first = [link for link in rare if not inbound[link]]
        for link in rare:
            inbound[link] += 1
        for link in first:
            self._first_linked_from[link] = id_
        if not (waiting := [link for link in rare if is_waiting[link]]):
            return 0
        page_ids = array("I", waiting)
        kind = LeadKind.LINKS_OF_VIDEO_PAGE if has_video else LeadKind.LINKS
        hits = sum(self._had_video[link] for link in rare)
        # The next page of a list of videos is probably one too.
        proven = bool(pick and pick.lead.proven) or 2 * hits >= max(len(rare) - len(waiting), 1)
        lead = Lead(kind, partial(self._draw, page_ids), proven)
        self._links[id_] = _Links(lead, None if has_video else pick)
        if len(self._links) > _REMEMBERED:
            self._links.popitem(last=False)
        self._leads.add(lead)
        return sum(is_waiting[link] for link in first)

    def _credit_linking_pages(self, id_: int) -> None:
        """Prove the page that links to a video page, and the choices that led to that one."""
        for _ in range(_CREDITED_STEPS):
            id_ = self._first_linked_from[id_]
            if not (links := self._links.get(id_)):
                return
            self._leads.prove(links.lead)
            if not links.pick:
                return
            self._leads.reward(links.pick)
            links.pick = None

    def _follow_neighbours(self, id_: int, url: str) -> None:
        for step in (1, -1):
            listed = range(id_ + step, id_ + step * _NEIGHBOURS, step)
            for kind, ids in (
                (LeadKind.SORTED_BESIDE, self._sorted_beside(url, step)),
                (LeadKind.LISTED_BESIDE, iter(listed)),
            ):
                self._leads.add(Lead(kind, self._in_order(ids), proven=True))

    def _sorted_beside(self, url: str, step: int) -> Iterator[int]:
        # A generator, so that only a lead that is followed costs a query.
        yield from self._backlog.beside(url, step, _NEIGHBOURS)

    def _learn_words(self, url: str, has_video: bool, was_expected: bool) -> None:
        """Follow the words that are common to the video pages that no proven lead explains."""
        words = self._words
        if was_expected and has_video:
            return
        if len(words.visits) > _REMEMBERED:
            words.visits, words.hits = Counter(dict(words.visits.most_common(1_000))), Counter()
        found = list(dict.fromkeys(_WORD.findall(path_and_query(url).lower())))
        words.visits.update(found)
        words.hits.update(found if has_video else ())
        for word in found if has_video else ():
            needed = max(1 + len(words.followed) // _WORDS_PER_HIT_NEEDED, words.visits[word] / 2)
            if word in words.followed:
                self._leads.prove(words.followed[word][0])
            elif words.hits[word] >= needed and len(words.followed) < _MOST_WORDS:
                self._leads.prove(self._follow_word(word, self._backlog.new_pages_with(word)))

    def _follow_word(self, word: str, ids: Iterable[int]) -> Lead:
        page_ids = array("I", ids)
        lead = Lead(LeadKind.WORD, partial(self._draw, page_ids))
        self._words.followed[word] = lead, page_ids
        return lead

    def _number_of(self, url: str) -> int:
        pattern = pattern_of(url)
        if pattern not in self._pattern_numbers:
            if len(self._patterns) > _MOST_PATTERNS:
                return _MOST_PATTERNS
            self._pattern_numbers[pattern] = len(self._patterns)
            self._patterns.append(self._new_pattern())
        return self._pattern_numbers[pattern]

    def _new_pattern(self) -> _Pattern:
        page_ids = array("I")
        return _Pattern(Lead(LeadKind.PATTERN, partial(self._draw, page_ids)), page_ids)

    def _draw(self, page_ids: "array[int]") -> int | None:
        """Remove a waiting page from a list at random, so that it is a fair sample."""
        while page_ids:
            place = int(self._random.random() * len(page_ids))
            id_, page_ids[place] = page_ids[place], page_ids[-1]
            page_ids.pop()
            if self._is_waiting[id_]:
                return id_
        return None

    def _in_order(self, ids: Iterator[int]) -> Callable[[], int | None]:
        is_waiting = self._is_waiting
        return lambda: next((i for i in ids if 0 < i < len(is_waiting) and is_waiting[i]), None)


def _is_sample(pick: Pick | None) -> bool:
    """Return whether a page was chosen for no likeness to a video page but its URL pattern."""
    if not pick:
        return False
    kind = pick.lead.kind
    is_blind = kind is LeadKind.LINKS and not pick.tier.proven
    return is_blind or kind is LeadKind.PATTERN
