"""When two pages are one work: copies under other addresses, and translations."""

import re

from pipelines.model.page import Page

_COPY_PATH = re.compile(
    r"/(?:amp|print|printable|printer-friendly)(?=/|$)|[.-](?:amp|print)(?=\.html?$|/?$)"
    r"|/(?:index|default)\.\w+$|\.html?$"
)
_COPY_PARAMETER = re.compile(
    r"(?:amp|noamp|print\w*|utm_\w+|ref|source|share|replytocom|\w+clid|autoplay|t)(?:=.*)?"
    r"|\w+=(?:amp|print\w*)"
)
_LANGUAGE_FOLDER = re.compile(r"(?:[a-z]{2}(?:[-_][a-z]{2,4})?(?=/|$))?")


def plain_address(page: Page) -> str:
    """The page's URL without what marks it as an AMP, print or tracked copy."""
    path, _, query = ("/" + page.url.lower().split("/", 3)[3]).partition("?")
    kept = sorted(part for part in query.split("&") if part and not _COPY_PARAMETER.fullmatch(part))
    return f"{_COPY_PATH.sub('', path).rstrip('/')}?{'&'.join(kept)}"


def likeness(page: Page) -> int:
    """Equal for pages that say the same, and share a path or a canonical that was no use."""
    facts = page.facts
    elsewhere = facts.canonical if facts.canonical != page.url else None
    home = elsewhere or plain_address(page).partition("?")[0]
    videos = frozenset(seen.keys[0] for seen in page.videos if seen.keys)
    # Regional versions can be alike word for word.
    region = page.url if page.url in facts.translations else language(page)
    return hash((home, facts.title, facts.heading, facts.description, videos, region))


def work(page: Page) -> int:
    """Equal for pages that name each other as translations."""
    return hash(frozenset((page.url, *page.facts.translations)))


def language(page: Page) -> str:
    folder = _LANGUAGE_FOLDER.match(page.url.split("/", 3)[3].lower())
    return f"{(page.facts.language or '').lower()} {folder[0] if folder else ''}"
