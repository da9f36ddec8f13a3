"""The Scrapy project's settings, for runs that the `scrapy` command does not start."""

import os
from importlib import import_module
from typing import Any

from pipelines.errors import UsageError

# They matter to the `scrapy` command only.
_COMMAND_SETTINGS = ("BOT_NAME", "SPIDER_MODULES", "COMMANDS_MODULE", "LOG_LEVEL")
_ITEM_SETTINGS = ("ITEM_PIPELINES", "FEEDS")


def user_settings(publishes: bool = True) -> dict[str, Any]:
    """What the user has added to crawler/settings.py, or to SCRAPY_SETTINGS_MODULE.

    A command that publishes no videos leaves out the pipelines and feeds, which would
    otherwise start an empty file.
    """
    name = os.environ.get("SCRAPY_SETTINGS_MODULE") or "crawler.settings"
    try:
        module = import_module(name)
    except ImportError as error:
        raise UsageError(f"Cannot import the Scrapy settings {name}: {error}.") from error
    unwanted = _COMMAND_SETTINGS + (() if publishes else _ITEM_SETTINGS)
    return {
        key: value for key, value in vars(module).items() if key.isupper() and key not in unwanted
    }
