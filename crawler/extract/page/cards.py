"""Give each video of a page the heading, text, picture and link that belong to it.

What a player's card holds is its video's. Where players and text simply follow one another, the
text between two players goes to one of them, by the pattern that the whole page follows.
"""

import re
from collections import Counter, deque
from collections.abc import Iterable
from itertools import islice, takewhile

from crawler.extract.document.source import Source
from crawler.extract.document.tree import Element, text_of
from crawler.extract.page import phrasing
from crawler.extract.page.blocks import Block
from crawler.extract.page.content import Content, link_of, paragraphs
from crawler.extract.page.naming import Naming, caption_of
from crawler.extract.page.passages import Passages
from crawler.extract.page.pictures import card_picture, picture_label
from crawler.extract.page.places import NEAR, Place
from crawler.extract.page.tabs import tab_labels
from pipelines.model.sighting import Card, Region
from pipelines.model.video import MAX_DESCRIPTION, MAX_TITLE
from pipelines.values.plain_text import tidy

# A label with a colon that is no longer than this only leads in to the player.
_LEAD_IN = 30
# In a page of this many sections, the only video may illustrate just one of them.
_FEWEST_SECTIONS = 3
_POST_HEADINGS = ("h1", "h2", "h3", "h4")


def read_cards(source: Source, content: Content, places: list[Place]) -> None:
    in_content = {one.key: one for one in places if one.sighting.region != Region.FURNITURE}
    naming = Naming(list(in_content.values()), content)
    passages = Passages(naming)
    tiles = [one.card if one.is_small and not naming.is_alone else None for one in places]
    pictures = (
        card_picture(source, one.player, tile) for one, tile in zip(places, tiles, strict=True)
    )
    tabs = [None] * len(places) if naming.is_alone else tab_labels([one.player for one in places])
    labels = map(_label, tabs, tiles)
    posts = _posts(source, content, places)
    for place, picture, label in zip(
        places, _unshared(places, pictures), _unshared(places, labels), strict=True
    ):
        caption = caption_of(place)
        names = naming.names(place, caption)
        own = [name for name in names if not naming.is_page_heading(name)]
        place.sighting.card = Card(
            titles=_titles(place, own, label),
            passages=passages.of(place, next(iter(names), None)),
            caption=tidy(caption.text, MAX_DESCRIPTION) if caption else None,
            picture=picture,
            link=_link(content, place, own, naming.is_alone),
            post=posts.get(place.player),
            is_section=naming.is_alone and _is_one_of_several_sections(place, own, content),
        )
    _demote_shared_passages(one.sighting.card for one in in_content.values())


def _demote_shared_passages(cards: Iterable[Card | None]) -> None:
    """Put last what would describe several videos, such as "Download the slides", or drop it."""
    passages = [card.passages for card in cards if card]
    uses = Counter(tuple(passage) for own in passages for passage in own[:1])
    for own in passages:
        # If it is no sentence either, it is a button's label.
        own[:] = [x for x in own if uses[tuple(x)] < 2 or phrasing.is_prose(x[-1])]
        own.sort(key=lambda passage: uses[tuple(passage)] > 1)


def _posts(source: Source, content: Content, places: list[Place]) -> dict[Element, str | None]:
    """For each player, the last page of this site that a heading before it links to."""
    players = {place.player for place in places}
    posts: dict[Element, str | None] = {}
    # A post's subheadings may link to themselves or to other sites.
    links: deque[Element] = deque(maxlen=NEAR)
    for element in source.root.iter(*_POST_HEADINGS, *{player.tag for player in players}):
        if element in players:
            posts[element] = content.other_page(links)
        elif element is content.heading:
            links.clear()
        elif element.tag in _POST_HEADINGS and (found := link_of(element)) is not None:
            links.extendleft([] if found.get("href", "#").startswith("#") else [found])
        if len(posts) == len(players):
            break
    return posts


def _is_one_of_several_sections(place: Place, names: list[Block], content: Content) -> bool:
    heading = place.heading.heading if place.heading in names[:1] and place.heading else None
    if heading is None or not paragraphs((*place.section, *place.after[:1])):
        return False
    # A section such as "Video tutorial" is about the whole page.
    if re.search("v[ií]d[eé]o|watch", text_of(heading).lower()):
        return False
    peers = list(islice(content.element.iter(heading.tag), _FEWEST_SECTIONS))
    return len(peers) == _FEWEST_SECTIONS and heading is not peers[0] and len(place.section) <= NEAR


def _label(tab: str | None, tile: Element | None) -> str | None:
    """What its tab or its tile's picture calls it. A short tab, such as "Linux", only leads in."""
    if tab:
        return f"{tab}:" if len(tab) < _LEAD_IN else tidy(tab, MAX_TITLE)
    return None if tile is None else picture_label(tile)


def _unshared(places: list[Place], values: Iterable[str | None]) -> list[str | None]:
    """Blank the values that several videos have, such as a placeholder picture."""
    pairs = [(place.key, value) for place, value in zip(places, values, strict=True)]
    uses = Counter(value for _, value in set(pairs))
    return [value if uses[value] == 1 else None for _, value in pairs]


def _titles(place: Place, names: list[Block], label: str | None) -> list[str]:
    """The label of its tab or picture ranks after the card's words, but before its section's."""
    nearer = takewhile(lambda x: place.holds(x) or x in place.after or not x.is_heading, names)
    titles = list(map(_title, names))
    titles.insert(len(list(nearer)), label)
    return list(dict.fromkeys(filter(None, titles)))


def _title(name: Block) -> str | None:
    """A short label keeps its colon, by which selection knows that it only leads in."""
    leads_in = name.text.endswith(":") and len(name.text) <= _LEAD_IN and not name.is_heading
    return tidy(name.text if leads_in else phrasing.as_title(name.text), MAX_TITLE)


def _link(content: Content, place: Place, names: list[Block], is_alone: bool) -> str | None:
    """The page that the video's name links to, or else the first that its card does."""
    if is_alone:
        # Menus have links whose class makes them look like headings.
        linked = [name for name in names if name.heading is not None][:1]
    else:
        linked = [*names[:1], *(name for name in names if name.is_heading)][:2]
    if url := content.other_page(name.link for name in linked):
        place.is_teaser = True
        return url
    if place.sighting.ignored or (names and place.is_boxed and place.is_small):
        links = (*place.player.iterancestors("a"), *islice(place.card.iter("a"), NEAR))
        return content.other_page(links)
    return None
