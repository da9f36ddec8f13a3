"""The options that shape what a destination publishes, and how a later run keeps them."""

import json
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from crawler.config.options import SPECS, Options
from pipelines.errors import UsageError
from pipelines.model.destination import Setup

# These change what a crawl sees.
SEEING = (
    "public_url",
    "staging",
    "render",
    "wait_for",
    "user_agent",
    "sitemap",
    "providers",
    "selector",
)
# These change only what is made of it.
SHAPING = (*SEEING, "include", "exclude", "overrides", "override", "output_url", "feed_title")
# These are never stored, so they cannot be kept.
CREDENTIALS = ("auth", "cookie", "header", "target")
_DEFAULTS = Options()


def settings_of(options: Options) -> dict[str, Any]:
    """Give the shaping options that are set, as plain data that holds in any working folder."""
    settings = {name: getattr(options, name) for name in SHAPING if _is_set(options, name)}
    if options.overrides:
        settings["overrides"] = [str(Path(each).absolute()) for each in options.overrides]
    if options.sitemap:
        settings["sitemap"] = [
            str(Path(each).absolute()) if "://" not in each and Path(each).is_file() else each
            for each in options.sitemap
        ]
    plain: dict[str, Any] = json.loads(json.dumps(msgspec.to_builtins(settings)))
    return plain


def is_given(options: Options, name: str) -> bool:
    """Tell whether the user has said anything about an option, even only its default."""
    return name in options.sources or _is_set(options, name)


def is_dropped(options: Options, name: str, earlier: Setup) -> bool:
    """Tell whether the user has given up an option: with --forget, or by deleting its line."""
    if name.replace("_", "-") in options.forget:
        return True
    file = earlier.sources.get(name)
    if not (file and options.config_file) or name in options.in_config_file:
        return False
    # A run that reads another settings file says nothing about this one, unless it replaces it.
    return file == options.config_file or not Path(file).exists()


def missing_settings(options: Options, earlier: Setup, names: Iterable[str]) -> dict[str, Any]:
    """Give those of an earlier run's settings that this run has neither given nor dropped."""
    return {
        name: earlier.settings[name]
        for name in names
        if earlier.settings.get(name)
        and not is_given(options, name)
        and not is_dropped(options, name, earlier)
    }


def with_settings(options: Options, settings: Mapping[str, Any], earlier: Setup) -> Options:
    """Add an earlier run's settings. Each remembers the file that it came from."""
    values: dict[str, Any] = {
        name: tuple([value] if isinstance(value, str) else value)
        if isinstance(getattr(_DEFAULTS, name), tuple)
        else value
        for name, value in settings.items()
    }
    sources = {name: earlier.sources.get(name, "") for name in settings}
    return replace(options, **values, sources=options.sources | sources)


def as_flags(settings: Mapping[str, Any]) -> str:
    """Spell settings as the user gave them."""
    words = []
    for name, value in settings.items():
        flag = f"--{name.replace('_', '-')}"
        if name not in SPECS:
            words.append(f"the {name} tables")
        elif value is True:
            words.append(flag)
        else:
            values = value if isinstance(value, list) else [value]
            words += (f"{flag} {shlex.quote(each)}" for each in values)
    return ", ".join(words)


def check_forget(options: Options) -> None:
    known = [name.replace("_", "-") for name in (*SHAPING, *CREDENTIALS, "crawl")]
    if unknown := [name for name in options.forget if name not in known]:
        raise UsageError(f"--forget does not know {unknown[0]}. It takes {', '.join(known)}.")


def _is_set(options: Options, name: str) -> bool:
    return bool(getattr(options, name) != getattr(_DEFAULTS, name))
