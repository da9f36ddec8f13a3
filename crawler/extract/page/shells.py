"""Pages that do not show their content to a crawler: bot challenges and scripts' empty shells."""

import re
from itertools import accumulate, islice

from lxml import etree

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import all_names_of
from crawler.extract.document.tree import Element, names_of, paragraph_words, text_of, word_count
from crawler.extract.hints import layout
from pipelines.checks.responses import (
    CHALLENGE_CODE,
    CHALLENGE_TEXT,
    CHALLENGE_TITLE,
    MAX_CHALLENGE_SIZE,
)
from pipelines.urls import absolute
from pipelines.urls.providers import BUILT_IN

# A page with more links than this has been rendered by its server, at least in part.
FEW_LINKS = 12
MOUNT_POINT = re.compile(
    r"""id=["']?(?:root|app|__next|__nuxt|___gatsby|svelte|q-app)["']?[^<>]{0,200}>\s*</"""
)

_PROVIDER_SCRIPT = re.compile("|".join(one.script for one in BUILT_IN if one.script))
_HAS_HANDLER = etree.XPath(
    "boolean(//@*[starts-with(name(), 'on') or starts-with(., 'javascript:')])"
)
_MAX_CHALLENGE_WORDS = 150
_MAX_BOXES = 500
_SELF_CONTAINED = ("script", "iframe", "embed", "object", "audio", "img")
_MAX_SHELL_WORDS = 25


def is_challenge(html: str, root: Element) -> bool:
    """Whether a bot challenge stands in for the page. Loading a captcha's script is not enough."""
    if len(html) > MAX_CHALLENGE_SIZE or word_count(root) > _MAX_CHALLENGE_WORDS:
        return False
    title = (root.findtext(".//title") or "").strip().lower()
    has_form_of_its_own = next(root.iter("textarea", "nav", "article", "video"), None) is not None
    return bool(
        CHALLENGE_TITLE.match(title)
        or CHALLENGE_CODE.search(html)
        or (CHALLENGE_TEXT.search(text_of(root).lower()) and not has_form_of_its_own)
    )


def _runs_script(source: Source) -> bool:
    """Whether the page has a script other than JSON, even one that waits for consent."""
    return any("json" not in one.get("type", "").lower() for one in source.tags["script"])


def is_scriptless(source: Source) -> bool:
    """Whether the page runs no script at all, so that its HTML is all there is."""
    return not _runs_script(source) and not _HAS_HANDLER(source.root)


def is_script_built(source: Source) -> bool:
    """Whether the page is an empty shell that a script fills."""
    html, body = source.html, source.root.find("body")
    if body is None or not _runs_script(source):
        return False
    words = accumulate(map(paragraph_words, islice(body.iter("p"), 50)))
    if any(count > 4 * _MAX_SHELL_WORDS for count in words):
        return False
    if MOUNT_POINT.search(html) or next(body.iter("app-root"), None) is not None:
        return True
    has_content = next(body.iter("h1", "p", "video", "iframe", "img", "a"), None) is not None
    return not has_content and word_count(body) < _MAX_SHELL_WORDS


def awaits_player(source: Source, candidates: list[Element]) -> bool:
    """Whether the page loads a player's library, or keeps an empty place for a video player."""
    for url in filter(None, (script.get("src") for script in source.tags["script"])):
        if layout.PLAYER_LIBRARY.search(url[:300].lower()) or _PROVIDER_SCRIPT.search(url):
            return True
    empty = (one for one in candidates if not len(one) and one.tag not in _SELF_CONTAINED)
    places = [names for one in empty if layout.PLAYER_PLACE.search(names := names_of(one))]
    # On a page with sound, a place that is only called "player" is the sound's.
    has_audio = bool(places) and next(source.root.iter("audio"), None) is not None
    return any("video" in names or not has_audio for names in places)


def awaits_links(source: Source, links: list[str]) -> bool:
    """Whether a script may add the page's menu: it has an empty place for one, or no links."""
    if not _runs_script(source):
        return False
    targets = filter(None, (absolute(link, source.base) for link in links))
    if not any(url != source.url and source.is_on_site(url) for url in targets):
        return True
    if len(links) >= FEW_LINKS:
        return False
    boxes = islice(source.root.iter("div", "nav", "header", "ul", "aside"), _MAX_BOXES)
    empty = (box for box in boxes if not len(box) and not (box.text or "").strip())
    return any(layout.MENU_PLACE.search(all_names_of(box)) for box in empty)
