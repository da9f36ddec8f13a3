"""Choose the videos that `--watch-pages` writes a page for, and list each on that page instead."""

import hashlib
import re
import sqlite3
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from urllib.parse import unquote

from msgspec.structs import replace

from pipelines.model.fault import Reason
from pipelines.model.page import Page
from pipelines.model.results import Result, WatchPageSource
from pipelines.model.sighting import track_of
from pipelines.model.verdicts import JudgedPage, PageRole, Verdict
from pipelines.model.video import Chapter
from pipelines.selection.visibility import has_player
from pipelines.store.codec import decode, encode
from pipelines.store.database import scratch_database
from pipelines.store.identities import Identities
from pipelines.urls import origin_of, without_query
from pipelines.urls.playback import can_seek
from pipelines.urls.signatures import is_signed
from pipelines.values.chapters import with_urls

SEEK_PARAMETER = "t"
_LONGEST_NAME = 40
_LOGIN = re.compile(
    r"log-?[io]n|sign[-_]?(?:in|up)|\b(?:o?auth|sso)\b|subscri|account|member", re.I
)
# A restriction that any of a video's pages states holds on its watch page.
_RESTRICTIONS = ("restriction", "platform", "expiration_date", "family_friendly")
_VAGUE_NAMES = re.compile("master|index|playlist|manifest|video|embed|iframe|")


def source_of(judged: JudgedPage, verdict: Verdict) -> WatchPageSource | None:
    """Give what a watch page needs of this page, if the video may have one."""
    video, facts = verdict.video, judged.page.facts
    urls = filter(None, (video.content_loc, video.player_loc, video.thumbnail_loc))
    is_paid = video.price or video.requires_subscription or facts.is_paywalled
    is_for_everyone = not (is_paid or verdict.seen.ignored or _asks_for_login(judged.page))
    # A signed URL will lapse, and may be meant for one visitor.
    is_open = is_for_everyone and has_player(verdict) and not any(map(is_signed, urls))
    has_own_fields = not verdict.fallbacks and video.description != video.title
    if verdict.reason or not (verdict.may_get_page and is_open and has_own_fields):
        return None
    captions = track_of(verdict.seen, "captions")
    until = [f"unavailable_after: {facts.unavailable_after}"] if facts.unavailable_after else []
    return WatchPageSource(facts.language, captions, facts.display_limits + until, facts.is_adult)


def _asks_for_login(page: Page) -> bool:
    """Such an answer removes no entry, but shows that the video is no longer for everyone."""
    if not page.last_error:
        return False
    target = (page.redirect or "").removeprefix(origin_of(page.url))
    return page.last_error.value in ("HTTP 401", "HTTP 402") or bool(_LOGIN.search(target))


def add_watch_pages(db: sqlite3.Connection, folder_url: str) -> None:
    """Add a row to the results for each page to write, and give the rows it replaces a reason."""
    with closing(scratch_database()) as scratch:
        for rows in _by_video(db, scratch):
            results = [result for _, result in rows]
            source = next((each for each in results if each.page_source), None)
            if not source or any(each.watch_page for each in results):
                continue
            if _shares_a_field(source, scratch):
                continue
            page = _row_for(source, results, folder_url)
            db.execute("INSERT INTO results VALUES (?, NULL, ?)", (page.loc, encode(page)))
            for id_, result in rows:
                result.reasons, result.detail = (
                    [Reason.HAS_WATCH_PAGE],
                    f"It is listed on {page.loc}.",
                )
                row = result.reason, encode(result), id_
                db.execute("UPDATE results SET reason = ?, result = ? WHERE rowid = ?", row)


def _shares_a_field(source: Result, scratch: sqlite3.Connection) -> bool:
    """Whether another video has its picture, or in the same language its title or description."""
    query = """SELECT DISTINCT identity(key) FROM listed
        WHERE thumbnail = ?1 OR (title = ?2 AND language = ?4)
            OR (description = ?3 AND language = ?4) LIMIT 2"""
    return len(scratch.execute(query, (*_fields(source), source.language)).fetchall()) > 1


def _fields(result: Result) -> tuple[str | None, ...]:
    return result.video.thumbnail_loc, result.video.title, result.video.description


def _by_video(
    db: sqlite3.Connection, scratch: sqlite3.Connection
) -> Iterator[list[tuple[int, Result]]]:
    """Give the listed rows of each video in each language, an article's before a list's."""
    identities = Identities(scratch)
    fields = ("thumbnail", "title", "description")
    scratch.execute(f"CREATE TABLE listed (id, key, language, is_list, {','.join(fields)}, result)")
    for field in fields:
        scratch.execute(f"CREATE INDEX by_{field} ON listed ({field})")
    for id_, text in db.execute("SELECT rowid, result FROM results WHERE reason IS NULL"):
        result = decode(text, Result)
        identities.add(result.keys)
        is_list = result.role in (PageRole.HOME, PageRole.LIST)
        row = id_, result.key, result.language, is_list, *_fields(result), text
        scratch.execute("INSERT INTO listed VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
    query = "SELECT identity(key), language, id, result FROM listed ORDER BY 1, 2, is_list, id"
    for _, of_video in groupby(scratch.execute(query), itemgetter(0)):
        by_language: dict[str, list[tuple[int, Result]]] = {}
        for _, language, id_, text in of_video:
            by_language.setdefault(language, []).append((id_, decode(text, Result)))
        # A page that names no language is taken to be in that of the video's other pages.
        if "" in by_language and len(by_language) > 1:
            unnamed = by_language.pop("")
            max(by_language.values(), key=len).extend(unnamed)
        yield from by_language.values()


def _row_for(source: Result, results: list[Result], folder_url: str) -> Result:
    loc = f"{folder_url}{_name_for(source)}.html"
    chapters = source.video.chapters if can_seek(source.video) else ()
    video = replace(
        source.video, chapters=with_urls(chapters, loc, SEEK_PARAMETER) or _unlinked(source)
    )
    video.publication_date = video.publication_date or source.published
    for name in _RESTRICTIONS:
        stated = (getattr(each.video, name) for each in (source, *results))
        setattr(video, name, next((value for value in stated if value is not None), None))
    sources = [each.page_source for each in results if each.page_source]
    directives = sorted({directive for each in sources for directive in each.directives})
    is_adult = any(each.is_adult for each in sources)
    return replace(
        source,
        page_source=replace(sources[0], directives=directives, is_adult=is_adult),
        loc=loc,
        video=video,
        role=PageRole.WATCH_PAGE,
        watch_page=True,
        obstacles=[],
        is_described=bool(video.publication_date),
        shown_on=[source.loc, *(each.loc for each in results if each is not source)],
    )


def _unlinked(source: Result) -> tuple[Chapter, ...]:
    return tuple(replace(each, url=None) for each in source.video.chapters)


def is_page_name(url: str) -> bool:
    """Whether a URL or a file's name ends as those of the pages do."""
    return re.search(r"/[a-z0-9-]+-[0-9a-f]{8}\.html$", url) is not None


def _name_for(source: Result) -> str:
    """Name a page by its video's identity, which outlasts a new title or a lost state."""
    key = source.key if source.provider else source.key.partition("/")[2]
    words = [part.partition(".")[0] for part in re.split("[:/]", without_query(unquote(key)))]
    name = next((x for x in reversed(words) if not _VAGUE_NAMES.fullmatch(x.lower())), "")
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall("[a-z0-9]+", letters))[:_LONGEST_NAME].strip("-") or "video"
    return f"{slug}-{hashlib.sha256(f'{key} {source.language}'.encode()).hexdigest()[:8]}"
