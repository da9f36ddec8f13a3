"""Tell from the saved state where a video is listed, or why it is not."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

from crawler.config.options import Options
from crawler.config.scope import Scope
from crawler.config.target import Target, web_address
from crawler.net.session import AGENT
from crawler.run.job import Job, open_last_run, saved_state
from pipelines.checks.robots import robots_url, rules_of
from pipelines.errors import UsageError
from pipelines.history.results_table import Results
from pipelines.history.snapshot import Snapshot
from pipelines.model.fault import Reason
from pipelines.model.page import Outcome, Page
from pipelines.model.results import L, Listing, Result
from pipelines.model.tasks import Kind
from pipelines.model.verdicts import may_hide_videos, name_of
from pipelines.model.video import Video
from pipelines.store import Store
from pipelines.urls import origin_of
from pipelines.urls.identity import keys_of

_MOST_NAMED = 5

_MOST_FOUND = 100_000
_WORD = re.compile(r"[^\W_]+")
_UNTYPED = re.compile("['\u2019\u0300-\u036f]")


class Answer(NamedTuple):
    # Each with whether the published file has it, or None if no crawl has a file.
    results: Sequence[tuple[Result, bool | None]]
    # What else there is to say, if the results do not answer the question.
    sentence: str | None
    # The results are those of a run that replaced nothing.
    was_refused: bool


def run(options: Options, subject: str) -> Answer:
    """Find the videos that `subject` names."""
    if not (subject := subject.strip()):
        raise UsageError("Name a page, or a video by its URL, its id or words of its title.")
    url = web_address(subject) if " " not in subject else None
    # The host that was crawled, which for a staging site is not the one that is listed.
    crawled = url and not options.state and Target(url).state_file().is_file()
    path = saved_state(replace(options, target=url) if crawled else options)
    with open_last_run(options, path) as (job, record):
        results = Results(job.store, job.judge())
        results.load()
        policy = results.judge.policy
        scope = Scope(f"{origin_of(url)}/" if url and crawled else policy.site, policy.site)
        page_url = scope.page(url or subject, policy.site) if url or subject[0] == "/" else None
        keys = set(keys_of(Video(player_loc=url), policy.providers)) if url else set()
        found, sentence = _look_up(job, results, subject, keys, page_url)
        if not record:
            return Answer([(each, None) for each in found], sentence, was_refused=False)
        with closing(Snapshot(job.state.files.listings(record.snapshot))) as published:
            if sentence:
                kept = published.at(page_url) if page_url else find_videos(published, subject, keys)
                sentence += "".join(map(_still_published, kept[:_MOST_NAMED]))
            marked = [(each, _is_among(each, published.at(each.loc))) for each in found]
        return Answer(marked, sentence, record.refused)


def _look_up(
    job: Job, results: Results, subject: str, keys: set[str], page_url: str | None
) -> tuple[list[Result], str | None]:
    if page := find_page(job.store, page_url) if page_url else None:
        found = results.at(page.url)
        if any(each.reason is not Reason.FURNITURE for each in found):
            return found, None
        if page.outcome is not Outcome.NOT_A_PAGE:
            return found, _why_none(job, page.url, page)
    if found := find_videos(results, subject, keys):
        return found, None
    if page_url:
        return [], _why_none(job, page_url, page)
    return [], f"No crawled page has a video like {subject!r}. Ask about its page instead."


def _is_among(result: Result, published: list[Listing]) -> bool:
    return any(not set(result.keys).isdisjoint(each.keys) for each in published)


def _still_published(listing: Listing) -> str:
    return f"\n{name_of(listing.video)} is still published on {listing.loc}, from an earlier run."


def _why_none(job: Job, page_url: str, page: Page | None) -> str:
    robots = job.store.checks.get(Kind.ROBOTS, robots_url(page_url))
    if job.judging.excluded(page_url):
        cause = "is excluded in the settings"
    elif robots and not rules_of(robots.text).allows(page_url, AGENT):
        cause = "is closed to vidmap by robots.txt"
    elif not page:
        known = job.store.tasks.get(Kind.PAGE, page_url, "")
        cause = (
            "has not been visited yet" if known else "is named by no link or sitemap that was read"
        )
    elif page.redirect:
        cause = f"redirects to {page.redirect}"
    elif page.last_error:
        cause = f"gave no usable answer ({page.last_error.value or page.last_error.rule})"
    elif page.outcome is Outcome.GONE:
        cause = f"answers {page.status}"
    elif page.facts.script_built:
        cause = "is an empty shell that scripts fill; crawl with --render auto"
    elif may_hide_videos(page.facts):
        cause = "may have a video that its HTML does not name; crawl with --render auto"
    else:
        cause = "held no video of its own when it was crawled"
    return f"{page_url} {cause}. `vidmap inspect` shows the page as it is now."


class _Likeness(IntEnum):
    NONE = 0
    PART_OF_A_WORD = 1
    PAGE_TITLE = 2
    VIDEO = 3


def find_page(store: Store, url: str) -> Page | None:
    """With or without its final slash, and where it redirects if that page has videos."""
    other = url.removesuffix("/") if url.endswith("/") else f"{url}/"
    page = store.pages.get(url) or store.pages.get(other)
    end = page and store.pages.get(store.pages.destination_of(page.url))
    return end if end and end.videos else page


def find_videos(listings: Iterable[L], text: str, keys: set[str]) -> list[L]:
    """Those that come closest to a video's keys, its id, or words of its title."""
    found: list[L] = []
    words, best = _words(text), _Likeness.PART_OF_A_WORD
    for listing in listings:
        names = [listing.video.title or "", *listing.keys]
        is_own = isinstance(listing, Result) and listing.reason is not Reason.FURNITURE
        page_title = listing.page_title if isinstance(listing, Result) and is_own else ""
        if keys.intersection(listing.keys) or any(_has_words(name, words) for name in names):
            likeness = _Likeness.VIDEO
        elif _has_words(page_title, words):
            likeness = _Likeness.PAGE_TITLE
        else:
            likeness = _Likeness(any(text.casefold() in name.casefold() for name in names))
        if likeness > best:
            found, best = [], likeness
        if likeness == best and len(found) < _MOST_FOUND:
            found.append(listing)
    return found


def _words(text: str) -> set[str]:
    """Letter case, accents and punctuation aside."""
    return set(_WORD.findall(_UNTYPED.sub("", unicodedata.normalize("NFKD", text.casefold()))))


def _has_words(text: str, words: set[str]) -> bool:
    return bool(words) and words <= _words(text)
