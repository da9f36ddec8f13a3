"""The add-on that sets Scrapy up for vidmap. Every spider installs it."""

from scrapy.settings import Settings

# Scrapy's components for work that vidmap does itself. Robots rules, redirects and retries are
# recorded in the state file, and credentials go to the site's own origin only.
REPLACED = {
    "DOWNLOADER_MIDDLEWARES": (
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware",
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware",
        "scrapy.downloadermiddlewares.uriuserinfo.UriUserInfoMiddleware",
        "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware",
        "scrapy.downloadermiddlewares.retry.RetryMiddleware",
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware",
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware",
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware",
        "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware",
    ),
    "EXTENSIONS": (
        "scrapy.extensions.closespider.CloseSpider",
        # Publishing holds up the event loop, on purpose.
        "scrapy.extensions.event_loop_lag.EventLoopLagMonitor",
    ),
}

EXPORT_PRIORITY = 10_000
# The user's pipelines stand between the first three and the last, and so see only videos.
COMPONENTS = {
    "DOWNLOADER_MIDDLEWARES": {
        "crawler.net.middlewares.BodyMiddleware": 600,
        "crawler.net.middlewares.NoProxyMiddleware": 749,
        "crawler.net.middlewares.AccessMiddleware": 760,
    },
    "EXTENSIONS": {"crawler.extensions.CloseSpiderLimits": 0},
    "ITEM_PIPELINES": {
        "pipelines.normalise.NormalisePipeline": -30,
        "pipelines.dedupe.DedupePipeline": -20,
        "pipelines.persist.StorePipeline": -10,
        "exporters.pipeline.ExportPipeline": EXPORT_PRIORITY,
    },
}

DEFAULTS = {
    # No listener opens, and nothing but verified http(s) is fetched.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "s3", "ftp"))
    | dict.fromkeys(("http", "https"), "crawler.net.handler.HttpHandler"),
    # vidmap has its own throttle and size limits, so Scrapy's must lie above them.
    "CONCURRENT_REQUESTS": 1024,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 512,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "DOWNLOAD_WARNSIZE": 0,
    # An application and its web server may each compress the page.
    "COMPRESSION_MAX_ENCODINGS": 2,
    "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
    # A run that fails leaves the last good feed in place.
    "FEED_STORE_EMPTY": False,
    # Googlebot asks for no language.
    "DEFAULT_REQUEST_HEADERS": {"Accept-Language": None},
}


class VidmapAddon:
    def update_settings(self, settings: Settings) -> None:
        # Removed rather than set to None, which would still import each of them.
        for name, paths in REPLACED.items():
            for path in paths:
                settings[f"{name}_BASE"].pop(path, None)
        for name, value in (COMPONENTS | DEFAULTS).items():
            if isinstance(value, dict):
                settings[name].update(value, priority="addon")
            else:
                settings.set(name, value, priority="addon")
