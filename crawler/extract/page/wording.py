"""Tell by its words whether a line of text could be a title or a description."""

import re

from pipelines.model.video import MAX_TITLE

CLUTTER_CLASS = re.compile(
    r"(?:^| )(?:(?:post|entry|article|page|site|wp-block-post|wp-block)[-_]+)?"
    r"(?:meta|byline|author|date|tags|terms|share|sharing|sharedaddy|social|breadcrumbs?|comments?"
    r"|related|pagination|navigation|navbar|menu|sidebar|footer|toc|newsletter|cookie|consent"
    r"|headerlink|sr-only|screen-reader-text|visually-?hidden|material-icons|material-symbols"
    r"|skip-link|vjs-no-js|contentinfo|complementary)"
    r"(?:[-_]+(?:area|list|links?|buttons?|box|bar|info|wrap|wrapper|section|posts|notice|banner"
    r"|icons?|outlined|bio|respond|form|name))?(?= |$)"
)
TITLE_CLASS = re.compile(r"(?:^|[ _-])(?:title|name|heading|headline)(?= |$)")
POPUP_CLASS = re.compile(r"^dialog |[ -](?:modal|popup|lightbox|mfp-hide|reveal)(?= |$)")
CAPTION_CLASS = re.compile(r"caption(?:[-_]text)?(?= |$)|video[-_]+label")

_GENERIC = re.compile(
    r"(?:\W|\d|_|(?:you ?tube|vimeo|wistia|dailymotion|brightcove|kaltura|vidyard|loom"
    r"|rumble|rutube|tiktok|facebook|jw"
    r"|v[ií]d[eé]o(?:press|s)?|видео|player|play|embed(?:ded|ly)?|iframe|frame"
    r"|content|media|watch|click|to|the|this|an?|of|from|for|on|it|open|close|external|remote|html"
    r"|untitled|title|preview|thumbnail|placeholder|button|lecteur|reproductor|de|abspielen|null"
    r"|undefined|here|below|now|more|read|learn|view|see|details|info|download|loading|comments?"
    r"|page|home|close|related|share|featured|latest|our|my|mp4|webm|ver|el|смотреть)"
    r"(?:(?![^\W\d_])|(?=video|player)))*+",
    re.IGNORECASE,
)
_INSTRUCTION = re.compile(r"^(?:play(?: video)?|embedded video(?: for)?|youtube video)\s*: ", re.I)
_CREDIT = re.compile(
    r"^\W*(?:(?:v[ií]d[eé]o|film|footage|photo|foto|image|music|camera|видео)\s*(?:credits?\b|by\b|©)"
    r"|(?:credits?|sources?|quelle|fuente|fonte|crédits?|créditos?|источник|footage|photo|foto"
    r"|camera|kamera)\s*:"
    r"|(?:(?:shot|filmed|recorded|directed|edited|produced|posted|written|uploaded) )?by\b"
    r"|via\b|copyright\b|\(c\))"
    r"|©|\bcourtesy\b|\bcc[ -](?:by|0)\b|all rights reserved|used with permission",
    re.IGNORECASE,
)
_VIDEO_CREDIT = re.compile(r"^\W*(?:v[ií]d[eé]o|film|видео)\s*:", re.IGNORECASE)
_NOTICE = re.compile(
    r"browser (?:does not|doesn.t|cannot|can.t)|(?:enable|requires?) javascript|\bcookies\b.*"
    r"(?:accept|consent|privacy)|(?:accept|consent|uses?)\b.*\bcookies\b|privacy policy"
    r"|datenschutzerklärung|^(?:posted|published|updated|last updated|filed) (?:on|in|by|under)\b",
    re.IGNORECASE,
)
_NOT_WORDS = re.compile(r"https?://\S+$|\S+\.\w{2,4}$|.*[{}]")
_SENTENCE_END = re.compile(r"[.!?…。\uff01\uff1f।][\"'”»\u2019)\]]*(?:\s|$)|[。\uff01\uff1f]")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_DATE_LINE = re.compile(
    r"(?:\w+:\s*)?(?:\w+,? )?(?:\d\d?\w{0,2}\.? (?:de )?\w+\.?,?(?: de)?|\w+\.? \d\d?\w{0,2},?)"
    r" \d{4}\W*"
)
_SHORTEST_SENTENCE = 16
_LONG_LINE = 90


def as_title(text: str) -> str | None:
    """The text without an instruction before it or a colon after it, if it names something."""
    text = _INSTRUCTION.sub("", text.strip()[: 10 * MAX_TITLE]).rstrip(": ")
    is_empty = _GENERIC.fullmatch(text) or text.startswith(("http:", "https:"))
    return None if is_empty else text


def is_label(text: str) -> bool:
    """Whether a line that is no heading reads like a name, and not like a sentence or a date."""
    if len(text) > MAX_TITLE or is_aside(text) or _DATE_LINE.fullmatch(text):
        return False
    return not text.endswith((".", "。", ",", "…"))


def is_long_label(text: str) -> bool:
    """Whether a line that is set off in bold or by a colon is short enough to be cut to a title."""
    return len(text) <= (MAX_TITLE // 2 if text.endswith(".") else 2 * MAX_TITLE)


def is_aside(text: str) -> bool:
    """Whether a line is a credit, a notice or code, and so says nothing about the video."""
    if len(text) > 3 * MAX_TITLE:
        return False
    is_credit = len(text) <= MAX_TITLE and (_CREDIT.search(text) or _VIDEO_CREDIT.match(text))
    return bool(is_credit or _NOTICE.search(text) or _NOT_WORDS.match(text))


def is_prose(text: str) -> bool:
    """Whether a line is running text."""
    if len(text) >= _LONG_LINE:
        return True
    return len(text.encode(errors="replace")) >= _SHORTEST_SENTENCE and bool(
        _SENTENCE_END.search(text)
    )


def is_dateline(text: str) -> bool:
    return (
        len(text) < _LONG_LINE and bool(_YEAR.search(text)) and not text.endswith((".", "!", "?"))
    )
