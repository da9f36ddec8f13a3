"""Find the overrides that apply to a video."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pipelines.model.video import Form, UrlKind, VideoUrl, fields_in
from pipelines.overrides.columns import typed_url
from pipelines.overrides.override_rows import Override
from pipelines.patterns import PatternMap, UrlPattern
from pipelines.urls import without_query
from pipelines.urls.file_types import MANIFESTS, extension_of
from pipelines.urls.identity import locate
from pipelines.urls.providers import Providers

_MEDIA_FIELDS = ("content_loc", "player_loc")
_URL_FIELDS = fields_in(Form.URL)
_ANY_VIDEO = ""
_ANY_PAGE = UrlPattern("*")


class Decision(NamedTuple):
    values: dict[str, Any]
    listed: bool | None = None
    # The row that said whether to list it.
    where: str = ""
    # Whether `--watch-pages` may write it a page.
    watch_page: bool = True


UNDECIDED = Decision({})


class _Rule(NamedTuple):
    # General rules come first, so that particular ones overwrite them.
    rank: tuple[bool, bool, int]
    override: Override
    values: dict[str, Any]
    # The identity of each media URL that selects the video rather than changing it.
    selectors: dict[str, str]


class Index:
    """The overrides, by video and then by page. It adds the rows that match to `used`."""

    def __init__(
        self, overrides: list[Override], site: str, providers: Providers, used: set[str]
    ) -> None:
        self._site = site
        self._providers = providers
        self._used = used
        # The videos that are forced onto a page, under each URL that the page may have.
        self.pages_with_additions: dict[str, list[VideoUrl]] = defaultdict(list)
        rules: dict[str, list[tuple[UrlPattern, _Rule]]] = defaultdict(list)
        for number, override in enumerate(overrides):
            self._note_addition(override)
            values = self._with_whole_urls(override.values)
            selecting = () if override.video else filter(values.get, _MEDIA_FIELDS)
            selectors = {field: self._name(values[field]) for field in selecting}
            names = {self._name(override.video)} if override.video else set(selectors.values())
            page = self._pattern(override.page)
            rule = _Rule((bool(names), page.is_exact, number), override, values, selectors)
            for name in names or [_ANY_VIDEO]:
                rules[name].append((page, rule))
        self._rules = {name: PatternMap(items) for name, items in rules.items()}

    def decide(self, page_url: str, keys: list[str]) -> Decision:
        """Give what the user says about the video with these identities on this page."""
        if not self._rules:
            return UNDECIDED
        names = self._rules.keys() & {_ANY_VIDEO, *_names_of(keys)}
        rules = (rule for name in names for rule in self._rules[name].matching(page_url))
        decision = Decision({})
        for rule in sorted(rules, key=lambda rule: rule.rank):
            self._used.add(rule.override.where)
            for field, value in rule.values.items():
                if rule.selectors.get(field) not in keys:
                    decision.values[field] = value
            if rule.override.listed is not None:
                decision = Decision(decision.values, rule.override.listed, rule.override.where)
        return decision._replace(watch_page=decision.values.pop("watch_page", None) is not False)

    def rows_for(self, page_url: str) -> set[str]:
        """Name the rows that are written for exactly this page."""
        rules = (rule for each in self._rules.values() for rule in each.matching(page_url))
        return {rule.override.where for rule in rules if rule.rank[1]}

    def _pattern(self, page: str | None) -> UrlPattern:
        if not page:
            return _ANY_PAGE
        is_general = page.startswith(("^", "*"))
        return UrlPattern(page if is_general else typed_url(page, self._site) or page)

    def _note_addition(self, override: Override) -> None:
        if not (override.listed and override.page):
            return
        typed = [override.video, *map(override.values.get, _MEDIA_FIELDS)]
        video = self._locate(next(filter(None, typed), ""))
        page = typed_url(override.page, self._site)
        if page and video and video.url:
            for url in (page.removesuffix("/"), page.removesuffix("/") + "/"):
                self.pages_with_additions[url].append(video)

    def _with_whole_urls(self, typed: dict[str, Any]) -> dict[str, Any]:
        values = {
            field: typed_url(value, self._site) if value and field in _URL_FIELDS else value
            for field, value in typed.items()
        }
        # A file is a content_loc and a player a player_loc, whichever column it was typed in.
        for field in _MEDIA_FIELDS:
            video = locate(values.get(field) or "", self._providers, self._site)
            if video.url and video.kind in (UrlKind.FILE, UrlKind.PLAYER, UrlKind.WATCH_PAGE):
                del values[field]
                values["content_loc" if video.kind is UrlKind.FILE else "player_loc"] = video.url
        return values

    def _name(self, typed: str) -> str:
        video = self._locate(typed)
        return video.key if video and video.key else typed

    def _locate(self, typed: str) -> VideoUrl | None:
        url = typed_url(typed, self._site) if "/" in typed else None
        return locate(url, self._providers, self._site) if url else None


def _names_of(keys: list[str]) -> Iterator[str]:
    """Give each identity, and the id or file name in it."""
    for key in keys:
        *folders, name = re.split("[:/]", without_query(key).rstrip("/"))
        yield from (key, name, name.rpartition(".")[0])
        if extension_of(name) in MANIFESTS and folders:
            yield folders[-1]
