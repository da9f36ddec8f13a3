"""Which pages `--render auto` opens in the browser."""

import re
from dataclasses import dataclass
from enum import Enum

from pipelines.model.page import PageFacts

# After this many pages in a row that gained nothing, a pattern is only sampled, ever more thinly.
BARREN_PAGES = 12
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


class Sign(Enum):
    """Why a browser might see more than the HTML shows."""

    SHELL = "shell"
    PLAYER = "player"
    HINT = "hint"


def sign_of(facts: PageFacts, body: bytes) -> Sign | None:
    if facts.script_built:
        return Sign.SHELL
    if facts.unresolved_player:
        return Sign.PLAYER
    hinted = b"<script" in body and (_BUILDS_A_PLAYER.search(body) or _EMPTY_PLACE.search(body))
    return Sign.HINT if hinted else None


@dataclass(slots=True)
class _Record:
    barren: int = 0
    passed_over: int = 0
    next_sample: int = FIRST_SAMPLE
    gave_video: bool = False


class Yields:
    """What rendering has brought for each pattern of URLs."""

    def __init__(self) -> None:
        # Until the start page shows otherwise, the whole site may be one app.
        self.site_is_an_app = True
        self._records: dict[tuple[str, Sign], _Record] = {}
        self._links: set[str] = set()

    def is_worth_rendering(self, url: str, sign: Sign) -> bool:
        record = self._record(url, sign)
        # An app's pages all look alike from outside, so the many say nothing about the few.
        if sign is Sign.SHELL and self.site_is_an_app:
            return True
        if record.gave_video or record.barren < BARREN_PAGES:
            return True
        record.passed_over += 1
        is_sample = record.passed_over == record.next_sample
        if is_sample:
            record.next_sample *= 2
        return is_sample

    def note(self, url: str, sign: Sign, gave_video: bool, links: set[str]) -> None:
        """`links` are those that only the browser saw."""
        record = self._record(url, sign)
        record.gave_video |= gave_video
        record.barren = 0 if links - self._links else record.barren + 1
        if len(self._links) > _REMEMBERED:
            self._links.clear()
        self._links |= links

    def _record(self, url: str, sign: Sign) -> _Record:
        if len(self._records) > _REMEMBERED:
            self._records.clear()
        return self._records.setdefault((pattern_of(url), sign), _Record())


def pattern_of(url: str) -> str:
    """`/blog/2024/knots?page=2` is `/blog/*/*?page`."""
    path, _, query = url.split("/", 3)[3].partition("?")
    *folders, _ = path.rstrip("/").split("/")
    kept = ["*" if re.search(r"\d", name) else name for name in folders[:2]]
    names = sorted({parameter.partition("=")[0] for parameter in query.split("&")})
    return "/".join(["", *kept, *"*" * (len(folders) - len(kept) + 1)]) + "?" + "&".join(names)
