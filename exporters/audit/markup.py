"""The VideoObject that says what vidmap would list for a video."""

from typing import Any

from pipelines.model.verdicts import Verdict
from pipelines.model.video import MAX_DESCRIPTION, MAX_TITLE
from pipelines.rules.markup import structured_data
from pipelines.values.shapes import first
from pipelines.values.text import cut, plain

# Key moments and live broadcasts, which Google reads only from the page.
_KEPT_AS_DECLARED = ("hasPart", "potentialAction", "publication")
_REGION_PROPERTIES = {"allow": "regionsAllowed", "deny": "ineligibleRegion"}


def video_object(verdict: Verdict) -> dict[str, Any]:
    """A property whose value is not known is left out, never invented."""
    video = verdict.video
    declared = next((one.raw for one in structured_data(verdict)), {})
    # Only a sitemap limits a title's length.
    name = plain(first(declared.get("name")), MAX_DESCRIPTION) or ""
    properties: dict[str, Any] = {
        "@context": "https://schema.org",
        "@type": "VideoObject",
        "name": name if name and cut(name, MAX_TITLE) == video.title else video.title,
        "description": video.description,
        "thumbnailUrl": video.thumbnail_loc,
        "uploadDate": video.publication_date,
        "duration": _iso_duration(video.duration) if video.duration else None,
        "contentUrl": video.content_loc,
        "embedUrl": video.player_loc,
        "expires": video.expiration_date,
        "isFamilyFriendly": video.family_friendly,
        "requiresSubscription": video.requires_subscription,
        "keywords": list(video.tag) or None,
    }
    properties |= {key: declared.get(key) for key in _KEPT_AS_DECLARED}
    if video.restriction:
        properties[_REGION_PROPERTIES[video.restriction.relationship]] = video.restriction.values
    if video.view_count is not None:
        properties["interactionStatistic"] = {
            "@type": "InteractionCounter",
            "interactionType": {"@type": "WatchAction"},
            "userInteractionCount": video.view_count,
        }
    return {name: value for name, value in properties.items() if value is not None}


def _iso_duration(seconds: int) -> str:
    parts = ((seconds // 3600, "H"), (seconds // 60 % 60, "M"), (seconds % 60, "S"))
    return "PT" + "".join(f"{amount}{unit}" for amount, unit in parts if amount)
