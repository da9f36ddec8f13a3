"""Requests that cannot bring a video to light."""

import re

from pipelines.urls import host_of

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
_MEDIA_PATH = re.compile(
    r"\.(?:ts|m2ts|m4[sav]|mp[34]|cmf[av]|aac|webm|mov|og[gv]|flv)$", re.IGNORECASE
)
_IMAGE_OR_FONT_PATH = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|ico|woff2?|[ot]tf)$", re.IGNORECASE)


def is_needless(url: str) -> bool:
    path = path_of(url)
    in_path = (_TRACKER_PATH, _LONG_POLL_PATH, _IMAGE_OR_FONT_PATH)
    return bool(_TRACKER_HOST.search(host_of(url))) or any(each.search(path) for each in in_path)


def is_prefetch(headers: dict[str, str]) -> bool:
    """Routers load the pages behind all the links in view."""
    return any(
        "prefetch" in name.lower() or (name.lower().endswith("purpose") and "prefetch" in value)
        for name, value in headers.items()
    )


def is_media(url: str) -> bool:
    return bool(_MEDIA_PATH.search(path_of(url)))


def path_of(url: str) -> str:
    return "/" + url.partition("?")[0].split("/", 3)[3]
