"""Which findings keep a video out of the index, and which other findings they hide."""

from pipelines.model.rule_ids import RuleId
from pipelines.rules.obstacles import MEASURED

# While one of these holds, nothing else about the video is judged.
_OF_THE_PAGE: set[RuleId] = {
    "noindex",
    "page-blocked",
    "only-on-closed-page",
    "expired",
    "long-unreachable",
    "url-too-long",
}
# While one of these holds, the thumbnail is not checked.
_OF_THE_MEDIA: set[RuleId] = {
    *("media-dead", "media-is-html", "media-needs-login", "media-blocked", "player-blocked"),
    *("video-deleted", "video-private", "embedding-disabled"),
}
_OF_THE_FIELDS: set[RuleId] = {
    *("thumbnail-dead", "thumbnail-not-image", "thumbnail-blocked", "thumbnail-transparent"),
    *("thumbnail-too-small", "thumbnail-needs-referer", "missing-thumbnail", "missing-title"),
}
BLOCKERS = frozenset(_OF_THE_PAGE | _OF_THE_MEDIA | _OF_THE_FIELDS)

_ONLY_IF_INDEXABLE: set[RuleId] = {
    *("not-in-sitemap", "duplicate-title", "duplicate-thumbnail", "not-a-watch-page"),
    *(obstacle.rule for obstacle in MEASURED),
}
_NEVER_HIDDEN = ("listed-on-wrong-page", "listed-but-gone")


def hides(blocker: str, rule: str) -> bool:
    """Tell whether a video with the finding `blocker` is never tested for `rule`."""
    if blocker not in BLOCKERS or rule in (blocker, *_NEVER_HIDDEN):
        return False
    return (
        blocker in _OF_THE_PAGE
        or rule in _ONLY_IF_INDEXABLE
        or (blocker in _OF_THE_MEDIA and "thumbnail" in rule)
    )
