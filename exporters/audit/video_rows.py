"""Describe one video of one page, as audit.json's `videos` does."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from exporters.audit.markup_to_paste import full_title, markup_to_paste
from exporters.formats.rows import video_record
from pipelines.checks.robots import robots_url
from pipelines.model.tasks import Kind
from pipelines.model.verdicts import JudgedPage, Status, Verdict, key_of
from pipelines.model.video import Video
from pipelines.rules import RULES, Finding, finding_of
from pipelines.rules.markup_rules import REQUIRED_PROPERTIES
from pipelines.store.codec import encode
from pipelines.store.stored_checks import Checks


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
    listed: Video | None,
    checks: Checks,
) -> VideoRow:
    """`listed` is what the site's own sitemap says about the video, where that is usable."""
    video, key = verdict.video, key_of(verdict)
    obstacle = next((fault.rule for fault in verdict.obstacles), None)
    record: dict[str, Any] = {
        "loc": judged.page.url,
        "video": key,
        "status": status,
        "watch_page": not verdict.misplacements,
        "eligible": status is Status.INDEXABLE and obstacle is None,
        **video_record(video),
        "sources": verdict.sources,
        "found_in": list(dict.fromkeys(each.via or each.syntax for each in verdict.seen.sightings)),
    }
    if verdict.reason:
        record |= {"reason": verdict.reason, "detail": verdict.detail}
    if obstacle:
        record["obstacle"] = obstacle
    if verdict.misplacements:
        record["obstacle_detail"] = verdict.misplacements[0].value
    if verdict.player:
        record["player"] = verdict.player
    if status is not Status.LEFT_OUT:
        record["markup"] = markup = markup_to_paste(judged, verdict, listed, checks)
        record["markup_lacks"] = [name for name in REQUIRED_PROPERTIES if name not in markup]
    return VideoRow(
        url=judged.page.url,
        video=key,
        status=status,
        watch_page=not verdict.misplacements,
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
    """Name each as the rules that need it do."""
    if verdict.reason:
        return []
    wanted = {
        "thumbnail-check": (Kind.THUMBNAIL, verdict.video.thumbnail_loc),
        "media-check": (Kind.MEDIA, verdict.video.content_loc),
        "host": (Kind.OEMBED, verdict.seen.oembed),
    }
    # A signed URL has a finding of its own, and is never requested.
    signed = {fault.value for fault in verdict.faults if fault.rule == "signed-url"}
    return [
        name
        for name, (kind, url) in wanted.items()
        if url and url not in signed and not checks.get(kind, url)
    ]


def rests_on(rule: str, unverified: str) -> bool:
    """Tell whether a rule needs one of these checks."""
    return not RULES[rule].needs.isdisjoint(unverified.split())


def unchecked_players(judged: JudgedPage, checks: Checks) -> Iterator[Finding]:
    """Report each player whose host's robots.txt, its only check, gave no answer."""
    for verdict in judged.verdicts:
        if verdict.reason is None and (player := verdict.video.player_loc):
            check = checks.get(Kind.ROBOTS, robots_url(player))
            if check and check.fault:
                yield finding_of(check.fault, judged.page.url, video=key_of(verdict))
