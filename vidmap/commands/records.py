"""A verdict as `inspect`, `why` and `extract` give it."""

from typing import Any

from msgspec.structs import replace

from exporters.formats.tables import video_record
from pipelines.model.verdicts import Verdict
from pipelines.model.video import Video


def shown_video(verdict: Verdict) -> Video:
    """The video's fields. If it has no usable URL, a dead one tells which video is meant."""
    video, seen = verdict.video, verdict.seen
    if video.content_loc or video.player_loc:
        return video
    return replace(
        video,
        content_loc=seen.files[0].url if seen.files else None,
        player_loc=seen.players[0].url if seen.players else None,
    )


def verdict_record(verdict: Verdict) -> dict[str, Any]:
    seen = verdict.seen
    return video_record(shown_video(verdict)) | {
        "listed": verdict.reason is None,
        "reason": verdict.reason,
        "detail": verdict.detail,
        "provider": seen.provider,
        "sources": verdict.sources,
        "sightings": [
            {"syntax": each.syntax, "via": each.via, "region": each.region, "hidden": each.hidden}
            for each in seen.sightings
        ],
    }
