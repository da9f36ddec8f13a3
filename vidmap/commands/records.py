"""A result as `inspect` and `why` give it in JSON."""

from typing import Any

from exporters.formats.tables import video_record
from pipelines.model.results import Result


def result_record(result: Result) -> dict[str, Any]:
    return video_record(result.video) | {
        "listed": result.reason is None,
        "reason": result.reason,
        "detail": result.detail,
        "reasons": result.reasons,
        "obstacles": [fault.rule for fault in result.obstacles],
        "provider": result.provider,
        "sources": result.sources,
        "sightings": [
            {"syntax": each.syntax, "via": each.via, "region": each.region, "hidden": each.hidden}
            for each in result.sightings
        ],
    }
