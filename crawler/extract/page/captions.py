"""A video's own title and description: its labels, its caption, its heading."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import islice

from crawler.extract.surroundings import nearby
from crawler.extract.tree import Element, text_of
from pipelines.model.sighting import Sighting
from pipelines.model.video import MAX_DESCRIPTION, MAX_TITLE

_LABELS = (
    *("data-video-title", "videotitle", "video-title", "media-title", "metadata-video-title"),
    *("data-title", "title", "playlabel", "data-alt", "aria-label", "data-caption"),
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_GENERIC = re.compile(
    r"(?:\W|\d|_|you ?tube|vimeo|wistia|dailymotion|brightcove|kaltura|vidyard|loom|rumble|rutube"
    r"|tiktok|facebook|jw|v[ií]d[eé]o(?:press|s)?|player|play|embed(?:ded|ly)?|iframe|frame|content"
    r"|media|watch|click|to|the|this|an?|of|from|for|open|close|external|remote|html|untitled|title"
    r"|preview|thumbnail|placeholder|button|lecteur|reproductor|de|abspielen|null|undefined)*+",
    re.IGNORECASE,
)
_INSTRUCTION = re.compile(r"^(?:play(?: video)?|embedded video(?: for)?|youtube video)\s*: ", re.I)
_CAPTION = re.compile(r"caption|video[-_]+(?:title|label)")


def describe(element: Element, sighting: Sighting) -> None:
    """A caption is the title if no label is, and otherwise the description."""
    raw = sighting.raw
    labels = (_title(element.get(name, "")) for name in _LABELS)
    if label := next(filter(None, labels), None):
        raw.setdefault("name", label)
    if caption := _title(_caption(element)):
        if "name" in raw or len(caption) > MAX_TITLE:
            raw.setdefault("description", caption)
        raw.setdefault("name", caption)
    figure = next((one for one in nearby(element, 2) if one.tag == "figure"), None)
    for time in () if figure is None else islice(figure.iter("time"), 3):
        if (length := time.get("datetime", "")).startswith("PT"):
            raw.setdefault("duration", length[:40])


def title_from_headings(videos: Mapping[Element, tuple[str, Sighting]]) -> None:
    """Name each of several videos after a heading that belongs to it alone.

    Each element comes with the identity of its video, since one video may have several.
    """
    pairs = {
        (holder, key)
        for element, (key, _) in videos.items()
        for holder in (element, *islice(element.iterancestors(), 50))
    }
    held = Counter(holder for holder, _ in pairs)
    for element, (_, sighting) in videos.items():
        if "name" not in sighting.raw:
            heading = _heading(element, held)
            if heading is not None and (title := _title(text_of(heading))):
                sighting.raw["name"] = title


def _heading(element: Element, held: Counter[Element]) -> Element | None:
    """Look in ever larger wrappers of this video alone, then back to the video before it."""
    box = element
    while (parent := box.getparent()) is not None:
        for sibling in islice(box.itersiblings(preceding=True), 30):
            if held[sibling]:
                break
            if headings := list(islice(sibling.iter(*_HEADINGS), 20)):
                return headings[-1]
        if held[parent] != 1:
            return None
        for sibling in islice(box.itersiblings(), 5):
            # A heading after running text starts another section.
            if box.tag == "p" or sibling.tag == "p":
                break
            for heading in sibling.iter(*_HEADINGS):
                return heading
        box = parent
    return None


def _caption(element: Element) -> str:
    for wrapper in nearby(element, 4):
        players = list(islice(wrapper.iter("iframe", "video"), 4))
        if sum(next(one.iterancestors("noscript"), None) is None for one in players) > 1:
            break
        if wrapper.tag == "figure":
            return next(map(text_of, wrapper.iter("figcaption")), "")
        after = wrapper.getnext()
        if after is not None and after.tag != "figure" and _CAPTION.search(after.get("class", "")):
            return text_of(after)
    return ""


def _title(text: str) -> str | None:
    text = _INSTRUCTION.sub("", text.strip()[:MAX_DESCRIPTION])
    return None if _GENERIC.fullmatch(text) or text.startswith(("http:", "https:")) else text
