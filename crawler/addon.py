"""The add-on that sets Scrapy up for vidmap."""

from scrapy.settings import Settings

_SETTINGS = {
    # No listener opens, and nothing but verified http(s) is fetched.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "s3", "ftp")),
    # `crawler.net` sets the pace and the limits, so Scrapy's must lie above them.
    "CONCURRENT_REQUESTS": 1024,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 512,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,
    "DOWNLOAD_WARNSIZE": 0,
    # Robots, redirects and retries are tasks' outcomes here, not things that happen unseen.
    "DOWNLOADER_MIDDLEWARES_BASE": {},
    "DOWNLOADER_MIDDLEWARES": {
        "crawler.net.middlewares.AccessMiddleware": 100,
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware": 590,
        "crawler.net.middlewares.BodyMiddleware": 600,
        "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
    },
    "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
    "SPIDER_MIDDLEWARES_BASE": {},
    "EXTENSIONS_BASE": {"scrapy.extensions.corestats.CoreStats": 0},
    "ITEM_PIPELINES": {
        "pipelines.normalise.NormalisePipeline": 100,
        "pipelines.dedupe.DedupePipeline": 200,
        "pipelines.persist.StorePipeline": 300,
        "exporters.pipeline.ExportPipeline": 400,
    },
}


class VidmapAddon:
    def update_settings(self, settings: Settings) -> None:
        for name, value in _SETTINGS.items():
            if name.endswith("_BASE"):
                settings[name].clear()
            if isinstance(value, dict):
                settings[name].update(value, priority="addon")
            else:
                settings.set(name, value, priority="addon")
