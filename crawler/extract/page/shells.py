"""Pages that do not show their content to a crawler: bot challenges and scripts' empty shells."""

import re
from itertools import accumulate, islice

from lxml import etree

from crawler.extract.source import Source
from crawler.extract.tree import Element, names_of, paragraph_words, text_of, word_count

# A page with more links than this has been rendered by its server, at least in part.
FEW_LINKS = 12
MOUNT_POINT = re.compile(
    r"""id=["']?(?:root|app|__next|__nuxt|___gatsby|svelte|q-app)["']?[^<>]{0,200}>\s*</"""
)

_CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|attention required|one moment,? please|checking your browser|ddos-guard"
    r"|pardon our interruption|(?:human|bot) verification|are you a (?:human|robot)|robot challenge"
    r"|vercel security checkpoint|making sure you.re not a bot|access to this page has been denied"
    r"|client challenge|verifying you are human|you are being redirected)\W*(?:cloudflare)?$"
)
_CHALLENGE_TEXT = re.compile(
    r"verify(?:ing)? (?:that )?you(?: are|.re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|checking (?:your browser|if the site connection)|enable javascript and cookies to continue"
    r"|incapsula incident|enable js and disable any ad|unusual traffic from your"
)
_CHALLENGE_CODE = re.compile(
    r"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|sucuri_cloudproxy_js"
    r"|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|AwsWafIntegration\.checkForceRefresh|gokuProps"
    r"|/\.well-known/sgcaptcha|anubis_challenge"
)
_PLAYER_LIBRARY = re.compile(
    r"jwplayer|jwplatform|brightcove|kaltura|wistia|vidyard|flowplayer|theoplayer|bitmovin|shaka"
    r"|dailymotion|vidalytics|clappr|/hls(?:\.min|\.light|\.js|@)|dash\.(?:all|js)|iframe_api"
    r"|player_api|vimeo\.com/api/player"
)
_PLAYER_PLACE = re.compile(r" (?:[\w-]*video[-_]?player|player|video-js|jwplayer)(?= |$)")
_HAS_HANDLER = etree.XPath(
    "boolean(//@*[starts-with(name(), 'on') or starts-with(., 'javascript:')])"
)
_MAX_CHALLENGE_WORDS = 150
_MAX_CHALLENGE_SIZE = 500_000
_MAX_SHELL_WORDS = 25


def is_challenge(html: str, root: Element) -> bool:
    """An interstitial says little. A page that only loads a captcha's script is not one."""
    if len(html) > _MAX_CHALLENGE_SIZE or word_count(root) > _MAX_CHALLENGE_WORDS:
        return False
    title = (root.findtext(".//title") or "").strip().lower()
    has_form_of_its_own = next(root.iter("textarea", "nav", "article", "video"), None) is not None
    return bool(
        _CHALLENGE_TITLE.match(title)
        or _CHALLENGE_CODE.search(html)
        or (_CHALLENGE_TEXT.search(text_of(root).lower()) and not has_form_of_its_own)
    )


def _runs_script(source: Source) -> bool:
    """A block of JSON is not run. Anything else may be, if only after consent."""
    return any("json" not in one.get("type", "").lower() for one in source.tags["script"])


def is_scriptless(source: Source) -> bool:
    return not _runs_script(source) and not _HAS_HANDLER(source.root)


def is_script_built(source: Source) -> bool:
    html, body = source.html, source.root.find("body")
    if body is None or not _runs_script(source):
        return False
    words = accumulate(map(paragraph_words, islice(body.iter("p"), 50)))
    if any(count > 4 * _MAX_SHELL_WORDS for count in words):
        return False
    if MOUNT_POINT.search(html) or "<app-root" in html:
        return True
    has_content = next(body.iter("h1", "p", "video", "iframe", "img", "a"), None) is not None
    return not has_content and word_count(body) < _MAX_SHELL_WORDS


def awaits_player(source: Source, candidates: list[Element]) -> bool:
    """It loads a player's library, or keeps an empty place for a player."""
    if _PLAYER_LIBRARY.search(" ".join(one.get("src", "") for one in source.tags["script"])):
        return True
    empty = (one for one in candidates if not len(one) and one.tag != "script")
    return any(_PLAYER_PLACE.search(names_of(one)) for one in empty)
