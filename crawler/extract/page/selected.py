"""Read the fields that the user's selectors point at."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import region_of
from crawler.extract.document.tree import Element, text_of
from crawler.extract.page.blocks import text_in
from crawler.extract.page.pictures import image_in
from crawler.extract.page.places import Place
from pipelines.model.sighting import Card, Region, Sighting, Syntax
from pipelines.model.video import FIELDS, MAX_DESCRIPTION, MAX_TITLE, Video
from pipelines.overrides.columns import COLUMNS, DATE_COLUMNS, URL_COLUMNS
from pipelines.selectors import Selector
from pipelines.urls import absolute
from pipelines.values.plain_text import tidy

_PROPERTIES = {name: FIELDS[name].own_property for name in ("content_loc", "player_loc")}
_TEXT_LIMITS = {"title": MAX_TITLE, "description": MAX_DESCRIPTION}
_MAX_MATCHES = 2_000
_MAX_LEVELS = 50


def selected_videos(source: Source, selectors: Sequence[Selector]) -> list[Sighting]:
    """The videos whose file or player a selector finds, for a page where nothing else did."""
    for selector in selectors:
        matches = _matches(source, selector) if selector.field in _PROPERTIES else []
        for element, url in matches:
            raw = {_PROPERTIES[selector.field]: [url]}
            sighting = Sighting(Syntax.ELEMENT, "selector", region_of(element), raw=raw)
            source.placed.append((element, sighting))
        if matches:
            return [sighting for _, sighting in source.placed[-len(matches) :]]
    return []


def apply_selectors(
    source: Source, selectors: Sequence[Selector], places: list[Place], sightings: list[Sighting]
) -> list[str]:
    """Put the values on the videos' cards. Returns the names of the selectors that gave one."""
    if not selectors:
        return []
    own = [place for place in places if place.sighting.region != Region.FURNITURE] or places
    values: dict[int, dict[str, Any]] = {id(sighting): {} for sighting in sightings}
    matched = []
    for selector in selectors:
        matches = _matches(source, selector)
        shares = (
            _shared_out(source, matches, own) if own else {id(one): matches for one in sightings}
        )
        for sighting, share in shares.items():
            if share and sighting in values:
                values[sighting].setdefault(selector.field, _merged(selector.field, share))
        matched += [selector.name] if any(shares.values()) else []
    for one in sightings:
        if values[id(one)]:
            one.card = one.card or Card()
            one.card.selected = Video(**values[id(one)])
    return matched


def _shared_out(
    source: Source, matches: list[tuple[Element, Any]], places: list[Place]
) -> dict[int, list[tuple[Element, Any]]]:
    """Give each video the matches within its card, or else those of the page that no card has."""
    in_card: dict[Element, list[tuple[Element, Any]]] = {place.card: [] for place in places}
    loose: list[tuple[Element, Any]] = []
    for match in matches:
        boxes = (match[0], *islice(match[0].iterancestors(), _MAX_LEVELS))
        next((in_card[box] for box in boxes if box in in_card), loose).append(match)
    waiting = {place.key: None for place in places if not in_card[place.card]}
    # Where players and headings simply follow one another, there is one match for each player.
    is_paired = len(loose) == len(waiting) > 1
    paired = dict(zip(waiting, loose, strict=True)) if is_paired else {}
    nearest = {} if paired or len(waiting) < 2 else _by_position(source, loose, places)
    return {
        id(place.sighting): in_card[place.card]
        or ([paired[place.key]] if paired else nearest.get(place.player, loose))
        for place in places
    }


def _by_position(
    source: Source, matches: list[tuple[Element, Any]], places: list[Place]
) -> dict[Element, list[tuple[Element, Any]]]:
    """If matches stand between the players, give each those above it, or else those below it."""
    if len(matches) < 2:
        return {}
    values, wanted = dict(matches), {place.player for place in places}
    players: list[Element] = []
    gaps: list[list[tuple[Element, Any]]] = [[]]
    for element in source.root.iter(*{one.tag for one in (*values, *wanted)}):
        if element in wanted:
            players.append(element)
            gaps.append([])
        elif element in values:
            gaps[-1].append((element, values[element]))
    if not any(gaps[1:-1]):
        return {}
    shares = [gap[::-1] for gap in gaps[:-1]] if gaps[0] else gaps[1:]
    return dict(zip(players, shares, strict=True))


def _merged(field: str, matches: list[tuple[Element, Any]]) -> Any:
    """The first match's value. Tags are gathered from all matches."""
    if field != "tag":
        return matches[0][1]
    return COLUMNS[field].read(",".join(tag for _, tags in matches for tag in tags))


def _matches(source: Source, selector: Selector) -> list[tuple[Element, Any]]:
    """Each element that the selector finds and that holds a valid value, with that value."""
    elements: Iterable[Element] = selector.find(source.root)
    found = ((one, _value(source, selector, one)) for one in islice(elements, _MAX_MATCHES))
    return [(element, value) for element, value in found if value not in (None, ())]


def _value(source: Source, selector: Selector, element: Element) -> Any:
    field = selector.field
    written = (
        element.get(selector.attribute) if selector.attribute else _usual_value(field, element)
    )
    if not written or not (written := written.strip()):
        return None
    if field in _TEXT_LIMITS:
        return tidy(written, _TEXT_LIMITS[field])
    if field in URL_COLUMNS:
        return absolute(source.resolve(written))
    # A page often puts a label before a value, as in "Length: 4:05".
    for text in filter(None, (written, written.partition(": ")[2])):
        with suppress(ValueError):
            read = COLUMNS[field].read
            value = read(text[:MAX_DESCRIPTION], *([None] if field in DATE_COLUMNS else []))
            if value is not None:
                return value
    return None


def _usual_value(field: str, element: Element) -> str | None:
    if element.tag == "meta":
        return element.get("content")
    if field == "thumbnail_loc":
        return element.get("poster") or image_in(element) or element.get("href")
    if field in URL_COLUMNS:
        return element.get("src") or element.get("href")
    if field not in _TEXT_LIMITS and element.get("datetime"):
        return element.get("datetime")
    return text_in(element) or text_of(element) or element.get("alt")
