"""Google's video sitemap."""

from exporters.xmlio import namespaces
from exporters.xmlio.writing import PROLOGUE, decimal, escape
from pipelines.model.video import SITEMAP_FIELDS, Entry, Restriction, Video

TAIL = "</urlset>\n"
# The link to the uploader is an attribute of that tag.
_TAGS = [name for name in SITEMAP_FIELDS if name != "uploader_info"]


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
    tags = ["\n  <video:video>"]
    for name in _TAGS:
        value, attributes = getattr(video, name), ""
        if value is None:
            continue
        if isinstance(value, Restriction):
            attributes = f' relationship="{value.relationship}"'
            value = " ".join(value.values)
        elif name == "uploader" and video.uploader_info:
            attributes = f' info="{escape(video.uploader_info)}"'
        for each in value if isinstance(value, tuple) else [value]:
            tags.append(f"<video:{name}{attributes}>{_text(each)}</video:{name}>")
    return "\n    ".join(tags) + "\n  </video:video>"


def _text(value: str | float) -> str:
    if isinstance(value, str):
        return escape(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int) else decimal(value)
