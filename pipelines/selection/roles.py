"""Decide what a page is, and whether its main purpose is to show one video.

For that, three things are weighed: what the page declares, where the player stands in the main
content, and how much of that content is about something else. The more clearly a page declares
that it is a video's page, the more text it may have. So may the pages of a template that is made
for showing one video.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable

from pipelines.model.fault import Fault, Reason
from pipelines.model.page import Declarations, Page, PageFacts
from pipelines.model.sighting import SOCIAL_TAGS, STRUCTURED_DATA, Hidden, Outline, Region
from pipelines.model.verdicts import JudgedPage, PageRole, Verdict, name_of
from pipelines.selection.topic import in_content
from pipelines.urls import path_and_query, without_query

# The words of other content that any watch page may have, and that it may have by its points.
BRIEF = 150
_WORDS_ALLOWED = (BRIEF, 220, 320, 480, 700, math.inf)
# From this many points on, the page has said outright that it is a video's page.
_OUTRIGHT = 3
# What may stand above the player: about a phone's screen of text, or of pictures.
_WORDS_ABOVE = 80
_PICTURES_ABOVE = 2
_SCREENS_OF_DESCRIPTION = 5
# A player with no more than a byline above it leads the page.
_BYLINE = 15
# A picture, or a subheading with the short lines below it, weighs as much as this many words.
_WORDS_PER_PART = 20
_SHARED_WORDS = 0.6
_FEWEST_BRIEF_PAGES = 3

_INDEX_URL = re.compile(r"/(?:videos|blog|news|search|archives?)/?$")
_ARCHIVE_URL = re.compile(r"/(?:page/\d+|(?:category|tags?|author)/[^/?]+)/?$|[?&](?:s|paged)=")
# Revisions, editors, previews and print views.
_COPY_URL = re.compile(
    r"[?&](?:oldid|diff|rev(?:ision)?|print(?:able)?|preview|replytocom)="
    r"|[?&](?:(?:ve)?action|do|mode|view)=(?:edit|history|diff|print|preview|revisions)"
    r"|/(?:edit|history|print|preview|embed|revisions(?:/[^?]*)?)/?(?:\?|$)"
)
_BUSINESS_URL = re.compile(
    r"/(?:about(?:-us)?|contact(?:-us)?|pricing|products?|shop|services?)[/.?]"
)
_VIDEO_TITLE = re.compile(
    r"^\W*(?:v[ií]d[eé]o|watch|видео)\s*[]:|).\u2013\u2014-]"
    r"|[(\[|\u2013\u2014-]\s*(?:v[ií]d[eé]o|видео)\W*$"
)
_WORD = re.compile(r"[^\W_]+")


class _Video:
    """One of the page's videos, with what ties it to the page."""

    def __init__(self, facts: PageFacts, verdict: Verdict) -> None:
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
        self.likeness = _title_likeness(facts, verdict)
        self.has_page_title = self.likeness > 0

    def prominence(self, says: Declarations) -> tuple[float, ...]:
        return (
            self.is_own,
            not self.is_aside,
            not self.verdict.seen.ignored,
            self.likeness,
            self.has_social_tags and (self.is_shown or says.video_type),
            self.has_player,
            self.has_markup,
            -self.placement.position if self.placement else 0,
        )

    def rivals(self, main: "_Video") -> bool:
        """Whether it is shown as prominently. A row of small links under a player is not."""
        if self is main or self.is_aside or self.verdict.seen.ignored:
            return False
        return self.has_player >= main.has_player and self.is_shown >= main.is_shown


def assign_role(judged: JudgedPage, is_home: bool, is_list: bool, has_watch_layout: bool) -> None:
    """Set the page's role and main video, and say for each video why this is not its watch page.

    `is_list` tells what the page's content and the rest of the site suggest.
    """
    if not judged.verdicts:
        return
    page = _Page(judged, is_home, is_list, has_watch_layout)
    purpose = page.other_purpose()
    faults = list(filter(None, (purpose, page.several_videos(), page.other_content())))
    judged.main = page.main.verdict
    for verdict in judged.verdicts:
        verdict.misplacements = faults
        if not (faults or verdict is judged.main):
            why = f"{name_of(verdict.video)} is not its main video"
            verdict.misplacements = [Fault("other-video", why)]
    if _is_copy(judged.page):
        judged.role = PageRole.COPY
    elif not purpose:
        judged.role = PageRole.ARTICLE if faults else PageRole.WATCH_PAGE
    elif purpose.rule == "list":
        judged.role = PageRole.HOME if is_home else PageRole.LIST
    else:
        judged.role = PageRole.OTHER_SUBJECT


def _is_copy(page: Page) -> bool:
    path, canonical = map(path_and_query, (page.url, page.facts.canonical or page.url))
    return canonical.rstrip("/") != path.rstrip("/") or bool(_COPY_URL.search(path))


def _weight(outline: Outline) -> int:
    return outline.words + _WORDS_PER_PART * (outline.pictures + outline.sections)


class WatchLayouts:
    """Learns which templates are made for showing one video. Show it the pages sorted by URL.

    Such a template has most of the pages of its folder, and a fair share of them have hardly
    anything but the video. A blog's template fails the first test, and a manual's the second.
    """

    def __init__(self, pages_under: Callable[[str, int], int]) -> None:
        self._pages_under = pages_under
        self._found: set[tuple[str, int]] = set()
        # For the folders that the latest page is in, each layout's pages and its brief ones.
        self._counts: dict[str, defaultdict[int, list[int]]] = {}

    def add(self, page: Page) -> None:
        self.settle(page.url)
        outline = page.facts.outline
        if sum(map(in_content, page.videos)) == 1 and not page.facts.listing:
            layouts = self._counts.setdefault(_folder_of(page.url), defaultdict(lambda: [0, 0]))
            layouts[outline.layout][0] += 1
            is_brief = _weight(outline) <= BRIEF
            layouts[outline.layout][1] += is_brief and not Declarations(page.url, outline).subject

    def settle(self, next_url: str = "") -> None:
        """Judge the folders that lie before this URL, or else all that are left."""
        for folder in [each for each in self._counts if not next_url.startswith(each)]:
            for layout, (pages, brief) in self._counts.pop(folder).items():
                is_brief = brief >= max(_FEWEST_BRIEF_PAGES, pages / 3)
                if is_brief and self._pages_under(folder, 2 * pages + 1) <= 2 * pages:
                    self._found.add((folder, layout))

    def has(self, page: Page) -> bool:
        return (_folder_of(page.url), page.facts.outline.layout) in self._found


def _folder_of(url: str) -> str:
    return without_query(url).removesuffix("index.html").rstrip("/").rpartition("/")[0] + "/"


class _Page:
    def __init__(
        self, judged: JudgedPage, is_home: bool, is_list: bool, has_watch_layout: bool
    ) -> None:
        self._url, self._facts = judged.page.url, judged.page.facts
        self._is_home, self._is_list = is_home, is_list
        self._outline = self._facts.outline
        self._says = Declarations(self._url, self._outline)
        self._videos = [_Video(self._facts, verdict) for verdict in judged.verdicts]
        self.main = max(self._videos, key=lambda video: video.prominence(self._says))
        self.points = self._points()
        # Its text describes the video, as a talk's abstract does, and so may come first.
        self._describes_video = has_watch_layout or self._says.talk

    def other_purpose(self) -> Fault | None:
        """Return what the page is, if it says that it is something other than a video's page."""
        says, is_titled = self._says, self.main.has_page_title
        is_declared = says.video_type and (self.main.has_social_tags or is_titled)
        if self._is_home and not (is_declared or is_titled):
            return Fault("list", "it is a home page")
        is_index = _ARCHIVE_URL.search(self._url) or (
            _INDEX_URL.search(self._url) and not is_titled
        )
        is_list = self._is_list or is_index
        if is_list and not (is_declared or (is_titled and says.video_url)):
            return Fault("list", "it is a list of other pages")
        if says.video_url or (is_declared and self._outline.words <= BRIEF):
            return None
        if says.subject:
            return Fault("other-subject", f"it is about {says.subject}")
        if says.event and not is_titled:
            return Fault("other-subject", "it is about an event")
        if not is_titled and _BUSINESS_URL.search(f"{path_and_query(self._url)}/"):
            return Fault("other-subject", "it is about the business or what it sells")
        return None

    def several_videos(self) -> Fault | None:
        main = self.main
        rivals = [video for video in self._videos if video.rivals(main)]
        is_tagged = main.has_social_tags and not any(one.has_social_tags for one in rivals)
        if (
            all(main.likeness > one.likeness for one in rivals)
            or (is_tagged and self._says.video_type)
            # Where a script builds the one player, the other videos are only named in the data.
            or (self.points >= _OUTRIGHT and not main.is_shown)
        ):
            return None
        count = len(rivals) + 1
        return Fault("several-videos", f"it has {count:,} videos of equal standing")

    def other_content(self) -> Fault | None:
        says, outline, above, points = self._says, self._outline, self.main.placement, self.points
        least = _OUTRIGHT if self._describes_video and not says.news else 0
        if _weight(outline) > _WORDS_ALLOWED[min(max(points, least), len(_WORDS_ALLOWED) - 1)]:
            amount = self._amount(outline.words, outline.pictures, outline.sections)
            return Fault("article", f"it has {amount} beside the video")
        # A short clip that loops can pass for decoration, even on its own page.
        if (self.main.is_aside and points < _OUTRIGHT) or not (self.main.is_own or says.video_type):
            return Fault("player-far-down", "the video is not in its main content")
        # The text of such an article is behind a paywall, or is added by a script.
        if points <= 0 and (says.news or (says.article and above is None)):
            return Fault("article", "it declares itself an article")
        screens = _SCREENS_OF_DESCRIPTION if least else 1 + (points >= _OUTRIGHT)
        if above and above.words / _WORDS_ABOVE + above.pictures / _PICTURES_ABOVE > screens:
            amount = self._amount(above.words, above.pictures)
            return Fault("player-far-down", f"it has {amount} above the player")
        return None

    def _points(self) -> int:
        """Score how clearly the page declares that it is its main video's page."""
        says, main = self._says, self.main
        titles = (title.casefold() for title in (self._facts.title, self._facts.heading) if title)
        return (
            # Some plug-ins give a video's `og:type` to every article that embeds one.
            (2 if says.article else 3) * says.video_type
            + 2 * says.video_url
            + (self._outline.video_post or any(map(_VIDEO_TITLE.search, titles)))
            + self._outline.has_transcript
            + main.has_page_title
            + (says.main_entity and main.has_page_title)
            + (says.main_entity and self._outline.og_type != "article")
            + (main.placement is not None and main.placement.words <= _BYLINE)
            - says.news
        )

    def _amount(self, words: int, pictures: int, sections: int = 0) -> str:
        if words >= self._says.words_to_count:
            return f"over {words:,} words"
        parts = [f"about {rounded:,} words"] if (rounded := round(words, -1)) else []
        counts = {"pictures": pictures, "sections": sections}
        parts += [f"{count:,} {name}" for name, count in counts.items() if count > 1]
        return ", ".join([*parts[:-2], " and ".join(parts[-2:])])


def _title_likeness(facts: PageFacts, verdict: Verdict) -> float:
    """Return the share of words that the video's own title has with the page's, or 0 if few."""
    labelled = (one for one in verdict.seen.sightings if one.syntax not in SOCIAL_TAGS)
    titles = [one.fields.values.title for one in labelled]
    if verdict.sources.get("title") == "oembed":
        titles.append(verdict.video.title)
    own = [_words(title) for title in titles if title]
    of_page = [_words(title) for title in (facts.heading, facts.title) if title and own]
    shares = (len(a & b) / max(len(a), len(b), 1) for a in own for b in of_page)
    return max((share for share in shares if share > _SHARED_WORDS), default=0)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
