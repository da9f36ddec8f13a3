"""Whether a frame or player card from a host on no list shows a video."""

import re

from crawler.extract.source import Source
from crawler.extract.surroundings import nearby
from crawler.extract.tree import Element, attributes_of, names_of


def _words(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{'|'.join(words.split())})(?![a-z])")


_OTHER_CONTENT = _words(
    r"""audios? audio_?player podcasts? radio mp3 listen music maps? mapa karte forms? survey poll
    quiz calendar booking checkout donate chat comments? login signup subscribe newsletter captcha
    slides? slideshows? presentation photos? photostreams? gallery pdf pdfjs documents? flipbook
    charts? graphics? visuali[sz]ation games? 3d panorama tours? weather ads? adserver advert\w*
    banners? vast pixel tracking sync consent"""
)
_OTHER_SERVICES = re.compile(
    r"""google(?:tagmanager|syndication|adservices)?\.|doubleclick|adsystem|adnxs|criteo|taboola
    |outbrain|teads\.|imasdk|connatix|primis|disqus|twitter\.|//(?:\w+\.)?x\.com|pinterest|linkedin
    |reddit|tumblr\.com/(?!video/)|//t\.me/|spotify|soundcloud|bandcamp|mixcloud|deezer|tidal\.|apple\.com|libsyn
    |megaphone|simplecast|buzzsprout|podbean|podigee|anchor\.fm|\bacast|art19|omny|spreaker|ivoox
    |audioboom|audiomack|transistor|captivate|blubrry|iheart|tunein|stitcher|ausha|redcircle|\.fm/
    |beyondwords|trinitymedia|giphy|tenor\.|imgur|flickr|gettyimages|slideshare|speakerdeck|scribd
    |issuu|yumpu|calameo|prezi|canva\.|genial\.?ly|figma|codepen|jsfiddle|codesandbox|stackblitz
    |datawrapper|dwcdn|flourish|flo\.uri|infogram|tableau|powerbi|arcgis|openstreetmap|mapbox
    |komoot|strava|matterport|sketchfab|kuula|typeform|jotform|hsforms|calendly|eventbrite|airtable
    |thinglink|juxtapose|padlet|scratch\.mit|itch\.io|wakelet|opinionstage|apester|sutori
    |knightlab|playbuzz|riddle\.|h5p|podcast|webradio""",
    re.VERBOSE,
)
# Services that embed nothing but video, and whose addresses need no rewriting.
_VIDEO_SERVICES = re.compile(
    r"""(?<![\w-])(?:theplatform|3qsdn|ultimedia|digiteka|viously|vidible|5min|blip|vine|coub
    |viddler|vzaar|veoh|metacafe|vevo|hulu|livestream|dacast|lwcdn|screen9|qbrick|anyclip|lura
    |anvato|nexx|omnia|brid|target-video|sendtonews|vbox7|videa|izlesene|vidio|sendvid|vidmoly
    |synthesia|heygen|tella|screenpal|screencast|cincopa|spotlightr|vooplayer|viostream|wowza
    |yuja|echo360|vidgrid|bambuser|boxcast|mediastream|mdstrm|vidme|tudou|tv\.naver|play-tv\.kakao
    |my\.mail|frontend\.vh\.yandex|microsoftstream|muse)\.[a-z]{2,5}$""",
    re.VERBOSE,
)
_WIDE_BOX = re.compile(r"56\.\d+%|16(?:by|[-_:x]| ?/ ?)9")
_VIDEO = re.compile(
    r"v[ií]d[eé]o|mediathek|tube\b|/av/|(?<![a-z])(?:vod|clips?|movies?|films?)(?![a-z])"
)
_PLAYER = re.compile(r"player|(?<![a-z])(?:play|playout|watch|stream|tv|hls|media)(?![a-z])")
_EMBED = re.compile(r"embed|iframe|/e/|/v/")
# Lower than this, a player has no room for a picture.
_MIN_HEIGHT = 170
# The same, for one that is as wide as the page.
_MIN_BAR_HEIGHT = 235


def is_own_player(url: str, frame: Element) -> bool:
    """Weigh a frame's URL, attributes and wrapper."""
    address = url.lower().partition("//")[2]
    path = address.partition("?")[0]
    if _is_other_content(path) or has_no_picture(frame):
        return False
    attributes = attributes_of(frame)
    if frame.get("src") and re.search(r"display:\s*none", frame.get("style", "")):
        return False
    # WordPress shows a link to another post in a frame, whatever the post is about.
    if "data-secret" in attributes and re.search(r"/embed/?$|[?&]embed=true", address):
        return False
    parent = frame.getparent()
    label = f"{attributes.get('title', '')} {attributes.get('name', '')} {names_of(frame)}".lower()
    allowed = f"{' '.join(attributes)} {attributes.get('allow', '')}"
    width, height = _size(frame)
    boxes = " ".join(f"{names_of(one)} {one.get('style', '')[:500]}" for one in nearby(frame, 2))
    shape = width / height if height else 0
    weights = (
        (2.5, _VIDEO_SERVICES.search(path.partition("/")[0])),
        (1, path.startswith(("player.", "playout.")) and re.search(r"\d", address)),
        (2, _VIDEO.search(path) or re.search(r"[?&](?:video|vid|clip)[_-]?(?:id)?=", address)),
        (2, _VIDEO.search(label) or "video" in attributes.get("type", "")),
        (1, parent is not None and re.search("video|player", names_of(parent))),
        (1, _PLAYER.search(path) or "player" in label),
        (0.5, _EMBED.search(path)),
        (1, "fullscreen" in allowed),
        (0.5, "autoplay" in allowed or "autoplay=" in address),
        (0.5, "picture-in-picture" in allowed or "encrypted-media" in allowed),
        (1, 1.7 < shape < 1.85 or _WIDE_BOX.search(boxes)),
        (0.5, 1.25 < shape <= 1.7 and width >= 400),
    )
    return sum(weight for weight, holds in weights if holds) >= 2.5


def has_no_picture(frame: Element) -> bool:
    """Its size or title is that of an audio player, a document or a tracker."""
    width, height = _size(frame)
    title = frame.get("title", "").lower()
    names_other = _OTHER_CONTENT.search(title) and not _VIDEO.search(title)
    return bool(
        0 < height < _MIN_HEIGHT
        or (0 < height < _MIN_BAR_HEIGHT and not 0 < width < 2 * height)
        or frame.get("height") == "0" == frame.get("width")
        or (names_other and len(title.split()) <= 4)
        or (height > width > 600)
        or re.search(r"\.(?:pdf|docx?|mp3)$", title)
    )


def is_player_card(source: Source, url: str, height: str) -> bool:
    """A card is taken at its word unless something says audio, slides or text."""
    path = url.lower().partition("//")[2].partition("?")[0]
    kind = source.meta.get("og:type", "").lower()
    if _is_other_content(path) or 0 < _pixels(height) < _MIN_HEIGHT:
        return False
    if kind.startswith("video") or _VIDEO.search(path):
        return True
    return not (
        re.search("music|audio|song|podcast", kind)
        or any(name.startswith("og:audio") for name in source.meta)
        or (source.root.find(".//audio") is not None and source.root.find(".//video") is None)
        or re.search(r"(?<![a-z])(?:radio|podcasts?|audio)(?![a-z])", source.url.lower())
    )


def _is_other_content(path: str) -> bool:
    if _OTHER_SERVICES.search(f"//{path}"):
        return True
    # The last part may be a title, which can say anything; `/video/` outweighs a radio's name.
    folders, _, name = path.rstrip("/").rpartition("/")
    telling = folders if name.count("-") > 1 else path
    return bool(_OTHER_CONTENT.search(telling)) and not re.search(r"/videos?/", path)


def _size(frame: Element) -> tuple[int, int]:
    style = dict(re.findall(r"(?<![\w-])(width|height):\s*(\d+)px", frame.get("style", "")[:500]))
    width, height = (
        _pixels(frame.get(name) or style.get(name, "")) for name in ("width", "height")
    )
    return width, height


def _pixels(value: str) -> int:
    found = re.fullmatch(r"([0-9]{1,5})(?:px)?", value.strip())
    return int(found[1]) if found else 0
