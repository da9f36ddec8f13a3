"""Google's video sitemap."""

from exporters.xmlio import namespaces
from exporters.xmlio.writing import PROLOGUE, decimal, escape
from pipelines.model.video import Entry, Restriction, Video

TAIL = "</urlset>\n"
_YES_NO = ("no", "yes")


def head(site: str, title: str | None = None) -> str:
    return f'{PROLOGUE}<urlset xmlns="{namespaces.SITEMAP}" xmlns:video="{namespaces.VIDEO}">\n'


def render(entry: Entry) -> str:
    return url_element(entry, "".join(map(video_block, entry.videos))) + "\n"


def url_element(entry: Entry, blocks: str, prefix: str = "") -> str:
    tags = f"\n  <{prefix}loc>{escape(entry.loc)}</{prefix}loc>"
    if entry.lastmod:
        tags += f"\n  <{prefix}lastmod>{escape(entry.lastmod)}</{prefix}lastmod>"
    return f"<{prefix}url>{tags}{blocks}\n</{prefix}url>"


def video_block(video: Video) -> str:
    """Write a `video:video` element on a new line, with its tags in the schema's order."""
    tags = [
        "\n  <video:video>",
        f"<video:thumbnail_loc>{escape(video.thumbnail_loc)}</video:thumbnail_loc>",
        f"<video:title>{escape(video.title)}</video:title>",
        f"<video:description>{escape(video.description)}</video:description>",
    ]
    add = tags.append
    if video.content_loc:
        add(_tag("content_loc", escape(video.content_loc)))
    if video.player_loc:
        add(_tag("player_loc", escape(video.player_loc)))
    if video.duration is not None:
        add(_tag("duration", video.duration))
    if video.expiration_date:
        add(_tag("expiration_date", escape(video.expiration_date)))
    if video.rating is not None:
        add(_tag("rating", decimal(video.rating)))
    if video.view_count is not None:
        add(_tag("view_count", video.view_count))
    if video.publication_date:
        add(_tag("publication_date", escape(video.publication_date)))
    for tag in video.tag:
        add(_tag("tag", escape(tag)))
    if video.family_friendly is not None:
        add(_tag("family_friendly", _YES_NO[video.family_friendly]))
    if video.restriction:
        add(_restriction("restriction", video.restriction))
    if video.requires_subscription is not None:
        add(_tag("requires_subscription", _YES_NO[video.requires_subscription]))
    if video.uploader:
        info = f' info="{escape(video.uploader_info)}"' if video.uploader_info else ""
        add(_tag("uploader", escape(video.uploader), info))
    if video.platform:
        add(_restriction("platform", video.platform))
    if video.live is not None:
        add(_tag("live", _YES_NO[video.live]))
    return "\n    ".join(tags) + "\n  </video:video>"


def _tag(name: str, content: str | int, attributes: str = "") -> str:
    return f"<video:{name}{attributes}>{content}</video:{name}>"


def _restriction(name: str, restriction: Restriction) -> str:
    values = escape(" ".join(restriction.values))
    return _tag(name, values, f' relationship="{restriction.relationship}"')
