"""Find what keeps Google from a page, or from a video's thumbnail, file or player."""

from collections.abc import Iterator

from pipelines.model.fault import Fault, Reason
from pipelines.model.page import Page
from pipelines.model.rule_ids import RuleId
from pipelines.model.verdicts import Verdict, host_is_silent, name_of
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


def closures_of(verdict: Verdict, page: Page) -> list[Fault]:
    """Return the faults of the page that rule a video out, however sound the video is."""
    name = name_of(verdict.video)
    faults = (
        {
            Reason.NOINDEX: Fault("noindex", name),
            Reason.PAGE_BLOCKED: Fault("page-blocked", name),
            Reason.EXPIRED: Fault("expired", name, verdict.detail),
            Reason.PAGE_UNKNOWN: Fault("long-unreachable", name, verdict.detail),
            Reason.URL_TOO_LONG: Fault("url-too-long", f"{len(page.url):,}"),
        }
        if verdict.reasons
        else {}
    )
    elsewhere = (fault for fault in verdict.faults if fault.rule == "canonical-elsewhere")
    return [*(faults[reason] for reason in verdict.reasons if reason in faults), *elsewhere]


def access_faults(verdict: Verdict, page: Page) -> Iterator[Fault]:
    video = verdict.video
    for fault in verdict.faults:
        has_other = (fault.rule in BAD_THUMBNAIL and video.thumbnail_loc) or (
            fault.rule in _BAD_MEDIA and (video.content_loc or video.player_loc)
        )
        if _is_the_hosts(fault, verdict, page):
            if verdict.reasons and not has_other:
                yield _reworded("refused-by-host", fault)
        elif has_other:
            is_thumbnail = fault.rule in BAD_THUMBNAIL
            yield _reworded("thumbnail-passed-over" if is_thumbnail else "media-passed-over", fault)
        # The visibility rules report a closed wrapper, and only if there is no other player.
        elif fault.rule not in ("wrapper-blocked", "canonical-elsewhere"):
            yield fault
    file = video.content_loc or ""
    if not video.player_loc and extension_of(file) in UNSUPPORTED_BY_GOOGLE:
        yield Fault("media-format", file)


def url_obstacles(verdict: Verdict) -> Iterator[Fault]:
    """Yield the faults and open doubts of the URLs that are listed for want of better ones."""
    video = verdict.video
    for fault in verdict.faults:
        rule = RULES[fault.rule]
        if fault.value == video.thumbnail_loc:
            is_needed = True
        elif fault.value == video.content_loc:
            is_needed = not video.player_loc
        else:
            is_needed = "host" in (rule.skips or ()) and not video.content_loc
        if is_needed and rule.blocks == "eligibility":
            yield fault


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
    for rule in filter(None, map(_MISSING.get, verdict.reasons)):
        name = name_of(verdict.video)
        if not host_is_silent(verdict):
            yield Fault(rule, name)
        elif not any(RULES[fault.rule].unchecked for fault in verdict.faults):
            yield Fault("oembed-unknown", name, "it was not asked for the title and thumbnail")
