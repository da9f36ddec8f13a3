"""What the markup around an element says about its video."""

from itertools import islice

from crawler.extract.document.source import Source
from crawler.extract.document.tree import Element, names_of
from crawler.extract.hints import layout
from pipelines.model.fault import Reason
from pipelines.model.sighting import Hidden, Region
from pipelines.model.video import UrlKind

_NEAR = 3
_SMALL_BOX = 8
_POPUP_LEVELS = 8


def nearby(element: Element, levels: int = _NEAR) -> list[Element]:
    """The element and its closest wrappers."""
    wrappers = islice(element.iterancestors(), levels)
    return [element, *[one for one in wrappers if one.tag not in ("body", "html")]]


def region_of(element: Element) -> Region:
    """The part of the page that an element is in. An article in a sidebar is in the sidebar."""
    region, in_banner = Region.BODY, False
    for one in (element, *islice(element.iterancestors(), 100)):
        tag, role = one.tag, one.get("role")
        if tag == "head":
            return Region.HEAD
        if tag in ("body", "html"):
            continue
        if tag == "main" or role == "main":
            return Region.MAIN
        if tag in ("aside", "nav", "dialog") or role in ("complementary", "navigation", "dialog"):
            return Region.FURNITURE
        if tag in ("header", "footer") or role in ("banner", "contentinfo"):
            # These may be an article's own.
            in_banner = True
        elif layout.MAIN.search(names := names_of(one)):
            region, in_banner = Region.MAIN, False
        elif region != Region.MAIN and layout.FURNITURE.search(names):
            return Region.FURNITURE
    return Region.FURNITURE if in_banner else region


def wrapped_in(element: Element) -> Hidden | None:
    """Whether a `<noscript>` or `<template>` keeps the element from being shown."""
    for wrapper in element.iterancestors("noscript", "template"):
        if wrapper.tag == "noscript":
            return Hidden.NOSCRIPT
        if not (wrapper.get("shadowrootmode") or wrapper.get("shadowroot")):
            # A template beside a button is filled in when the button is pressed.
            before = wrapper.getprevious()
            has_button = before is not None and before.tag == "button"
            return hidden_how(wrapper, Hidden.CLICK if has_button else Hidden.TEMPLATE)
    return None


def in_closed_popup(element: Element) -> Hidden | None:
    """Whether the element is in a Bootstrap modal or the like, which only a click opens."""
    for box in nearby(element, _POPUP_LEVELS)[1:]:
        classes = box.get("class", "").split()
        is_shut = "fade" in classes or box.get("aria-hidden") == "true"
        if "mfp-hide" in classes or ("modal" in classes and is_shut and "show" not in classes):
            return Hidden.CLICK
    return None


def hidden_how(element: Element, otherwise: Hidden) -> Hidden:
    """Why an element does not hold its player yet."""
    own = all_names_of(element)
    if layout.CONSENT.search(own) or is_behind_consent(element):
        return Hidden.CONSENT
    is_facade = layout.CLICK.search(own) or element.get("data-type") == "lightbox"
    return Hidden.CLICK if is_facade and otherwise != Hidden.LAZY else otherwise


def is_behind_consent(element: Element) -> bool:
    """Whether one of its closest wrappers belongs to a consent manager."""
    return any(layout.CONSENT.search(names_of(one)) for one in nearby(element, 2)[1:])


def all_names_of(element: Element) -> str:
    """An element's tag, classes and id, followed by the names of its attributes."""
    return f"{names_of(element)} {' '.join(element.keys())[:1000]}"  # type: ignore[arg-type]


def not_content(source: Source, element: Element, is_player: bool) -> Reason | None:
    """Why a video in this place is not one of the page's own, if it is not."""
    wrappers = nearby(element, 5)
    names = list(map(names_of, wrappers))
    near = names[: _NEAR + 1]
    if any(map(layout.ADVERT.search, near)):
        return Reason.ADVERT
    if element.get("controls") is not None:
        return None
    is_clicked = layout.CLICK.search(names[0])
    is_still = element.tag == "iframe" and "autoplay=1" not in " ".join(map(str, element.values()))
    if not is_still and not is_clicked and any(map(layout.BACKGROUND.search, near)):
        return Reason.DECORATION
    if any(map(layout.SOCIAL_FEED.search, names)):
        return Reason.TEASER
    # A video inside a link to another page, or a placeholder in a teaser that has one.
    links = [one for one in wrappers if one.tag == "a" and element.tag != "iframe"]
    if not is_player and not is_clicked:
        teasers = [
            one for one, name in zip(wrappers, near, strict=False) if layout.TEASER.search(name)
        ]
        teasers += [element] if element.tag == "li" and not _is_slide(names[0]) else []
        links += [link for teaser in teasers for link in islice(teaser.iter("a"), 3)]
    return Reason.TEASER if any(_leads_elsewhere(source, link) for link in links) else None


def is_among_teasers(element: Element) -> bool:
    return any(layout.TEASER.search(names_of(one)) for one in nearby(element, 4))


def is_beside_link(source: Source, element: Element) -> bool:
    """Whether it shares a small box with a link to another page, as a teaser's picture does."""
    box = nearby(element, 1)[-1]
    inside = list(islice(box.iter(), _SMALL_BOX + 1))
    is_small = len(inside) <= _SMALL_BOX and box.tag not in ("main", "article")
    return is_small and any(one.tag == "a" and _leads_elsewhere(source, one) for one in inside)


def _is_slide(names: str) -> bool:
    """A slider plays a slide's video in place, whatever else the slide links to."""
    return "slide" in names


def _leads_elsewhere(source: Source, link: Element) -> bool:
    target = source.locate(link.get("href", ""))
    if target.kind != UrlKind.UNKNOWN or target.url in (source.url, source.base):
        return False
    said = f" {link.get('class', '')[:500]} {' '.join(map(str, link.keys()))}"
    return not layout.CLICK.search(said.lower())
