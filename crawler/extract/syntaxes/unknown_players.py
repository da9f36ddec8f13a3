"""Whether an iframe or player card from an unknown host shows a video."""

import re

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import nearby
from crawler.extract.document.tree import Element, attributes_of, names_of
from crawler.extract.hints import iframes as hints
from pipelines.urls import without_query, without_scheme

_WIDE_BOX = re.compile(r"56\.\d+%|16(?:by|[-_:x]| ?/ ?)9")
# Lower than this, a player has no room for a picture.
_MIN_HEIGHT = 170
# The same, for one that is as wide as the page.
_MIN_BAR_HEIGHT = 235


def is_own_player(url: str, iframe: Element) -> bool:
    """Weigh the signs of a video player in an iframe's URL, attributes and wrapper."""
    url = without_scheme(url).lower()
    path = without_query(url)
    if _is_other_content(path) or has_no_picture(iframe):
        return False
    if _is_hidden(iframe) or _is_link_preview(iframe, url):
        return False
    attributes = attributes_of(iframe)
    parent = iframe.getparent()
    label = f"{attributes.get('title', '')} {attributes.get('name', '')} {names_of(iframe)}".lower()
    allowed = f"{' '.join(attributes)} {attributes.get('allow', '')}"
    width, height = _size(iframe)
    boxes = " ".join(f"{names_of(one)} {one.get('style', '')[:500]}" for one in nearby(iframe, 2))
    shape = width / height if height else 0
    weights = (
        (2.5, hints.VIDEO_SERVICES.search(path.partition("/")[0])),
        (1, path.startswith(("player.", "playout.")) and re.search(r"\d", url)),
        (2, hints.VIDEO.search(path) or re.search(r"[?&](?:video|vid|clip)[_-]?(?:id)?=", url)),
        (2, hints.VIDEO.search(label) or "video" in attributes.get("type", "")),
        (1, parent is not None and re.search("video|player", names_of(parent))),
        (1, hints.PLAYER.search(path) or "player" in label),
        (0.5, hints.EMBED.search(path)),
        (1, "fullscreen" in allowed),
        (0.5, "autoplay" in allowed or "autoplay=" in url),
        (0.5, "picture-in-picture" in allowed or "encrypted-media" in allowed),
        (1, 1.7 < shape < 1.85 or _WIDE_BOX.search(boxes)),
        (0.5, 1.25 < shape <= 1.7 and width >= 400),
    )
    return sum(weight for weight, holds in weights if holds) >= 2.5


def shows_no_page(iframe: Element, url: str) -> bool:
    """Whether an iframe of the site is hidden, or is a widget with a URL for each page."""
    is_widget = "?" in url and _is_other_content(without_query(without_scheme(url)).lower())
    return is_widget or _is_hidden(iframe) or _is_link_preview(iframe, url)


def has_no_picture(iframe: Element) -> bool:
    """Whether its size or title is that of an audio player, a document or a tracker."""
    width, height = _size(iframe)
    title = iframe.get("title", "")[:300].lower()
    names_other = hints.OTHER_CONTENT.search(title) and not hints.VIDEO.search(title)
    return bool(
        is_too_small(iframe)
        or (names_other and len(title.split()) <= 4)
        or (height > width > 600)
        or re.search(r"\.(?:pdf|docx?|mp3)$", title)
    )


def is_too_small(iframe: Element) -> bool:
    """Whether an iframe has no room for a picture."""
    width, height = _size(iframe)
    return (
        0 < height < _MIN_HEIGHT
        or (0 < height < _MIN_BAR_HEIGHT and not 0 < width < 2 * height)
        or iframe.get("height") == "0" == iframe.get("width")
    )


def _is_hidden(iframe: Element) -> bool:
    is_dot = {iframe.get("width"), iframe.get("height")} <= {"0", "1"}
    # A lazy loader hides an iframe until it has a `src`.
    return is_dot or bool(
        iframe.get("src") and re.search(r"display:\s*none", iframe.get("style", ""))
    )


def _is_link_preview(iframe: Element, url: str) -> bool:
    """Whether it is WordPress's preview of a linked post."""
    return iframe.get("data-secret") is not None and bool(
        re.search(r"/embed/?$|[?&]embed=true", url)
    )


def is_player_card(source: Source, url: str, height: str) -> bool:
    """Believe a social tag's player unless something says audio, slides or text."""
    path = without_query(without_scheme(url)).lower()
    kind = source.meta.get("og:type", "").lower()
    if _is_other_content(path) or 0 < _pixels(height) < _MIN_HEIGHT:
        return False
    if kind.startswith("video") or hints.VIDEO.search(path):
        return True
    return not (
        re.search("music|audio|song|podcast", kind)
        or any(name.startswith("og:audio") for name in source.meta)
        or (source.root.find(".//audio") is not None and source.root.find(".//video") is None)
        or re.search(r"(?<![a-z])(?:radio|podcasts?|audio)(?![a-z])", source.url.lower())
    )


def _is_other_content(path: str) -> bool:
    if hints.OTHER_SERVICES.search(f"//{path}"):
        return True
    # The last part may be a title, which can say anything. "video" outweighs the other hints.
    folders, _, name = path.rstrip("/").rpartition("/")
    telling = folders if name.count("-") > 1 else path
    return bool(hints.OTHER_CONTENT.search(telling)) and not re.search(
        r"/videos?/|^videos?\.", path
    )


def _size(iframe: Element) -> tuple[int, int]:
    style = dict(re.findall(r"(?<![\w-])(width|height):\s*(\d+)px", iframe.get("style", "")[:500]))
    width, height = (
        _pixels(iframe.get(name) or style.get(name, "")) for name in ("width", "height")
    )
    return width, height


def _pixels(value: str) -> int:
    found = re.fullmatch(r"([0-9]{1,5})(?:px)?", value.strip())
    return int(found[1]) if found else 0
