"""Recognise the browser's requests that cannot reveal a video, and so are not sent."""

import re

from pipelines.urls import host_of, path_of
from pipelines.urls.file_types import (
    AUDIO_EXTENSIONS,
    BROWSER_FILES,
    IMAGE_EXTENSIONS,
    SEGMENTS,
    extension_of,
)

_TRACKERS = (
    *("google-analytics.com", "analytics.google.com", "googletagmanager.com", "doubleclick.net"),
    *("googlesyndication.com", "googleadservices.com", "googletagservices.com", "clarity.ms"),
    *("imasdk.googleapis.com", "connect.facebook.net", "bat.bing.com", "snap.licdn.com"),
    *("analytics.tiktok.com", "ads-twitter.com", "hotjar.com", "segment.com", "segment.io"),
    *("mixpanel.com", "amplitude.com", "heapanalytics.com", "fullstory.com", "plausible.io"),
    *("usefathom.com", "matomo.cloud", "posthog.com", "mc.yandex.ru", "hm.baidu.com"),
    *("cloudflareinsights.com", "stats.wp.com", "hs-analytics.net", "scorecardresearch.com"),
    *("quantserve.com", "chartbeat.com", "chartbeat.net", "parsely.com", "omtrdc.net"),
    *("demdex.net", "nr-data.net", "newrelic.com", "sentry.io", "litix.io", "adnxs.com"),
    *("amazon-adsystem.com", "criteo.com", "criteo.net", "taboola.com", "outbrain.com"),
)
_TRACKER_HOST = re.compile(rf"(?:^|\.)(?:{'|'.join(map(re.escape, _TRACKERS))})(?::\d+)?$")
_TRACKER_PATH = re.compile(
    r"/(?:(?:matomo|piwik)\.(?:js|php)|gtm\.js|gtag/js|[gj]/collect|cdn-cgi/(?:rum|zaraz/.*)"
    r"|_vercel/(?:speed-)?insights/.*)$"
)
# These hold a request open until there is news.
_LONG_POLL_PATH = re.compile(
    r"/(?:socket\.io|sockjs(?:-node)?|signalr|cometd|message-bus)/(?!.*js$)"
)
_MEDIA = {*BROWSER_FILES, *SEGMENTS, *AUDIO_EXTENSIONS, "ogg", "flv"}
# A script may fetch an SVG to put it in the page.
_IMAGES_AND_FONTS = {*IMAGE_EXTENSIONS, "woff", "woff2", "otf", "ttf"} - {"svg"}


def is_tracker(url: str) -> bool:
    return bool(_TRACKER_HOST.search(host_of(url)) or _TRACKER_PATH.search(path_of(url)))


def is_needless(url: str) -> bool:
    is_long_poll = bool(_LONG_POLL_PATH.search(path_of(url)))
    return is_tracker(url) or is_long_poll or extension_of(url) in _IMAGES_AND_FONTS


def is_prefetch(headers: dict[str, str]) -> bool:
    """Whether a router is loading a linked page ahead of a click."""
    return any(
        "prefetch" in name.lower() or (name.lower().endswith("purpose") and "prefetch" in value)
        for name, value in headers.items()
    )


def is_media(url: str) -> bool:
    return extension_of(url) in _MEDIA
