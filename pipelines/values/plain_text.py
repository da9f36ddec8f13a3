"""Text that is fit for a sitemap, from text or from a value that may hold HTML."""

import html
import re
from functools import lru_cache
from html.entities import html5

# A terminal's colour codes, what XML forbids, and invisible characters that carry no meaning.
_UNFIT = re.compile(
    r"\x1b\[[0-9;]*m"
    r"|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]"
)
# A name needs its semicolon here, or `?a=1&copy=2` would gain a copyright sign.
_ENTITY = re.compile(r"&(?:#[0-9]{1,7};?|#[xX][0-9a-fA-F]{1,6};?|([A-Za-z][A-Za-z0-9]{1,31};))")
_UNSEEN = re.compile(
    r"<!--.*?(?:-->|$)|<!\[CDATA\[|<(script|style)\b[^<>]*+>(?:(?!<\1).)*?</\1\s*>", re.I | re.S
)
_TAG = re.compile(
    r"""<(/?)([a-z][a-z0-9:-]*+)((?:\s(?:=\s*+"[^"<]*+"|=\s*+'[^'<]*+'|[^<>])*+)?/?)>""", re.I
)
_CLOSING_TAG = re.compile(r"</([a-z][a-z0-9:-]*+)\s*>", re.I)
# A bare tag that stands as a word of a sentence: "When to use <div>?"
_MENTIONED_TAG = re.compile(r"""(?<![^\s("'])(?!<br>|^<p>)<\w+>(?![^\s.,:;?!)"'])""", re.I)
_CUT_TAG = re.compile(r"""<[a-z]+\s+[a-z-]+=["'][^<>]*$""", re.I)
_BREAKING = re.compile(r"p|br|hr|div|li|[uod]l|d[dt]|h[1-6]|t[rdh]|blockquote|figcaption|section")
_STYLING = frozenset({"b", "i", "u", "em", "strong", "span"})
_HALF_CHARACTER = re.compile(r"\ufffd(?=[.…\s]{0,5}$)")
_MAX_ENCODINGS = 4
# Room for markup around the text that is kept; beyond it, work would be wasted.
_MAX_MARKUP = 50_000

_WORD = re.compile(r"[^\W_]+")
_SEPARATOR = re.compile(r"(\s+(?:[|\u2013\u2014·•»«\u203a/~>-]|::|//|--)\s+|\s*[|\uff5c]\s*|:\s+)")


def tidy(text: str | None, limit: int) -> str | None:
    """Make one line of text that is already text, such as an element's, and cut it at a word."""
    text = _UNFIT.sub("", (text or "").lstrip()[: limit + _MAX_MARKUP])
    # Software that cuts a text in the middle of an emoji leaves a replacement character.
    return cut(" ".join(_HALF_CHARACTER.sub("", text).split()), limit) or None


def plain(value: object, limit: int) -> str | None:
    """`tidy` for a value that may hold HTML, such as a JSON string: tags and entities go too."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = _UNFIT.sub("", str(value).lstrip()[: limit + _MAX_MARKUP])
    for _ in range(_MAX_ENCODINGS):
        if "<" in text:
            text = _without_tags(text)
        if "&" not in text or (decoded := _ENTITY.sub(_character, text)) == text:
            break
        text = _UNFIT.sub("", decoded)
    return tidy(text, limit)


def cut(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    space = text.rfind(" ", 0, limit + 1)
    # Some scripts have few spaces or none.
    return text[: space if space > limit // 2 else limit].rstrip()


def as_sentence(label: str) -> str:
    text = label.rstrip(":")
    return text if text.endswith((".", "!", "?", "…", "。", "।")) else f"{text}."


def _character(entity: re.Match[str]) -> str:
    return html5.get(entity[1], entity[0]) if entity[1] else html.unescape(entity[0])


def _without_tags(text: str) -> str:
    if "<![CDATA[" in text:
        text = text.replace("]]>", "")
    text = _UNSEEN.sub("", text)
    closed = {name.lower() for name in _CLOSING_TAG.findall(text)}

    def replacement(tag: re.Match[str]) -> str:
        name, rest = tag[2].lower(), tag[3]
        if not closed and _MENTIONED_TAG.match(text, tag.start()):
            return tag[0]
        if _BREAKING.fullmatch(name):
            return " "
        # `List<T>`, `the <video> element` and `a<b and c>d` are text.
        bare_styling = name in _STYLING and not rest
        return "" if name in closed or bare_styling or "=" in rest or "/" in rest else tag[0]

    return _CUT_TAG.sub("", _TAG.sub(replacement, text))


# Selection compares each title several times in a row.
@lru_cache(maxsize=256)
def phrase(text: str | None) -> str:
    """The text's words in lower case, so that punctuation and case make no difference."""
    return " ".join(_WORD.findall(text.casefold())) if text else ""


def title_parts(title: str) -> list[str]:
    """The parts of a title such as `Knots | Lessons | Sail Co`."""
    return _SEPARATOR.split(title)[::2]


def join_parts(title: str, start: int, end: int) -> str:
    """Those parts of a title from `start` up to `end`, with the separators between them."""
    return "".join(_SEPARATOR.split(title)[2 * start : 2 * end - 1])
