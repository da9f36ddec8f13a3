"""Describe one video of one page, as audit.json's `videos` does."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from exporters.audit.markup import full_title, markup_to_paste
from exporters.formats.tables import video_record
from pipelines.checks.robots import robots_url
from pipelines.model.tasks import Kind
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.model.video import Video
from pipelines.rules import Finding, finding_of
from pipelines.rules.eligibility import Eligibility
from pipelines.rules.markup import REQUIRED_PROPERTIES
from pipelines.rules.standing import Status, key_of
from pipelines.store.checks import Checks
from pipelines.store.codec import encode


class VideoRow(NamedTuple):
    url: str
    video: str
    status: Status
    watch_page: bool
    obstacle: str | None
    # The checks that were never sent, although it counts as indexable.
    unverified: str | None
    # It counts as indexable only because the site's sitemap gives what the page lacks.
    needs_sitemap: bool
    title: str
    duration: int
    thumbnail: str | None
    player: str | None
    # All its identities, as JSON.
    keys: str
    # Its record in audit.json.
    json: str


def video_row(
    judged: JudgedPage,
    verdict: Verdict,
    status: Status,
    eligibility: Eligibility,
    listed: Video | None,
    checks: Checks,
) -> VideoRow:
    """`listed` is what the site's own sitemap says about the video, where that is usable."""
    video, key, obstacle = verdict.video, key_of(verdict), eligibility.obstacle
    record: dict[str, Any] = {
        "loc": judged.page.url,
        "video": key,
        "status": status,
        "watch_page": eligibility.watch_page,
        "eligible": status is Status.INDEXABLE and obstacle is None,
        **video_record(video),
        "sources": verdict.sources,
        "found_in": list(dict.fromkeys(each.via or each.syntax for each in verdict.seen.sightings)),
    }
    if verdict.reason:
        record |= {"reason": verdict.reason, "detail": verdict.detail}
    if obstacle:
        record["obstacle"] = obstacle
    if not eligibility.watch_page:
        record["obstacle_detail"] = eligibility.detail
    if eligibility.player:
        record["player"] = eligibility.player
    if status is not Status.LEFT_OUT:
        record["markup"] = markup = markup_to_paste(judged, verdict, listed, checks)
        record["markup_lacks"] = [name for name in REQUIRED_PROPERTIES if name not in markup]
    return VideoRow(
        url=judged.page.url,
        video=key,
        status=status,
        watch_page=eligibility.watch_page,
        obstacle=obstacle,
        unverified=" ".join(_unsent_checks(verdict, checks)) or None,
        needs_sitemap=status is Status.INDEXABLE and verdict.reason is not None,
        title=full_title(judged.page, verdict) or "",
        duration=video.duration or 0,
        thumbnail=video.thumbnail_loc,
        player=video.player_loc,
        keys=encode(verdict.seen.keys),
        json=encode(record),
    )


def _unsent_checks(verdict: Verdict, checks: Checks) -> list[str]:
    """Name each by the first word of the rules that rest on it."""
    if verdict.reason:
        return []
    wanted = {
        "thumbnail": (Kind.THUMBNAIL, verdict.video.thumbnail_loc),
        "media": (Kind.MEDIA, verdict.video.content_loc),
        "video embedding": (Kind.OEMBED, verdict.seen.oembed),
    }
    # A signed URL has a finding of its own, and is never requested.
    signed = {fault.value for fault in verdict.faults if fault.rule == "signed-url"}
    return [
        name
        for name, (kind, url) in wanted.items()
        if url and url not in signed and not checks.get(kind, url)
    ]


def rests_on(rule: str, unverified: str) -> bool:
    """Tell whether a rule needs one of these checks. A robots.txt is read without them."""
    return rule.partition("-")[0] in unverified.split() and not rule.endswith("-blocked")


def unchecked_players(judged: JudgedPage, checks: Checks) -> Iterator[Finding]:
    """Report each player whose host's robots.txt, its only check, gave no answer."""
    for verdict in judged.verdicts:
        if verdict.reason is None and (player := verdict.video.player_loc):
            check = checks.get(Kind.ROBOTS, robots_url(player))
            if check and check.fault:
                yield finding_of(check.fault, judged.page.url, video=key_of(verdict))
