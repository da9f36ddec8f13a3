"""schema.org VideoObjects: for one video, and as the file `video-markup.json`."""

from typing import Any

from pipelines.model.markup import MARK
from pipelines.model.video import Video

REQUIRED = ("name", "thumbnailUrl", "uploadDate")

_REGION_PROPERTIES = {"allow": "regionsAllowed", "deny": "ineligibleRegion"}


def video_object(video: Video) -> dict[str, Any]:
    """Say in schema.org's words what the sitemap says. A value that is not known is left out."""
    properties: dict[str, Any] = {
        "@context": "https://schema.org",
        "@type": "VideoObject",
        "name": video.title,
        "description": video.description,
        "thumbnailUrl": video.thumbnail_loc,
        "uploadDate": video.publication_date,
        "duration": video.duration and _iso_duration(video.duration),
        "contentUrl": video.content_loc,
        "embedUrl": video.player_loc,
        "expires": video.expiration_date,
        "isFamilyFriendly": video.family_friendly,
        "requiresSubscription": video.requires_subscription,
        "keywords": list(video.tag) or None,
    }
    if video.restriction:
        properties[_REGION_PROPERTIES[video.restriction.relationship]] = video.restriction.values
    if video.view_count is not None:
        properties["interactionStatistic"] = {
            "@type": "InteractionCounter",
            "interactionType": {"@type": "WatchAction"},
            "userInteractionCount": video.view_count,
        }
    if video.uploader:
        url = {"url": video.uploader_info} if video.uploader_info else {}
        properties["author"] = {"name": video.uploader, **url}
    return {name: value for name, value in properties.items() if value is not None}


def marked_object(video: Video) -> dict[str, Any]:
    """`video_object`, with the mark by which later crawls know it for vidmap's own."""
    return video_object(video) | MARK


def _iso_duration(seconds: int) -> str:
    parts = ((seconds // 3600, "H"), (seconds // 60 % 60, "M"), (seconds % 60, "S"))
    return "PT" + "".join(f"{amount}{unit}" for amount, unit in parts if amount)
