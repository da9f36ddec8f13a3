"""Turn a verdict into the status and the name that a report gives its video."""

from enum import StrEnum

from pipelines.model.page import PageFacts
from pipelines.model.reasons import Reason
from pipelines.model.verdicts import Verdict
from pipelines.model.video import Video


class Status(StrEnum):
    INDEXABLE = "indexable"
    HELD_BACK = "held-back"
    UNCHECKED = "unchecked"
    # It is left out on purpose, so nothing about it is a fault.
    LEFT_OUT = "left-out"


ON_PURPOSE = {
    *(Reason.DECORATION, Reason.ADVERT, Reason.PLAYLIST, Reason.TEASER, Reason.NO_URL),
    *(Reason.LOCKED, Reason.FRAMED),
    *(Reason.FURNITURE, Reason.LISTING_PAGE, Reason.NOT_CANONICAL, Reason.EXCLUDED),
}
INCOMPLETE = {Reason.MISSING_TITLE, Reason.MISSING_THUMBNAIL}


def status_of(verdict: Verdict) -> Status:
    if verdict.reason is None:
        return Status.INDEXABLE
    if verdict.reason in ON_PURPOSE:
        return Status.LEFT_OUT
    if verdict.reason is Reason.PAGE_UNKNOWN:
        return Status.UNCHECKED
    if verdict.reason in INCOMPLETE and _host_is_silent(verdict):
        return Status.UNCHECKED
    return Status.HELD_BACK


def is_stand_in(verdict: Verdict, field: str) -> bool:
    """Whether the field has the page's value only because the video's host did not answer."""
    return verdict.sources.get(field) == "page" and _host_is_silent(verdict)


def _host_is_silent(verdict: Verdict) -> bool:
    return bool(verdict.seen.oembed) and "oembed" not in verdict.sources.values()


def may_hide_videos(facts: PageFacts) -> bool:
    """Whether a video that was not found on the page could be there all the same."""
    return facts.script_built or facts.unresolved_player or facts.truncated


def key_of(verdict: Verdict) -> str:
    return next(iter(verdict.seen.keys), "")


def name_of(video: Video) -> str:
    """Name a video for a message, by its title and URL."""
    url = video.content_loc or video.player_loc
    if video.title and url:
        return f'"{video.title}" ({url})'
    return url or f'"{video.title or "untitled"}"'
