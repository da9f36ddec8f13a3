"""What the markup around an element says about its video."""

import re
from itertools import islice

from crawler.extract.source import Source
from crawler.extract.tree import Element, names_of
from pipelines.model.reasons import Reason
from pipelines.model.sighting import Hidden, Region
from pipelines.model.video_url import UrlKind

CONSENT = re.compile(
    r"consent|cookie(?!\.com)|cmplz|borlabs|optanon|onetrust|usercentrics|\buc-src|gdpr|dsgvo|klaro"
    r"|privacy|iubenda|_iub|didomi|tarteaucitron|termly|osano|cmplazy|cmp-src|\bcky|\bcli-|blocked|suppressed"
    r"|two-?click|2-?click"
)
CLICK = re.compile(
    r"lightbox|fancybox|\blity|popup|popover|modal|\bmfp|magnific|colorbox|prettyphoto|venobox|fresco"
    r"|swipebox|litebox|foobox|lightview"
    r"|featherlight|thickbox|shadowbox|lightcase|lightgallery|facade|\blite-|lazy-?(?:yt|load-)|lyte"
    r"|youtube-player|play-?b(?:utto|t)n|(?:btn|button)-+play|video-+(?:play\b|trigger|btn)"
    r"|play-video|onclick|\brll-|deferred-media|^(?:a|button) "
)
_FURNITURE = re.compile(
    r"(?:^| )(?:(?:site|page|main|global|left|right|primary|secondary|td|l|c)[-_]+)?"
    r"(?:sidebar|footer|navbar|navigation|mega-?menu|menu|masthead|widget-area|modal|popup"
    r"|related(?:[-_]\w+)?)(?:[-_]+(?:\d+|left|right|primary|area|widgets?|inner))?(?= |$)"
    r"|elementor-location-(?:header|footer|popup)|(?:^| )widget_\w"
)
_MAIN = re.compile(
    r"(?:^| )(?:main|article|(?:entry|post|article|main)[-_]+(?:content|body))(?= |$)"
)
_ADVERT = re.compile(
    r" (?:ads?|adsbygoogle|advert\w*|video[-_]ads?|outstream\S*|preroll"
    r"|(?:video-)?ad[-_]+(?:slot|unit|container|wrapper|banner|box|video))(?= |$)"
)
_BACKDROP = re.compile(r"(?:\b|_)(?:(?:bg|background)[-_]*video|video[-_]*(?:bg|background))|mbytp")
_TEASER = re.compile(r"teaser|related|recommend|up-?next")
_SOCIAL_FEED = re.compile(r" sbi_item|(?:insta(?:gram)?|tiktok|social)[-_]*(?:feed|wall|gallery)")
_NEAR = 3


def nearby(element: Element, levels: int = _NEAR) -> list[Element]:
    """The element and its closest wrappers."""
    wrappers = islice(element.iterancestors(), levels)
    return [element, *(one for one in wrappers if one.tag not in ("body", "html"))]


def region_of(element: Element) -> Region:
    """The nearest landmark decides, but an article in a sidebar is still in the sidebar."""
    region, in_banner = Region.BODY, False
    for one in (element, *islice(element.iterancestors(), 100)):
        if one.tag == "head":
            return Region.HEAD
        if one.tag in ("body", "html"):
            continue
        role, names = one.get("role", ""), names_of(one)
        if one.tag == "main" or role == "main":
            return Region.MAIN
        if one.tag in ("aside", "nav", "dialog") or role in (
            "complementary",
            "navigation",
            "dialog",
        ):
            return Region.FURNITURE
        if one.tag in ("header", "footer") or role in ("banner", "contentinfo"):
            # These may be an article's own.
            in_banner = True
        elif _MAIN.search(names):
            region, in_banner = Region.MAIN, False
        elif region != Region.MAIN and _FURNITURE.search(names):
            return Region.FURNITURE
    return Region.FURNITURE if in_banner else region


def wrapped_in(element: Element) -> Hidden | None:
    for wrapper in element.iterancestors("noscript", "template"):
        if wrapper.tag == "noscript":
            return Hidden.NOSCRIPT
        if not (wrapper.get("shadowrootmode") or wrapper.get("shadowroot")):
            return Hidden.TEMPLATE
    return None


def hidden_how(element: Element, otherwise: Hidden) -> Hidden:
    """Why an element does not hold its player yet."""
    own = f"{names_of(element)} {' '.join(map(str, element.keys()))}"
    if CONSENT.search(own) or any(CONSENT.search(names_of(one)) for one in nearby(element, 2)):
        return Hidden.CONSENT
    is_facade = CLICK.search(own) or element.get("data-type") == "lightbox"
    return Hidden.CLICK if is_facade and otherwise != Hidden.LAZY else otherwise


def not_content(source: Source, element: Element, is_player: bool) -> Reason | None:
    """Why a video in this place is not one of the page's own, if it is not."""
    names = [names_of(one) for one in nearby(element)]
    if any(map(_ADVERT.search, names)):
        return Reason.ADVERT
    if element.get("controls") is not None:
        return None
    is_still = element.tag == "iframe" and "autoplay=1" not in " ".join(map(str, element.values()))
    if not is_still and not CLICK.search(names[0]) and any(map(_BACKDROP.search, names)):
        return Reason.DECORATION
    return Reason.TEASER if _is_teaser(source, element, is_player) else None


def _is_teaser(source: Source, element: Element, is_player: bool) -> bool:
    """It is part of a link to another page, of a card that has one, or of a social feed."""
    wrappers = nearby(element, 5)
    if any(_SOCIAL_FEED.search(names_of(one)) for one in wrappers):
        return True
    links = [one for one in wrappers if one.tag == "a" and element.tag != "iframe"]
    if not is_player and not CLICK.search(names_of(element)):
        cards = [one for one in wrappers[: _NEAR + 1] if _TEASER.search(names_of(one))]
        cards += [element] if element.tag == "li" else []
        links += [link for card in cards for link in islice(card.iter("a"), 3)]
    return any(_leads_elsewhere(source, link) for link in links)


def is_among_teasers(element: Element) -> bool:
    return any(_TEASER.search(names_of(one)) for one in nearby(element, 4))


def _leads_elsewhere(source: Source, link: Element) -> bool:
    place = source.locate(link.get("href", ""))
    opens_here = CLICK.search(f"{link.get('class', '')} {' '.join(map(str, link.keys()))}".lower())
    return (
        place.kind == UrlKind.UNKNOWN
        and place.url not in (source.url, source.base)
        and not opens_here
    )
