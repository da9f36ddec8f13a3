"""Find out why a published video is no longer on its page."""

from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from pipelines.model.page import Outcome, Page
from pipelines.model.reasons import Reason
from pipelines.model.verdicts import PageRole, Verdict
from pipelines.model.video import Video
from pipelines.selection import Judge
from pipelines.store import Store
from pipelines.urls.identity import keys_of
from pipelines.values.dates import has_passed, w3c_date

_IN_A_FEW_WORDS = {
    Reason.FURNITURE: "repeated as page furniture",
    Reason.LISTING_PAGE: "listed on a better page",
    Reason.TEASER: "teaser for another page",
    Reason.NOT_CANONICAL: "page is not canonical",
    Reason.NOINDEX: "page is marked noindex",
    Reason.PAGE_BLOCKED: "robots.txt blocks the page",
    Reason.PAGE_UNKNOWN: "page has long given no answer",
    Reason.UNUSABLE_THUMBNAIL: "thumbnail is dead or blocked",
    Reason.UNUSABLE_MEDIA: "file or player is dead or blocked",
    Reason.DELETED: "deleted at its host",
    Reason.PRIVATE: "private at its host",
}
# Videos are asked about page by page, so few pages need remembering.
_CACHED_PAGES = 4
_MAX_REDIRECTS = 3


class Removal(Enum):
    # It expired, or the user excluded it.
    INTENDED = auto()
    # The site or the video's host says that it is gone.
    DELETED = auto()
    LOST = auto()


_REMOVALS = {
    Reason.EXCLUDED: Removal.INTENDED,
    Reason.EXPIRED: Removal.INTENDED,
    Reason.DELETED: Removal.DELETED,
    Reason.PRIVATE: Removal.DELETED,
}


class Fate(NamedTuple):
    removal: Removal
    why: str
    # Its page no longer has it, or is itself gone, and nothing says that this was meant.
    has_vanished: bool = False


class Fates:
    """What a comparison needs to know besides the entries. This class knows of no crawl."""

    def keys_of(self, video: Video) -> list[str]:
        """Give the video's identities, the most stable first."""
        return [url for url in (video.content_loc, video.player_loc) if url]

    def fate_of(self, loc: str, video: Video) -> Fate:
        """Say why a published video is no longer listed on this page."""
        return _fate_of_page(None)

    def current_url(self, loc: str) -> str:
        """Give the URL to which a page has moved, or its own."""
        return loc

    def is_users_value(self, loc: str, video: Video, field: str) -> bool:
        """Tell whether the user, and not the site, gave a listed video's field its value."""
        return False

    def is_list(self, loc: str) -> bool:
        """Tell whether the page is a list of other pages."""
        return False


class _JudgedVideos(NamedTuple):
    page: Page | None
    by_key: dict[str, Verdict]
    is_list: bool = False


class StoredFates(Fates):
    """Answers from the store, judging each page once however many videos it has."""

    def __init__(self, store: Store, judge: Judge) -> None:
        self._store = store
        self._judge = judge
        self._policy = policy = judge.policy
        self._overrides = policy.overrides.index(policy.site, policy.providers)
        self._judged = lru_cache(_CACHED_PAGES)(self._judge_page)
        self._lists: dict[str, bool] = {}

    def keys_of(self, video: Video) -> list[str]:
        return keys_of(video, self._policy.providers)

    def fate_of(self, loc: str, video: Video) -> Fate:
        if not loc.startswith(self._policy.site):
            return _fate_of_page(None)
        keys = self.keys_of(video)
        if self._policy.excluded(loc) or self._overrides.decide(loc, keys).listed is False:
            return Fate(Removal.INTENDED, Reason.EXCLUDED.value)
        last_day = video.expiration_date and w3c_date(video.expiration_date)
        if last_day and has_passed(last_day, self._policy.now):
            return Fate(Removal.INTENDED, Reason.EXPIRED.value)
        if not (verdict := self._verdict(loc, keys)):
            return _fate_of_page(self._judged(loc).page)
        if reason := verdict.reason:
            words = _IN_A_FEW_WORDS.get(reason, reason.replace("-", " "))
            return Fate(_REMOVALS.get(reason, Removal.LOST), words)
        # It is listed, so it went missing on its way to the files.
        return Fate(Removal.INTENDED, "dropped by an item pipeline")

    def current_url(self, loc: str) -> str:
        for _ in range(_MAX_REDIRECTS):
            page = self._judged(loc).page
            if not (page and page.outcome is Outcome.MOVED and page.redirect):
                break
            loc = page.redirect
        return loc

    def is_users_value(self, loc: str, video: Video, field: str) -> bool:
        verdict = self._verdict(loc, self.keys_of(video))
        if not verdict or getattr(verdict.video, field) != getattr(video, field):
            # An item pipeline has changed it.
            return True
        return verdict.sources.get(field) == "override"

    def is_list(self, loc: str) -> bool:
        if loc not in self._lists:
            self._lists[loc] = self._judged(loc).is_list
        return self._lists[loc]

    def _verdict(self, loc: str, keys: list[str]) -> Verdict | None:
        by_key = self._judged(loc).by_key
        return next((by_key[key] for key in keys if key in by_key), None)

    def _judge_page(self, loc: str) -> _JudgedVideos:
        if not (page := self._store.pages.get(loc)):
            return _JudgedVideos(None, {})
        judged = self._judge.selected(page)
        by_key = {
            key: verdict
            for verdict in reversed(judged.verdicts)
            for key in (*verdict.seen.keys, *self.keys_of(verdict.video))
        }
        return _JudgedVideos(page, by_key, judged.role in (PageRole.HOME, PageRole.LIST))


def _fate_of_page(page: Page | None) -> Fate:
    match page and page.outcome:
        case None:
            removal, why = Removal.LOST, "page was not found in the crawl"
        case Outcome.OK:
            removal, why = Removal.LOST, "page loads without it"
        case Outcome.NOT_A_PAGE:
            removal, why = Removal.LOST, "page is no longer HTML"
        case Outcome.MOVED:
            removal, why = Removal.DELETED, "page redirects"
        case _:
            removal, why = Removal.DELETED, f"page answers {page and page.status}"
    return Fate(removal, why, has_vanished=not (page and page.is_retired))
