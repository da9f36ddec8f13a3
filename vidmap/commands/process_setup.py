"""Set up a process that exists to run one command: its garbage collector, workers and log."""

import atexit
import gc
import logging
from importlib import import_module
from types import ModuleType

from crawler.project import user_settings
from crawler.workers.forking import allow_forking

# The many objects of a request or an entry die young, with no help from the collector.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def set_up_collector() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Collecting every module on the way out takes a tenth of a second.
    atexit.register(gc.freeze)


def import_command(module: str) -> ModuleType:
    """Modules are never garbage, so the collector need not search them, now or later."""
    gc.disable()
    try:
        return import_module(module)
    finally:
        gc.freeze()
        gc.enable()


def set_up_workers() -> None:
    # The user's own Scrapy components may have threads that a fork would break.
    if not user_settings():
        allow_forking()


def set_up_logging(verbose: bool) -> None:
    logging.basicConfig(level=logging.DEBUG if verbose else logging.WARNING, format="%(message)s")
    logging.captureWarnings(True)
    # What Scrapy and the parsers would log about a page ends up as a finding instead. Only the
    # user's own Scrapy components have something to add.
    has_components = bool(user_settings())
    logging.getLogger("scrapy").setLevel(logging.ERROR if has_components else logging.CRITICAL)

    def is_shown(record: logging.LogRecord) -> bool:
        is_ours = record.name.startswith(("vidmap", "crawler", "pipelines", "exporters"))
        return is_ours or (has_components and record.levelno >= logging.WARNING)

    for handler in logging.getLogger().handlers:
        handler.addFilter(is_shown)
