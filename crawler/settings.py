"""Scrapy settings, which both `vidmap` and `scrapy crawl videos` read.

Add your own pipelines, middlewares, extensions and feeds here; docs/scrapy.md says how.
vidmap's own components come from the add-on in addon.py.
"""

BOT_NAME = "vidmap"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"
LOG_LEVEL = "INFO"
