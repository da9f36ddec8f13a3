"""The reasons why Google will not show an indexable video as a video, and what to do about each."""

from enum import StrEnum
from typing import NamedTuple, cast

from pipelines.model.fault import Fault
from pipelines.model.rule_ids import RuleId
from pipelines.rules.catalogue import RULES


class Obstacle(StrEnum):
    # The page is not the video's watch page.
    LIST = "list"
    SEVERAL_VIDEOS = "several-videos"
    OTHER_VIDEO = "other-video"
    OTHER_SUBJECT = "other-subject"
    ARTICLE = "article"
    PLAYER_FAR_DOWN = "player-far-down"
    # Google does not get to see the player. Each value is the id of a rule.
    CONSENT_GATE = "consent-gate"
    CLICK_TO_LOAD = "click-to-load"
    NO_PLAYER = "markup-without-player"
    WRAPPER_BLOCKED = "wrapper-blocked"
    WATCH_URL_IN_IFRAME = "watch-url-in-iframe"
    PAST_FETCH_LIMIT = "past-fetch-limit"
    HIDDEN = "player-hidden"
    OUTSIDE_VIEWPORT = "player-outside-viewport"
    TOO_SMALL = "player-too-small"
    TOO_TALL = "player-too-tall"

    @property
    def rule(self) -> RuleId:
        """The id of the rule that reports it."""
        return "not-a-watch-page" if self in _PURPOSES else cast(RuleId, self.value)

    @property
    def label(self) -> str:
        return _PURPOSES[self][0] if self in _PURPOSES else RULES[self.rule].title

    @property
    def advice(self) -> str:
        return _PURPOSES[self][1] if self in _PURPOSES else RULES[self.rule].fix


class Hindrance(NamedTuple):
    """An obstacle, with a clause that gives its particulars on one page."""

    obstacle: Obstacle
    detail: str

    def fault(self) -> Fault:
        return Fault(self.obstacle.rule, self.detail)


# Only a browser can find these.
MEASURED = {Obstacle.HIDDEN, Obstacle.OUTSIDE_VIEWPORT, Obstacle.TOO_SMALL, Obstacle.TOO_TALL}

_PURPOSES = {
    Obstacle.LIST: (
        "The page is a list or a home page",
        "Give each video a page of its own, with its own title and description, and link to it "
        "from here.",
    ),
    Obstacle.SEVERAL_VIDEOS: (
        "The page has several videos of equal standing",
        "Give each video a page of its own, or put one video first and show the others as links.",
    ),
    Obstacle.OTHER_VIDEO: (
        "The page is another video's watch page",
        "Give this video a page of its own, and show it here as a link.",
    ),
    Obstacle.OTHER_SUBJECT: (
        "The page is about a product, a recipe or another subject",
        "Keep the video here, and also give it a page of its own that opens with the player and "
        "has the video's title and description.",
    ),
    Obstacle.ARTICLE: (
        "The page is an article that holds a video",
        "Also give the video a page of its own that opens with the player. If the text only "
        "repeats what is said in the video, put it below the player under the heading Transcript.",
    ),
    Obstacle.PLAYER_FAR_DOWN: (
        "The player comes after other content",
        "Move the player to the top of the main content, next to the heading, and put the text "
        "below it.",
    ),
}
