"""Decide whether a page's main purpose is to show one video.

Three things are weighed: what the page declares, where the player stands in the main content, and
how much of that content is about something else. The more clearly a page declares that it is a
video's page, the more text it may have.
"""

import math
import re
from typing import NamedTuple
from urllib.parse import unquote

from pipelines.model.outline import MOST_WORDS, Outline, Placement
from pipelines.model.page import Page
from pipelines.model.reasons import Reason
from pipelines.model.sighting import SOCIAL_TAGS, STRUCTURED_DATA, Hidden, Region
from pipelines.model.verdicts import JudgedPage, Verdict
from pipelines.rules.obstacles import Hindrance, Obstacle
from pipelines.rules.standing import name_of
from pipelines.urls import path_and_query

# The words of other content that a watch page may have, by the weight of its declarations.
_WORDS_ALLOWED = (150, 220, 320, 480, 700, math.inf)
# From this weight on, the page has said outright that it is a video's page.
_OUTRIGHT = 3
# What may stand above the player: about a phone's screen of text, or of pictures.
_WORDS_ABOVE = 80
_PICTURES_ABOVE = 2
# A player with no more than a byline above it leads the page.
_BYLINE = 15
# A picture, or a subheading with the short lines below it, weighs as much as this many words.
_WORDS_PER_PART = 20
_SHARED_WORDS = 0.6

_VIDEO_URL = re.compile(
    r"//(?:videos?|watch|tv|play|player|clips|media(?:thek|space))\."
    r"|[/_-](?:[vw][ií]d[eé]o(?:s|lar)?|vidio|видео|watch|player|clips?|episodes?|shorts|reels?"
    r"|av|v|talks?|lessons?|lectures?|webinars?|sermons?|screencasts?|highlights|mediathek)"
    r"/(?!page/)[^/?]"
    r"|/(?:watch|video|player)(?:\.\w+)?/?\?|/video[-_]?\d"
)
_HOME_URL = re.compile(r"/(?:(?P<language>[a-z]{2})(?:[-_][a-z]{2})?/?)?(?:index\.\w+)?")
_INDEX_URL = re.compile(r"/(?:videos|blog|news|page/\d+|(?:category|tag)/[^/]+)/?$")
_BUSINESS_URL = re.compile(
    r"/(?:about(?:-us)?|contact(?:-us)?|pricing|products?|shop|services?)[/.?]"
)
_VIDEO_TITLE = re.compile(
    r"^\W*(?:v[ií]d[eé]o|watch|видео)\s*[]:|).\u2013\u2014-]"
    r"|[(\[|\u2013\u2014-]\s*(?:v[ií]d[eé]o|видео)\W*$"
)
_WORD = re.compile(r"[^\W_]+")

_SUBJECTS = {
    "recipe": "a recipe",
    "product": "a product",
    "productgroup": "a product",
    "softwareapplication": "an application",
    "review": "a review",
    "jobposting": "a job",
    "realestatelisting": "a property",
    "profilepage": "a person",
}


class _Video:
    """One of the page's videos, with what ties it to the page."""

    def __init__(self, page: Page, verdict: Verdict) -> None:
        self._page = page
        self.verdict = verdict
        sightings = verdict.seen.sightings
        shown = [(one, one.placement) for one in sightings if one.placement]
        inside = [placement for _, placement in shown if placement.position]
        self.placement = min(inside, key=lambda one: (one.aside, one.position), default=None)
        self.is_own = verdict.seen.ignored in (None, Reason.NO_URL)
        self.is_shown = bool(shown)
        self.is_aside = verdict.reason in (Reason.FURNITURE, Reason.TEASER) or (
            bool(shown) and all(at.aside or one.region == Region.FURNITURE for one, at in shown)
        )
        self.has_player = any(one.hidden != Hidden.CLICK for one, _ in shown)
        self.has_social_tags = any(one.syntax in SOCIAL_TAGS for one in sightings)
        self.has_markup = any(one.syntax in STRUCTURED_DATA for one in sightings)
        self.likeness = _title_likeness(page, verdict)
        self.has_page_title = self.likeness > 0

    def prominence(self) -> tuple[float, ...]:
        return (
            self.is_own,
            not self.is_aside,
            not self.verdict.seen.ignored,
            self.likeness,
            self.has_social_tags and (self.is_shown or _has_video_type(self._page)),
            self.has_player,
            self.has_markup,
            -self.placement.position if self.placement else 0,
        )

    def rivals(self, main: "_Video") -> bool:
        """Whether it is shown as prominently. A row of small links under a player is not."""
        if self is main or self.is_aside or self.verdict.seen.ignored:
            return False
        return self.has_player >= main.has_player and self.is_shown >= main.is_shown


class Purpose(NamedTuple):
    """A page's most prominent video, and why the page is not its watch page, if it is not."""

    main: Verdict
    hindrance: Hindrance | None

    def hindrance_for(self, verdict: Verdict) -> Hindrance | None:
        if self.hindrance or verdict is self.main:
            return self.hindrance
        return Hindrance(Obstacle.OTHER_VIDEO, f"{name_of(verdict.video)} is not its main video")


def is_watch_page(judged: JudgedPage) -> bool:
    return bool(judged.verdicts) and purpose_of(judged).hindrance is None


def purpose_of(judged: JudgedPage) -> Purpose:
    """Judge a page that has at least one verdict."""
    videos = [_Video(judged.page, verdict) for verdict in judged.verdicts]
    main = max(videos, key=_Video.prominence)
    weight = _weight(judged.page, main)
    rivals = [video for video in videos if video.rivals(main)]
    hindrance = (
        _other_purpose(judged, main)
        or _several_videos(judged.page, main, rivals, weight)
        or _other_content(judged.page, main, weight)
    )
    return Purpose(main.verdict, hindrance)


def _weight(page: Page, main: _Video) -> int:
    """How clearly the page declares that it is this video's page."""
    facts, outline = page.facts, page.facts.outline
    is_main_entity = "videoobject" in outline.types and not _is_article(page)
    titles = (title.casefold() for title in (facts.title, facts.heading) if title)
    is_called_video = outline.video_post or any(map(_VIDEO_TITLE.search, titles))
    return (
        # Some plug-ins give a video's `og:type` to every article that embeds one.
        (2 if _is_article(page) else 3) * _has_video_type(page)
        + 2 * _has_video_url(page)
        + is_called_video
        + main.has_page_title
        + (is_main_entity and main.has_page_title)
        + (is_main_entity and outline.og_type != "article")
        + (main.placement is not None and main.placement.words <= _BYLINE)
        - _is_news(page)
    )


def _other_purpose(judged: JudgedPage, main: _Video) -> Hindrance | None:
    """What the page declares itself to be, if that is something other than a video's page."""
    page, outline = judged.page, judged.page.facts.outline
    is_declared = _has_video_type(page) and (main.has_social_tags or main.has_page_title)
    if _is_home(page) and not (is_declared or main.has_page_title):
        return Hindrance(Obstacle.LIST, "it is a home page")
    is_list = judged.is_list or (_INDEX_URL.search(page.url) and not main.has_page_title)
    if is_list and not (is_declared or (main.has_page_title and _has_video_url(page))):
        return Hindrance(Obstacle.LIST, "it is a list of other pages")
    if _has_video_url(page) or (is_declared and outline.words <= _WORDS_ALLOWED[0]):
        return None
    names = (*outline.types, *re.split("[:.]", outline.og_type))
    if subject := next((_SUBJECTS[name] for name in names if name in _SUBJECTS), None):
        return Hindrance(Obstacle.OTHER_SUBJECT, f"it is about {subject}")
    if not main.has_page_title and _BUSINESS_URL.search(f"{path_and_query(page.url)}/"):
        return Hindrance(Obstacle.OTHER_SUBJECT, "it is about the business or what it sells")
    return None


def _several_videos(
    page: Page, main: _Video, rivals: list[_Video], weight: int
) -> Hindrance | None:
    if not rivals:
        return None
    stands_out = (
        all(main.likeness > one.likeness for one in rivals)
        or (
            _has_video_type(page)
            and main.has_social_tags
            and not any(one.has_social_tags for one in rivals)
        )
        # Where a script builds the one player, the other videos are only named in the data.
        or (weight >= _OUTRIGHT and not main.is_shown)
    )
    if stands_out:
        return None
    return Hindrance(
        Obstacle.SEVERAL_VIDEOS, f"it has {len(rivals) + 1:,} videos of equal standing"
    )


def _other_content(page: Page, main: _Video, weight: int) -> Hindrance | None:
    outline, above = page.facts.outline, main.placement
    level = min(max(weight, 0), len(_WORDS_ALLOWED) - 1)
    if (
        outline.words + _WORDS_PER_PART * (outline.pictures + outline.sections)
        > _WORDS_ALLOWED[level]
    ):
        return Hindrance(
            Obstacle.ARTICLE, f"it has {_amount(outline, outline.sections)} beside the video"
        )
    if weight < _OUTRIGHT and (main.is_aside or not main.is_own):
        return Hindrance(Obstacle.PLAYER_FAR_DOWN, "the video is not part of its main content")
    # The text of such an article is behind a paywall, or is added by a script.
    if weight <= 0 and (_is_news(page) or (above is None and _is_article(page))):
        return Hindrance(Obstacle.ARTICLE, "it declares itself an article")
    screens = 1 + (weight >= _OUTRIGHT)
    if above and above.words / _WORDS_ABOVE + above.pictures / _PICTURES_ABOVE > screens:
        return Hindrance(Obstacle.PLAYER_FAR_DOWN, f"it has {_amount(above)} above the player")
    return None


def _amount(content: Outline | Placement, sections: int = 0) -> str:
    about = "over" if content.words >= MOST_WORDS else "about"
    parts = [f"{about} {rounded:,} words"] if (rounded := round(content.words, -1)) else []
    counts = {"pictures": content.pictures, "sections": sections}
    parts += [f"{count:,} {name}" for name, count in counts.items() if count > 1]
    return ", ".join([*parts[:-2], " and ".join(parts[-2:])])


def _has_video_type(page: Page) -> bool:
    return page.facts.outline.og_type.startswith("video")


def _has_video_url(page: Page) -> bool:
    return _VIDEO_URL.search(unquote(page.url).lower()) is not None


def _is_article(page: Page) -> bool:
    return any(name.endswith(("article", "blogposting")) for name in page.facts.outline.types)


def _is_news(page: Page) -> bool:
    """Publishing tools call every post an Article, but only a newsroom says NewsArticle."""
    return any(name.endswith("newsarticle") for name in page.facts.outline.types)


def _is_home(page: Page) -> bool:
    found = _HOME_URL.fullmatch(path_and_query(page.url).lower())
    language = (page.facts.language or "").lower()
    return found is not None and language.startswith(found["language"] or "")


def _title_likeness(page: Page, verdict: Verdict) -> float:
    """The share of words that the video's own title has in common with the page's, or 0 if few."""
    labelled = (one for one in verdict.seen.sightings if one.syntax not in SOCIAL_TAGS)
    titles = [one.fields.values.title for one in labelled]
    if verdict.sources.get("title") == "oembed":
        titles.append(verdict.video.title)
    own = [_words(title) for title in titles if title]
    of_page = [_words(title) for title in (page.facts.heading, page.facts.title) if title]
    shares = (len(a & b) / max(len(a), len(b), 1) for a in own for b in of_page)
    return max((share for share in shares if share > _SHARED_WORDS), default=0)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
