"""Choose which pages `--render auto` opens in the browser."""

import re
from dataclasses import dataclass
from enum import Enum

from pipelines.model.page import PageFacts
from pipelines.urls.sections import pattern_of

# After this many pages in a row that gained nothing, a pattern is only sampled, ever more thinly.
FRUITLESS_PAGES = 12
FIRST_SAMPLE = 10
_REMEMBERED = 50_000

_BUILDS_A_PLAYER = re.compile(
    rb"createElement\(\s*[\"'`]video[\"'`]|\bnew MediaSource\b|\bnew Hls\b"
    rb"|[\"'`]<(?:video|iframe)\b|createElement\(\s*[\"'`]iframe[\"'`]"
)
_EMPTY_PLACE = re.compile(
    rb"<(?:div|section|figure|main)\s[^<>]{0,200}?(?:video|player|embed)[^<>]{0,200}>\s*</"
    rb"|<\w+(?:-\w+)+(?:\s[^<>]{0,300})?>\s*</|<main[^<>]{0,200}>\s*</"
    rb"|>\s*[Ll]oading(?: \w+){0,2}(?:\.\.\.|\xe2\x80\xa6|&hellip;)?\s*<"
)


class RenderSign(Enum):
    """Why a browser might see more than the HTML shows."""

    SHELL = "shell"
    PLAYER = "player"
    HINT = "hint"


def sign_of(facts: PageFacts, body: bytes) -> RenderSign | None:
    if facts.script_built:
        return RenderSign.SHELL
    if facts.unresolved_player:
        return RenderSign.PLAYER
    if facts.awaits_links:
        return RenderSign.HINT
    hinted = b"<script" in body and (_BUILDS_A_PLAYER.search(body) or _EMPTY_PLACE.search(body))
    return RenderSign.HINT if hinted else None


@dataclass(slots=True)
class _History:
    fruitless: int = 0
    skipped: int = 0
    next_sample: int = FIRST_SAMPLE
    gave_video: bool = False


class Sampler:
    """Learns for each URL pattern whether rendering finds anything, and skips it if not."""

    def __init__(self) -> None:
        # Until the start page shows otherwise, the whole site may be one app.
        self.site_is_an_app = True
        self._histories: dict[tuple[str, RenderSign], _History] = {}
        self._links: set[str] = set()

    def is_worth_rendering(self, url: str, sign: RenderSign) -> bool:
        history = self._history(url, sign)
        # An app's shells all look alike, so those without a video say nothing about the rest.
        if sign is RenderSign.SHELL and self.site_is_an_app:
            return True
        if history.gave_video or history.fruitless < FRUITLESS_PAGES:
            return True
        history.skipped += 1
        is_sample = history.skipped == history.next_sample
        if is_sample:
            history.next_sample *= 2
        return is_sample

    def note(self, url: str, sign: RenderSign, gave_video: bool, links: set[str]) -> None:
        """`links` are those that only the browser saw."""
        history = self._history(url, sign)
        history.gave_video |= gave_video
        history.fruitless = 0 if links - self._links else history.fruitless + 1
        if len(self._links) > _REMEMBERED:
            self._links.clear()
        self._links |= links

    def _history(self, url: str, sign: RenderSign) -> _History:
        if len(self._histories) > _REMEMBERED:
            self._histories.clear()
        return self._histories.setdefault((pattern_of(url), sign), _History())
