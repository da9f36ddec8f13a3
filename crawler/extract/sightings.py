"""Every mention of a video in a page, in whatever syntax."""

import re
from collections.abc import Container, Iterator
from itertools import chain, islice

from crawler.extract.document.source import Source
from crawler.extract.document.surroundings import region_of
from crawler.extract.document.tree import MAX_SIGHTINGS, Element, LimitError
from crawler.extract.elements import Walk, is_bulk_data
from crawler.extract.syntaxes import microdata
from crawler.extract.syntaxes.jsonld_blocks import JsonLd
from crawler.extract.syntaxes.opengraph import social_tags
from crawler.extract.syntaxes.scripts import COMPONENT
from pipelines.model.sighting import STRUCTURED_DATA, Hidden, Region, Sighting, Syntax
from pipelines.model.video import PLAYABLE, UrlKind
from pipelines.urls.file_types import MANIFESTS, extension_of
from pipelines.values.shapes import scalars

Placed = list[tuple[Element, Sighting]]

_MOST_TIED_BY_ID = 100
_QUOTED_ID = re.compile(r"""["'`]#?([\w-]{1,80})["'`]""")


def sightings_in(source: Source, json_ld: JsonLd, candidates: list[Element]) -> Iterator[Sighting]:
    """Find each mention. Past a limit, raises LimitError after those that were found."""
    for sighting in islice(social_tags(source), MAX_SIGHTINGS):
        _note_players(source, sighting)
        yield sighting
    placed = source.placed
    linked = {one.get("href", "") for one in candidates if one.tag == "a"}
    everything = chain(
        json_ld.sightings(),
        microdata.items(source, candidates),
        _walked(source, candidates, placed),
    )
    for element, sighting in everything:
        if len(placed) == MAX_SIGHTINGS:
            raise LimitError("mentions of videos", MAX_SIGHTINGS)
        if _is_plain_link(source, sighting, linked):
            continue
        if sighting.syntax in STRUCTURED_DATA:
            _note_players(source, sighting)
        sighting.region = region_of(element)
        placed.append((element, sighting))
        yield sighting
    _tie_by_container(placed)
    _tie_by_id(placed)


def _note_players(source: Source, declaration: Sighting) -> None:
    urls = scalars([declaration.raw.get("embedUrl"), declaration.raw.get("contentUrl")], "url")
    source.declared_players.update(source.locate(str(url)).key for url in islice(urls, 20))


def _walked(
    source: Source, candidates: list[Element], placed: Placed
) -> Iterator[tuple[Element, Sighting]]:
    """Skip bulk data if the page has a video of its own: it is slow, and holds only teasers."""
    walk = Walk(source)
    yield from walk.sightings([one for one in candidates if not is_bulk_data(one)])
    if not any(_is_own_video(source, sighting) for _, sighting in placed):
        yield from walk.sightings(list(filter(is_bulk_data, candidates)))


def _is_own_video(source: Source, sighting: Sighting) -> bool:
    if sighting.ignored or sighting.hidden == Hidden.DATA or sighting.region == Region.FURNITURE:
        return False
    urls = scalars([sighting.raw.get("contentUrl"), sighting.raw.get("embedUrl")])
    return any(source.locate(str(url)).kind in PLAYABLE for url in urls)


def _is_plain_link(source: Source, sighting: Sighting, linked: set[str]) -> bool:
    """Whether the data only repeats a watch page that the text links to."""
    is_data = sighting.hidden == Hidden.DATA or COMPONENT in sighting.via
    urls = sighting.raw.get("embedUrl", ()) if is_data else ()
    return any(url in linked and source.locate(url).kind == UrlKind.WATCH_PAGE for url in urls)


def _tie_by_container(placed: Placed) -> None:
    """Give a player the same clue as the structured data around, inside or right beside it."""
    declared: dict[Element, str] = {}
    for number, (element, sighting) in enumerate(placed):
        if sighting.syntax in STRUCTURED_DATA:
            container = element.getparent() if sighting.syntax == Syntax.JSON_LD else element
            if container is not None and _is_container(container, element):
                sighting.clues.append(declared.setdefault(container, f"<{number}>"))
    for element, sighting in placed if declared else ():
        if sighting.syntax not in STRUCTURED_DATA:
            wrappers = (element, *islice(element.iterancestors(), 12))
            sighting.clues += [declared[one] for one in wrappers if one in declared][:1]


def _tie_by_id(placed: Placed) -> None:
    """Give a `<video>` the file that a script feeds to it by its id."""
    players = {id_: one for x, one in placed if x.tag == "video" and (id_ := x.get("id"))}
    fed: dict[str | None, list[list[str]]] = {}
    for script, sighting in placed if players and len(placed) <= _MOST_TIED_BY_ID else ():
        urls = sighting.raw.get("contentUrl")
        if script.tag == "script" and sighting.hidden == Hidden.SCRIPTED and urls:
            fed.setdefault(_id_fed(script.text or "", urls[0], players), []).append(urls)
    for id_, player in players.items() if None not in fed else ():
        urls, *others = fed.get(id_, [[]])
        # A script that swaps one file for another plays a different video. A stream is the same.
        if urls and not others and (_is_empty(player) or extension_of(urls[0]) in MANIFESTS):
            player.raw.setdefault("contentUrl", []).extend(urls)


def _is_empty(player: Sighting) -> bool:
    return player.raw.keys().isdisjoint(("contentUrl", "embedUrl"))


def _id_fed(code: str, url: str, ids: Container[str]) -> str | None:
    """The only player's id that the code quotes, or else the last one before the URL.

    None if all of several come after it, since their order then misleads.
    """
    quoted = [found for found in _QUOTED_ID.finditer(code) if found[1] in ids]
    if len({found[1] for found in quoted}) <= 1:
        return quoted[0][1] if quoted else ""
    at = code.find(url.rpartition("/")[2])
    return next((found[1] for found in reversed(quoted) if found.start() < at), None)


def _is_container(container: Element, declaration: Element) -> bool:
    if container.tag in ("html", "head", "body", "main", "article"):
        return False
    return container is declaration or len(container) <= 4
