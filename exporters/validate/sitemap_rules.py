"""Check a urlset or an index: its tags, and the rules that concern several of them."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from urllib.parse import urlsplit

from exporters.validate import values
from exporters.validate.document import Document
from exporters.validate.listing import UrlListCheck
from exporters.validate.tags import Contents, Tag, check_parent, split_name
from exporters.validate.values import Check, decimal, integer, matching, moment, one_of, text_up_to
from exporters.validate.video_rules import is_page_itself, media_url, player_url, thumbnail_url
from exporters.validate.where import Where, line_of
from exporters.xmlio.namespaces import SITEMAP, VIDEO
from exporters.xmlio.xml_reading import Element
from pipelines.model.fault import Fault
from pipelines.model.video import MAX_DESCRIPTION, MAX_DURATION, MAX_TAGS, MAX_TITLE, MAX_UPLOADER
from pipelines.urls import absolute, origin_of

_OWN = frozenset({SITEMAP, VIDEO, ""})

_core = partial(Tag, SITEMAP)
_video = partial(Tag, VIDEO)
_old = partial(Tag, VIDEO, deprecated=True)
_listing = partial(
    Tag, VIDEO, attributes={"relationship": one_of("allow", "deny")}, needs=("relationship",)
)
_yes_no = matching("yes|Yes|YES|no|No|NO", "yes or no")
_PLATFORM = "(?:web|mobile|tv)"
_ID_TYPES = ("tms:series", "tms:program", "rovi:series", "rovi:program", "freebase", "url")
_SHOW_TYPES = ("full", "preview", "clip", "interview", "news", "other")
_FREQUENCIES = ("always", "hourly", "daily", "weekly", "monthly", "yearly", "never")

_TV_SHOW = (
    _video("video:show_title", required=True),
    _video("video:video_type", one_of(*_SHOW_TYPES), required=True),
    _video("video:episode_title"),
    _video("video:season_number", integer(1)),
    _video("video:episode_number", integer(1)),
    _video("video:premier_date", moment),
)
_PLAYER_ATTRIBUTES: dict[str, Check] = {"allow_embed": _yes_no, "autoplay": values.anything}
_PRICE_ATTRIBUTES: dict[str, Check] = {
    "currency": values.currency,
    "type": one_of("purchase", "PURCHASE", "rent", "RENT"),
    "resolution": one_of("sd", "SD", "hd", "HD"),
}
_VIDEO_TAGS = (
    _video("video:thumbnail_loc", thumbnail_url, required=True),
    _video("video:title", text_up_to(MAX_TITLE, required=True), required=True),
    _video("video:description", text_up_to(MAX_DESCRIPTION, required=True), required=True),
    _video("video:content_loc", media_url),
    _video("video:player_loc", player_url, attributes=_PLAYER_ATTRIBUTES),
    _video("video:duration", integer(1, MAX_DURATION)),
    _video("video:expiration_date", values.deadline),
    _video("video:rating", decimal(5)),
    _old(
        "video:content_segment_loc",
        values.url,
        most=0,
        attributes={"duration": integer(0, MAX_DURATION)},
    ),
    _video("video:view_count", integer(0)),
    _video("video:publication_date", moment),
    _video("video:tag", most=MAX_TAGS),
    _old("video:category", text_up_to(256)),
    _video("video:family_friendly", _yes_no),
    _listing("video:restriction", values.countries),
    _old("video:gallery_loc", values.url, attributes={"title": values.anything}),
    _old("video:price", most=0, attributes=_PRICE_ATTRIBUTES),
    _video("video:requires_subscription", _yes_no),
    _video("video:uploader", text_up_to(MAX_UPLOADER), attributes={"info": values.url}),
    _old("video:tvshow", children=_TV_SHOW),
    _listing(
        "video:platform",
        matching(f"(?:{_PLATFORM}(?: {_PLATFORM})*)?", "web, mobile or tv, separated by spaces"),
    ),
    _video("video:live", _yes_no),
    _old("video:id", most=0, attributes={"type": one_of(*_ID_TYPES)}, needs=("type",)),
)
_LOCATION = (_core("loc", values.loc, required=True), _core("lastmod", values.lastmod))
_URL = _core(
    "url",
    children=(
        *_LOCATION,
        _core("changefreq", one_of(*_FREQUENCIES)),
        _core("priority", decimal(1)),
        _video("video:video", most=0, children=_VIDEO_TAGS),
    ),
    own_namespaces=_OWN,
)
_CHILD = _core("sitemap", children=_LOCATION, own_namespaces=_OWN)


def check_urlset(document: Document, where: Where, listing: UrlListCheck) -> None:
    now = datetime.now(UTC)
    for entry in _entries(document, _URL, where):
        fields, videos = check_parent(entry, _URL, where)
        element, page = fields.get("loc", (entry, ""))
        page = page.strip()
        listing.add(page, element, len(videos))
        for video, video_fields in videos:
            _check_video_urls(video, video_fields, page, where)
            if "expiration_date" in video_fields:
                _check_expiry(video_fields, now, where)


def check_index(document: Document, where: Where, listing: UrlListCheck) -> None:
    for entry in _entries(document, _CHILD, where):
        # An index's findings are about the index, not about the file that an entry names.
        where.page = ""
        element, child = check_parent(entry, _CHILD, where)[0].get("loc", (entry, ""))
        if listing.add(child.strip(), element) and (url := absolute(child)):
            listing.children.append((url, line_of(element)))


def _entries(document: Document, expected: Tag, where: Where) -> Iterator[Element]:
    root = document.root
    namespace, root_name = split_name(root.tag)
    if namespace != SITEMAP:
        where.report_namespace(root, root_name, SITEMAP)
    usual = f"{{{SITEMAP}}}{expected.local}"
    for child in document.children(root):
        where.page = (child.findtext("{*}loc") or "").strip()
        if child.tail and not child.tail.isspace():
            where.report(Fault("stray-text", child.tail.strip(), f"in {root_name}"), child)
        if child.tag == usual:
            yield child
            continue
        namespace, name = split_name(child.tag)
        if name == expected.local:
            where.report_namespace(child, name, SITEMAP)
            yield child
        elif namespace in _OWN:
            where.report(Fault("unknown-tag", name, f"in {root_name}"), child)
    where.page = ""


def _check_video_urls(video: Element, fields: Contents, page: str, where: Where) -> None:
    urls = [fields[name] for name in ("content_loc", "player_loc") if name in fields]
    if not urls:
        needed = "video:content_loc or video:player_loc"
        where.report(Fault("missing-tag", needed, "video:video needs one"), video, googles=True)
    for element, url in urls:
        if is_page_itself(url, page):
            where.report(Fault("video-is-page", page), element)
    if "uploader" in fields:
        element = fields["uploader"][0]
        info = element.get("info")
        if info and not _same_domain(info.strip(), page):
            where.report(Fault("uploader-domain", info), element)


def _same_domain(url: str, page: str) -> bool:
    if origin_of(url) == origin_of(page):
        return True
    try:
        hosts = [f".{(urlsplit(each).hostname or '').removeprefix('www.')}" for each in (url, page)]
    except ValueError:
        return True  # Already reported as an invalid URL.
    return "." in hosts or hosts[0].endswith(hosts[1]) or hosts[1].endswith(hosts[0])


def _check_expiry(fields: Contents, now: datetime, where: Where) -> None:
    element, text = fields["expiration_date"]
    expires = values.instant(text)
    published = values.instant(fields.get("publication_date", (None, ""))[1])
    if expires and published and expires.date() < published.date():
        detail = f"that is before its publication on {published.date()}"
        where.report(Fault("listed-expired", text.strip(), detail), element)
    elif expires and expires < now:
        where.report(Fault("listed-expired", text.strip()), element)
