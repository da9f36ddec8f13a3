"""Scrapy's settings that overlap with vidmap's options. Each is honoured or refused."""

from collections.abc import Iterator
from dataclasses import replace

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from crawler.addon import COMPONENTS, DEFAULTS, EXPORT_PRIORITY, REPLACED
from crawler.config.load import convert_option
from crawler.config.options import Options
from pipelines.errors import UsageError

# These give an option's value, unless the option itself is given.
_OPTION_DEFAULTS = {
    "USER_AGENT": "user_agent",
    "DOWNLOAD_TIMEOUT": "timeout",
    "CONCURRENT_REQUESTS_PER_DOMAIN": "concurrency",
}
# These can only lower one.
_LIMITS = {
    "CLOSESPIDER_PAGECOUNT": "max_pages",
    "CLOSESPIDER_TIMEOUT": "max_time",
    "CONCURRENT_REQUESTS": "concurrency",
}
# By the start of their names.
_REFUSED = {
    ("ROBOTSTXT_",): "vidmap reads robots.txt itself. The staging option ignores it.",
    ("RETRY_", "REDIRECT_", "METAREFRESH_"): "vidmap retries and follows redirects itself.",
    ("HTTPERROR_",): "vidmap records every status.",
    ("JOBDIR", "SCHEDULER", "DUPEFILTER_"): "The queue is in vidmap's state file, which resumes.",
    ("DEPTH_", "URLLENGTH_"): "Limit the crawl with the include, exclude and max_pages options.",
    ("HTTPCACHE_",): "vidmap's state file is its cache, and is revalidated in each run.",
    ("COOKIES_",): "vidmap keeps no cookies, like Googlebot. The cookie option sends some.",
    ("HTTPAUTH_",): "Use the auth option.",
    ("REFERER_", "REFERRER_"): "vidmap sends a Referer only where a video's host needs one.",
    ("COMPRESSION_ENABLED",): "vidmap always accepts gzip.",
    ("DOWNLOAD_MAXSIZE",): "vidmap has its own limit for each kind of file.",
}
# What vidmap does anyway.
_HARMLESS = {
    "ROBOTSTXT_OBEY": True,
    "COMPRESSION_ENABLED": True,
    "RETRY_ENABLED": True,
    "REDIRECT_ENABLED": True,
    "METAREFRESH_ENABLED": True,
    "HTTPERROR_ALLOW_ALL": True,
    "HTTPCACHE_ENABLED": False,
    "COOKIES_ENABLED": False,
    "REFERER_ENABLED": False,
}


def refuse_unsupported(settings: BaseSettings) -> None:
    """Raise `UsageError` if the user has given a Scrapy setting that cannot be honoured."""
    if refusals := [*_refused_settings(settings), *_refused_components(settings)]:
        raise UsageError("\n".join(refusals))


def with_scrapy_settings(options: Options, settings: BaseSettings) -> Options:
    """Apply the user's Scrapy settings to the options, or raise if one cannot be honoured."""
    refuse_unsupported(settings)
    given = _given(settings)
    for name, option in _OPTION_DEFAULTS.items():
        if name in given and getattr(options, option) == getattr(Options, option):
            options = replace(options, **{option: convert_option(option, settings[name], name)})
    for name, option in _LIMITS.items():
        limit = settings.getfloat(name) if name in given else 0
        if 0 < limit < (getattr(options, option) or float("inf")):
            options = replace(options, **{option: convert_option(option, settings[name], name)})
    return options


def _given(settings: BaseSettings) -> list[str]:
    """The names of the settings that come from the user, or from an add-on of the user's."""
    return [
        name
        for name in map(str, settings)
        if (settings.getpriority(name) or 0) >= SETTINGS_PRIORITIES["addon"]
        and settings[name] != DEFAULTS.get(name)
    ]


def _refused_settings(settings: BaseSettings) -> Iterator[str]:
    for name in _given(settings):
        if settings[name] is None or (
            name in _HARMLESS and settings.getbool(name) == _HARMLESS[name]
        ):
            continue
        for starts, advice in _REFUSED.items():
            if name.startswith(starts):
                yield f"vidmap cannot honour the Scrapy setting {name}. {advice}"


def _refused_components(settings: BaseSettings) -> Iterator[str]:
    for name, paths in REPLACED.items():
        for path in paths:
            if settings.getdict(name).get(path) is not None:
                yield f"vidmap does the work of {path} itself. Take it out of {name}."
    for name, components in COMPONENTS.items():
        for path, priority in components.items():
            if settings.getdict(name).get(path, priority) is None:
                yield f"vidmap cannot run without {path}. Do not disable it in {name}."
    for path, priority in settings.getdict("ITEM_PIPELINES").items():
        if float(priority or 0) >= EXPORT_PRIORITY and path not in COMPONENTS["ITEM_PIPELINES"]:
            yield f"In ITEM_PIPELINES, give {path} a priority below {EXPORT_PRIORITY}."
