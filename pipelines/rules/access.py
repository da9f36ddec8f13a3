"""Find what keeps Google from a page, or from a video's thumbnail, file or player."""

from collections.abc import Iterator

from pipelines.model.fault import Fault, Reason
from pipelines.model.page import Page
from pipelines.model.rule_ids import RuleId
from pipelines.model.verdicts import Status, Verdict, name_of, status_of
from pipelines.rules.catalogue import RULES
from pipelines.urls import bare_host
from pipelines.urls.file_types import UNSUPPORTED_BY_GOOGLE, extension_of
from pipelines.urls.providers import Providers

BAD_THUMBNAIL: set[RuleId] = {"thumbnail-dead", "thumbnail-not-image", "thumbnail-blocked"}
_BAD_MEDIA: set[RuleId] = {
    "media-dead",
    "media-is-html",
    "media-needs-login",
    "media-blocked",
    "player-blocked",
}
_BLOCKED: set[RuleId] = {"thumbnail-blocked", "media-blocked", "player-blocked"}
_PROVIDERS = Providers()
_MISSING: dict[Reason | None, RuleId] = {
    Reason.MISSING_THUMBNAIL: "missing-thumbnail",
    Reason.MISSING_TITLE: "missing-title",
}


def objection_of(verdict: Verdict, page: Page) -> Fault | None:
    """Return the fault of the page that rules a video out, however sound the video is."""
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


def access_faults(verdict: Verdict, page: Page) -> Iterator[Fault]:
    video = verdict.video
    for fault in verdict.faults:
        has_other = (fault.rule in BAD_THUMBNAIL and video.thumbnail_loc) or (
            fault.rule in _BAD_MEDIA and (video.content_loc or video.player_loc)
        )
        if _is_the_hosts(fault, verdict, page):
            if verdict.reason and not has_other:
                yield _reworded("refused-by-host", fault)
        elif has_other:
            is_thumbnail = fault.rule in BAD_THUMBNAIL
            yield _reworded("thumbnail-passed-over" if is_thumbnail else "media-passed-over", fault)
        # The visibility rules report a closed wrapper, and only if there is no other player.
        elif fault.rule != "wrapper-blocked":
            yield fault
    file = video.content_loc or ""
    if not video.player_loc and extension_of(file) in UNSUPPORTED_BY_GOOGLE:
        yield Fault("media-format", file)


def _is_the_hosts(fault: Fault, verdict: Verdict, page: Page) -> bool:
    """Whether only the video's host could mend it: its robots.txt, or a thumbnail that it gave."""
    if RULES[fault.rule].unchecked:
        return False
    if fault.value in verdict.host_thumbnails:
        return True
    if fault.rule not in _BLOCKED or _is_same_site(fault.value, page.url):
        return False
    # A file or image on another host is usually on the site's own CDN. A player seldom is.
    return fault.rule == "player-blocked" or any(_PROVIDERS.serving(fault.value))


def _is_same_site(url: str, page_url: str) -> bool:
    one, other = f".{bare_host(url)}", f".{bare_host(page_url)}"
    return one.endswith(other) or other.endswith(one)


def _reworded(rule: RuleId, fault: Fault) -> Fault:
    return Fault(rule, fault.value, f"{RULES[fault.rule].title.lower()} ({fault.detail})")


def missing_field_faults(verdict: Verdict) -> Iterator[Fault]:
    if not (rule := _MISSING.get(verdict.reason)):
        return
    name = name_of(verdict.video)
    if status_of(verdict) is Status.HELD_BACK:
        yield Fault(rule, name)
    elif not any(RULES[fault.rule].unchecked for fault in verdict.faults):
        yield Fault("oembed-unknown", name, "it was not asked for the title and thumbnail")
