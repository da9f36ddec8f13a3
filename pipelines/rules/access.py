"""What keeps Google from a page, or from a video's thumbnail, file or player."""

from collections.abc import Iterator

from pipelines.model.fault import Fault
from pipelines.model.flaws import Flaw
from pipelines.model.page import Page
from pipelines.model.reasons import Reason
from pipelines.model.verdicts import Verdict
from pipelines.model.video import UNSUPPORTED_MEDIA
from pipelines.rules.catalogue import RULES
from pipelines.rules.standing import Status, name_of, status_of

BAD_THUMBNAIL = {Flaw.THUMBNAIL_DEAD, Flaw.THUMBNAIL_NOT_IMAGE, Flaw.THUMBNAIL_BLOCKED}
_BAD_MEDIA = {
    *(Flaw.MEDIA_DEAD, Flaw.MEDIA_IS_HTML, Flaw.MEDIA_NEEDS_LOGIN, Flaw.MEDIA_BLOCKED),
    Flaw.PLAYER_BLOCKED,
}
_MISSING = {Reason.MISSING_THUMBNAIL: "missing-thumbnail", Reason.MISSING_TITLE: "missing-title"}


def objection_of(verdict: Verdict, page: Page) -> Fault | None:
    """What rules a video out, however sound its own data."""
    match verdict.reason:
        case Reason.NOINDEX:
            return Fault("noindex", name_of(verdict.video))
        case Reason.PAGE_BLOCKED:
            return Fault("page-blocked", name_of(verdict.video))
        case Reason.EXPIRED:
            return Fault("expired", name_of(verdict.video), verdict.detail)
        case Reason.PAGE_UNKNOWN:
            return Fault("long-unreachable", name_of(verdict.video), verdict.detail)
        case Reason.URL_TOO_LONG:
            return Fault("url-too-long", f"{len(page.url):,}")
    return None


def access_faults(verdict: Verdict) -> Iterator[Fault]:
    video = verdict.video
    for fault in verdict.faults:
        if fault.rule in BAD_THUMBNAIL and video.thumbnail_loc:
            # A thumbnail that vidmap derived from the video's id is not the site's claim.
            if fault.value != verdict.seen.derived_thumbnail:
                yield _passed_over("thumbnail-passed-over", fault)
        elif fault.rule in _BAD_MEDIA and (video.content_loc or video.player_loc):
            yield _passed_over("media-passed-over", fault)
        else:
            yield fault
    if verdict.reason in _MISSING:
        yield from _lack(verdict, _MISSING[verdict.reason])
    file = video.content_loc or ""
    if not video.player_loc and file.partition("?")[0].lower().endswith(UNSUPPORTED_MEDIA):
        yield Fault("media-format", file)


def _passed_over(rule: str, fault: Fault) -> Fault:
    return Fault(rule, fault.value, f"{RULES[fault.rule].title.lower()} ({fault.detail})")


def _lack(verdict: Verdict, rule: str) -> Iterator[Fault]:
    name = name_of(verdict.video)
    if status_of(verdict) is Status.HELD_BACK:
        yield Fault(rule, name)
    elif not any(RULES[fault.rule].unchecked for fault in verdict.faults):
        yield Flaw.OEMBED_UNKNOWN.of(name, "it was not asked for the title and thumbnail")
