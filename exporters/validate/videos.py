"""What Google's prose asks of a video's URLs, in a sitemap and in a feed alike."""

from functools import cache

from exporters.validate import values
from pipelines.model.fault import Fault
from pipelines.model.video import UNSUPPORTED_MEDIA
from pipelines.urls.identity import Kind, locate
from pipelines.urls.providers import Providers

_UNSUPPORTED_IMAGE = (".tif", ".tiff", ".heic", ".ico", ".psd", ".pdf", ".mp4", ".html", ".htm")
_MEDIA_ENDINGS = (".mp4", ".m3u8", ".webm", ".mov", ".m4v", ".ogv")


def media_url(text: str) -> Fault | None:
    if fault := values.url(text):
        return fault
    url = text.strip()
    path = url.partition("?")[0].lower()
    if path.endswith(_MEDIA_ENDINGS):
        return None
    if path.endswith(UNSUPPORTED_MEDIA):
        return Fault("listed-media-format", url)
    if path.endswith((".html", ".htm")) or _is_hosted_page(url):
        return Fault("content-is-page", url)
    return None


def thumbnail_url(text: str) -> Fault | None:
    url = text.strip()
    if url.lower().endswith(_UNSUPPORTED_IMAGE) and "?" not in url:
        return values.url(text) or Fault("listed-thumbnail-format", url)
    return values.url(text)


def _is_hosted_page(url: str) -> bool:
    return locate(url, _providers()).kind in (Kind.WATCH_PAGE, Kind.PLAYER, Kind.PLAYLIST)


@cache
def _providers() -> Providers:
    return Providers()


def is_page_itself(url: str, page: str) -> bool:
    return bool(page) and url.strip().partition("#")[0] == page
