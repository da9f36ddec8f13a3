"""Media RSS, with each tag where Google's example puts it."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import format_datetime

from exporters.xmlio import namespaces
from exporters.xmlio.writing import PROLOGUE, decimal, escape
from pipelines.model.video import Entry, Video
from pipelines.urls import without_scheme
from pipelines.urls.signatures import stable_url

TAIL = "</channel>\n</rss>\n"


def head(site: str, title: str | None = None) -> str:
    name = escape(without_scheme(site).rstrip("/"))
    return (
        f'{PROLOGUE}<rss version="2.0" xmlns:media="{namespaces.MEDIA}"'
        f' xmlns:dcterms="{namespaces.DCTERMS}">\n'
        "<channel>\n"
        f"<title>{escape(title) or f'{name} videos'}</title>\n"
        f"<link>{escape(site)}</link>\n"
        f"<description>The videos of {name}</description>\n"
    )


def render(entry: Entry) -> str:
    """Write one item for each video."""
    videos = zip(entry.videos, _guids(entry), strict=True)
    items = ("\n  ".join(_item_lines(entry.loc, video, guid)) for video, guid in videos)
    return "".join(f"<item>\n  {item}\n</item>\n" for item in items)


def _guids(entry: Entry) -> Iterator[str]:
    """Name each video by its page and URL, so that edits and new signatures change nothing."""
    players = Counter(video.player_loc for video in entry.videos)
    seen: Counter[str] = Counter()
    for video in entry.videos:
        # A player outlasts a file, which may move, but several videos can share one.
        own_player = video.player_loc if players[video.player_loc] == 1 else None
        url = own_player or video.content_loc or video.player_loc or ""
        key = f"{without_scheme(entry.loc)} {without_scheme(stable_url(url))}"
        seen[key] += 1
        yield hashlib.sha256(f"{key} {seen[key]}".encode()).hexdigest()[:32]


def _item_lines(loc: str, video: Video, guid: str) -> Iterator[str]:
    yield f"<title>{escape(video.title)}</title>"
    yield f"<link>{escape(loc)}</link>"
    yield f'<guid isPermaLink="false">{guid}</guid>'
    if video.publication_date:
        yield f"<pubDate>{_mail_date(video.publication_date)}</pubDate>"
    attributes = _attributes(
        url=video.content_loc,
        medium="video",
        type=video.mime_type,
        fileSize=video.file_size,
        duration=video.duration,
        width=video.width,
        height=video.height,
        isDefault="true",
    )
    yield f"<media:content{attributes}>"
    yield from (f"  {line}" for line in _content_lines(video))
    yield "</media:content>"
    if video.restriction:
        attributes = _attributes(relationship=video.restriction.relationship, type="country")
        countries = escape(" ".join(video.restriction.values).lower())
        yield f"<media:restriction{attributes}>{countries}</media:restriction>"
    dates = {"start": video.publication_date, "end": video.expiration_date}
    if period := "".join(f"{edge}={date}; " for edge, date in dates.items() if date):
        yield f"<dcterms:valid>{escape(period)}scheme=W3C-DTF</dcterms:valid>"
    if video.live:
        yield "<dcterms:type>live-video</dcterms:type>"


def _content_lines(video: Video) -> Iterator[str]:
    if video.player_loc:
        yield _empty("player", url=video.player_loc)
    yield f"<media:title>{escape(video.title)}</media:title>"
    yield f"<media:description>{escape(video.description)}</media:description>"
    yield _empty(
        "thumbnail",
        url=video.thumbnail_loc,
        width=video.thumbnail_width,
        height=video.thumbnail_height,
    )
    for price in video.price:
        yield _empty("price", price=price.amount, currency=price.currency, type=price.type)
    if video.requires_subscription and all(price.type != "subscription" for price in video.price):
        yield _empty("price", type="subscription")
    if video.tag:
        # The list has no way to quote a comma.
        keywords = ", ".join(" ".join(tag.replace(",", " ").split()) for tag in video.tag)
        yield f"<media:keywords>{escape(keywords)}</media:keywords>"
    if video.family_friendly is not None:
        audience = "nonadult" if video.family_friendly else "adult"
        yield f'<media:rating scheme="urn:simple">{audience}</media:rating>'
    if video.uploader:
        yield f"<media:credit>{escape(video.uploader)}</media:credit>"
    community = ""
    if video.rating is not None:
        community += _empty("starRating", average=decimal(video.rating), min=0, max=5)
    if video.view_count is not None:
        community += _empty("statistics", views=video.view_count)
    if community:
        yield f"<media:community>{community}</media:community>"


def _empty(name: str, **attributes: str | int | None) -> str:
    return f"<media:{name}{_attributes(**attributes)}/>"


def _attributes(**values: str | int | None) -> str:
    return "".join(
        f' {name}="{escape(str(value))}"' for name, value in values.items() if value is not None
    )


def _mail_date(w3c_date: str) -> str:
    moment = datetime.fromisoformat(w3c_date)
    return format_datetime(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
