"""Google's rules for a video's URLs, in a sitemap and in a feed alike."""

from functools import cache

from exporters.validate import values
from pipelines.model.fault import Fault
from pipelines.model.video import UrlKind, VideoUrl
from pipelines.urls import query_of
from pipelines.urls.file_types import UNSUPPORTED_BY_GOOGLE, VIDEO_EXTENSIONS, extension_of
from pipelines.urls.identity import locate
from pipelines.urls.providers import Providers

_PAGES = ("html", "htm")
_NOT_THUMBNAILS = frozenset({"tif", "tiff", "heic", "ico", "psd", "pdf", "mp4", *_PAGES})
_HOSTED_PAGES = (UrlKind.WATCH_PAGE, UrlKind.PLAYER, UrlKind.PLAYLIST)


def media_url(text: str) -> Fault | None:
    if fault := values.url(text):
        return fault
    url = text.strip()
    extension = extension_of(url)
    if extension in (*UNSUPPORTED_BY_GOOGLE, "f4m", "swf"):
        return Fault("listed-media-format", url)
    if extension in VIDEO_EXTENSIONS:
        return None
    is_page = extension in _PAGES or _located(url).kind in _HOSTED_PAGES
    return Fault("content-is-page", url) if is_page else None


def player_url(text: str) -> Fault | None:
    if fault := values.url(text):
        return fault
    video = _located(url := text.strip())
    if video.kind is UrlKind.WATCH_PAGE and video.url != url:
        return Fault("player-is-watch-page", url, video.url and f"should be {video.url}")
    return None


def thumbnail_url(text: str) -> Fault | None:
    url = text.strip()
    # With a query, a service may convert the image.
    is_unfit = extension_of(url) in _NOT_THUMBNAILS and not query_of(url)
    return values.url(text) or (Fault("listed-thumbnail-format", url) if is_unfit else None)


def is_page_itself(url: str, page: str) -> bool:
    return bool(page) and url.strip().partition("#")[0] == page


def _located(url: str) -> VideoUrl:
    return locate(url, _providers())


@cache
def _providers() -> Providers:
    return Providers()
