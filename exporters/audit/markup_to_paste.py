"""The VideoObject to paste: the page's own, with what is wrong mended and what is missing added."""

import re
from typing import Any

from exporters.audit.differences import TITLE_BREAK
from exporters.formats.jsonld import video_object
from pipelines.model.answers import State
from pipelines.model.page import Page
from pipelines.model.sighting import STRUCTURED_DATA
from pipelines.model.tasks import Kind
from pipelines.model.verdicts import JudgedPage, PageRole, Verdict
from pipelines.model.video import FIELD_OF_PROPERTY, MAX_DESCRIPTION, MAX_TITLE, Video
from pipelines.rules.markup_rules import PLAIN_PROPERTIES, structured_data
from pipelines.rules.moment_rules import moment_faults
from pipelines.store.stored_checks import Checks
from pipelines.values.dates import with_time
from pipelines.values.plain_text import cut, plain
from pipelines.values.shapes import first
from pipelines.values.video_object import fields_of, is_unfilled

_HOURS_LONG = re.compile(r"PT[1-9]\d?H(?:\d+M)?(?:\d+S)?")
_TIME_OF_DAY = re.compile(r"[T ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d)?")
# The thumbnail is right, and the fix lies in the server's settings.
_SERVERS_FAULTS = ("thumbnail-blocked", "thumbnail-needs-referer")


def markup_to_paste(
    judged: JudgedPage, verdict: Verdict, listed: Video | None, checks: Checks, timezone: str | None
) -> dict[str, Any]:
    """`listed` is the entry in the site's own sitemap. A value that is not known is left out."""
    declared: dict[str, Any] = {}
    for sighting in reversed(structured_data(verdict)):
        declared |= sighting.raw | sighting.unread
    markup = video_object(verdict.video)
    for name, value in declared.items():
        # The page's value may say more than the sitemap's field, so it stays if that came from it.
        is_its_source = verdict.sources.get(FIELD_OF_PROPERTY.get(name, "")) in STRUCTURED_DATA
        if (name not in markup or is_its_source) and _can_stay(name, value, judged.page.url):
            markup[name] = value
    if title := full_title(judged.page, verdict):
        markup["name"] = title
    if thumbnails := _thumbnails(verdict, checks):
        markup["thumbnailUrl"] = thumbnails if len(thumbnails) > 1 else thumbnails[0]
    # Only a sitemap limits a video's length.
    if _HOURS_LONG.fullmatch(duration := str(declared.get("duration"))):
        markup.setdefault("duration", duration)
    for name, value in _fallbacks(judged, verdict, listed or Video()).items():
        if value:
            markup.setdefault(name, value)
    if date := markup.get("uploadDate"):
        time = _TIME_OF_DAY.search(str(first(declared.get("uploadDate"))))
        markup["uploadDate"] = with_time(date, timezone, time and time[1] + (time[2] or ":00"))
    return markup


def _can_stay(name: str, value: object, page_url: str) -> bool:
    """Whether a property can be copied as it is. Countries and plain values are written anew."""
    if FIELD_OF_PROPERTY.get(name) == "restriction":
        return False
    if name in PLAIN_PROPERTIES and not (name == "description" and isinstance(value, str)):
        return False
    if any(moment_faults({name: value}, page_url)):
        return False
    return not (_has_placeholder(value) or fields_of({name: value}, page_url).rejected)


def _has_placeholder(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_has_placeholder, value.values() if isinstance(value, dict) else value))
    return is_unfilled(value)


def full_title(page: Page, verdict: Verdict) -> str | None:
    """Return the title as the page wrote it. Only a sitemap limits its length."""
    title = verdict.video.title
    if not title or len(title) < MAX_TITLE // 2:
        return title
    # What follows a separator at the end of `<title>` is the site's name.
    own = page.facts.full_title or ""
    own = own[: len(title)] + TITLE_BREAK.split(own[len(title) :])[0]
    names = [*(first(each.raw.get("name")) for each in verdict.seen.sightings), own]
    written = (plain(name, MAX_DESCRIPTION) for name in names)
    return next((name for name in written if name and cut(name, MAX_TITLE) == title), title)


def _thumbnails(verdict: Verdict, checks: Checks) -> list[str]:
    """The chosen thumbnail with the other sizes that the page declares, unless they are broken."""
    seen, chosen = verdict.seen, verdict.video.thumbnail_loc
    refused = {x.value for x in verdict.faults if x.rule not in _SERVERS_FAULTS}

    def is_usable(url: str) -> bool:
        check = checks.get(Kind.THUMBNAIL, url)
        return url not in refused and not (check and check.state is State.BROKEN)

    if not chosen:
        offered = [url for each in seen.sightings for url in each.fields.thumbnails]
        chosen = next(filter(is_usable, filter(None, [*offered, seen.derived_thumbnail])), None)
    sizes = (each.fields.thumbnails for each in structured_data(verdict))
    others = [url for url in next((urls for urls in sizes if chosen in urls), []) if url != chosen]
    return [chosen, *filter(is_usable, others)] if chosen else []


def _fallbacks(judged: JudgedPage, verdict: Verdict, listed: Video) -> dict[str, str | None]:
    video, seen = verdict.video, verdict.seen
    # A list's date says nothing about the videos on it.
    page_date = None if judged.role in (PageRole.HOME, PageRole.LIST) else judged.date
    fallbacks = {
        "name": listed.title,
        "thumbnailUrl": listed.thumbnail_loc,
        "uploadDate": listed.publication_date or page_date,
    }
    if not (video.content_loc or video.player_loc):
        # The markup will be right once the file or player is back.
        fallbacks["contentUrl"] = next((file.url for file in seen.files), None)
        fallbacks["embedUrl"] = next((player.url for player in seen.players), None)
    return fallbacks
