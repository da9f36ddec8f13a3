"""Which overrides apply to a video."""

import re
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple
from urllib.parse import unquote

from pipelines.overrides.columns import address
from pipelines.overrides.rows import Override
from pipelines.urls.identity import Kind, Location, locate
from pipelines.urls.providers import Providers

_MEDIA_FIELDS = ("content_loc", "player_loc")
_URL_FIELDS = ("thumbnail_loc", "uploader_info", *_MEDIA_FIELDS)


class Decision(NamedTuple):
    values: dict[str, Any]
    listed: bool | None = None
    # The row that said whether to list it.
    where: str = ""


UNDECIDED = Decision({})


class _Rule(NamedTuple):
    # General rules come first, so that particular ones overwrite them.
    rank: tuple[bool, bool, int]
    override: Override
    page: str | None
    names: frozenset[str]
    values: dict[str, Any]
    # The identity of each media URL that selects the video rather than changing it.
    selectors: dict[str, str]


class Index:
    def __init__(
        self, overrides: list[Override], site: str, providers: Providers, used: set[str]
    ) -> None:
        self._site = site
        self._providers = providers
        self._used = used
        self._by_name: dict[str, list[_Rule]] = defaultdict(list)
        self._by_page: dict[str, list[_Rule]] = defaultdict(list)
        self._patterns: list[_Rule] = []
        # The videos that are forced onto a page, under each URL that the page may have.
        self.pages_with_additions: dict[str, list[Location]] = defaultdict(list)
        for number, override in enumerate(overrides):
            self._note_addition(override)
            rule = self._rule(number, override)
            for name in rule.names:
                self._by_name[name].append(rule)
            if rule.page and not rule.names:
                (self._patterns if "*" in rule.page else self._by_page[rule.page]).append(rule)

    def decide(self, page_url: str, keys: list[str]) -> Decision:
        """What the user says about the video with these identities on this page."""
        if not (self._by_name or self._by_page or self._patterns):
            return UNDECIDED
        page = _page_key(page_url)
        rules = [*self._patterns, *self._by_page.get(page, ())]
        rules += (rule for name in _names_of(keys) for rule in self._by_name.get(name, ()))
        decision = Decision({})
        for rule in sorted(rules, key=lambda rule: rule.rank):
            if rule.page is None or _matches(page, rule.page):
                self._used.add(rule.override.where)
                for field, value in rule.values.items():
                    if rule.selectors.get(field) not in keys:
                        decision.values[field] = value
                if rule.override.listed is not None:
                    decision = Decision(decision.values, rule.override.listed, rule.override.where)
        return decision

    def _note_addition(self, override: Override) -> None:
        typed = [override.video, *map(override.values.get, _MEDIA_FIELDS)]
        place = self._locate(next(filter(None, typed), ""))
        page = address(override.page, self._site) if override.page else None
        if override.listed and page and place and place.url:
            for url in (page.removesuffix("/"), page.removesuffix("/") + "/"):
                self.pages_with_additions[url].append(place)

    def _rule(self, number: int, override: Override) -> _Rule:
        values = self._with_whole_urls(override.values)
        selectors = {}
        if not override.video:
            selectors = {
                field: self._name(values[field]) for field in _MEDIA_FIELDS if values.get(field)
            }
        names = frozenset([self._name(override.video)] if override.video else selectors.values())
        page = override.page and _page_key(address(override.page, self._site) or "")
        rank = bool(names), bool(page and "*" not in page), number
        return _Rule(rank, override, page, names, values, selectors)

    def _with_whole_urls(self, typed: dict[str, Any]) -> dict[str, Any]:
        values = {
            field: address(value, self._site) if value and field in _URL_FIELDS else value
            for field, value in typed.items()
        }
        # What a URL is decides its tag here too.
        for field in _MEDIA_FIELDS:
            place = locate(values.get(field) or "", self._providers, self._site)
            if place.url and place.kind in (Kind.FILE, Kind.PLAYER, Kind.WATCH_PAGE):
                del values[field]
                values["content_loc" if place.kind is Kind.FILE else "player_loc"] = place.url
        return values

    def _name(self, video: str) -> str:
        place = self._locate(video)
        return place.key if place and place.key else video

    def _locate(self, video: str) -> Location | None:
        url = address(video, self._site) if "/" in video else None
        return locate(url, self._providers, self._site) if url else None


def _page_key(url: str) -> str:
    """The same for the ways in which people spell one page's address."""
    path, mark, query = unquote(url.partition("://")[2].removeprefix("www.")).partition("?")
    return f"{path.removesuffix('/index.html').rstrip('/')}/{mark}{query}"


def _matches(page: str, pattern: str) -> bool:
    if "*" not in pattern:
        return page == pattern
    glob = re.sub(r"[?\[]", r"[\g<0>]", pattern)
    return fnmatchcase(page, glob.removesuffix("/") if glob.endswith("*/") else glob)


def _names_of(keys: list[str]) -> Iterator[str]:
    """Each identity, and the id or file name in it."""
    for key in keys:
        *folders, name = re.split("[:/]", key.partition("?")[0].rstrip("/"))
        yield from {key, name, name.rpartition(".")[0]}
        if name.endswith((".m3u8", ".mpd")) and folders:
            yield folders[-1]
