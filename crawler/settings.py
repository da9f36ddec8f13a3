"""Project settings for `scrapy crawl videos`. The spider's add-on supplies the rest."""

BOT_NAME = "vidmap"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"
LOG_LEVEL = "INFO"
