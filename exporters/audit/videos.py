"""One video of one page, as the audit tells of it."""

from collections.abc import Iterator
from typing import Any

import msgspec

from exporters.audit.markup import video_object
from exporters.formats.tables import video_record
from pipelines.checks.robots import robots_url
from pipelines.model.flaws import Flaw
from pipelines.model.tasks import Kind
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.rules import Finding, finding_of
from pipelines.rules.markup import REQUIRED_PROPERTIES
from pipelines.rules.standing import Status, key_of, status_of
from pipelines.store.checks import Checks


def video_json(url: str, verdict: Verdict) -> str:
    """A member of audit.json's `videos`."""
    sightings = verdict.seen.sightings
    record: dict[str, Any] = {
        "loc": url,
        "video": key_of(verdict),
        "status": status_of(verdict),
        **video_record(verdict.video),
        "sources": verdict.sources,
        "found_in": list(dict.fromkeys(each.via or each.syntax for each in sightings)),
    }
    if verdict.reason:
        record |= {"reason": verdict.reason, "detail": verdict.detail}
    if record["status"] is not Status.LEFT_OUT:
        markup = video_object(verdict)
        record |= {
            "markup": markup,
            "markup_lacks": [p for p in REQUIRED_PROPERTIES if p not in markup],
        }
    return msgspec.json.encode(record).decode()


def is_unverified(verdict: Verdict, checks: Checks) -> bool:
    """Whether it is listed on trust, because a check was never sent."""
    asked = {
        Kind.THUMBNAIL: verdict.video.thumbnail_loc,
        Kind.MEDIA: verdict.video.content_loc,
        Kind.OEMBED: verdict.seen.oembed,
    }
    # A signed URL has a finding of its own, and is never requested.
    signed = {fault.value for fault in verdict.faults if fault.rule == Flaw.SIGNED_URL}
    return verdict.reason is None and any(
        url and url not in signed and not checks.get(kind, url) for kind, url in asked.items()
    )


def player_doubts(judged: JudgedPage, checks: Checks) -> Iterator[Finding]:
    """A player is only ever held against its host's robots.txt, which may have given no answer."""
    for verdict in judged.verdicts:
        if verdict.reason is None and (player := verdict.video.player_loc):
            check = checks.get(Kind.ROBOTS, robots_url(player))
            if check and check.fault:
                yield finding_of(check.fault, judged.page.url, video=key_of(verdict))
