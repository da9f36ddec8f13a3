"""Options from flags, `VIDMAP_*` variables and `vidmap.toml`, in that order."""

import os
import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from crawler.config.options import PATH, SPECS, Options
from pipelines.errors import UsageError

DEFAULT_FILE = Path("vidmap.toml")
_PREFIX = "VIDMAP_"
_OTHER_NAMES = {
    "url": "target",
    "output": "out",
    "formats": "format",
    "headers": "header",
    "cookies": "cookie",
    "sitemaps": "sitemap",
}


def load_options(command: str, given: Mapping[str, Any], file: str | None = None) -> Options:
    """`given` holds flags or spider arguments. Options of other commands keep their defaults."""
    named = file or os.environ.get(f"{_PREFIX}CONFIG")
    path = Path(named).expanduser() if named else DEFAULT_FILE
    settings = _from_file(path) if named or path.exists() else {}
    settings |= _from_environment()
    if command in ("audit", "demo"):
        # A report must never land in the web root that is configured for the sitemap.
        settings.pop("out", None)
    settings = {
        name: value
        for name, value in settings.items()
        if name not in SPECS or command in (SPECS[name].commands or {command})
    }
    present = {name: value for name, value in given.items() if value not in (None, ())}
    return Options(**settings | _converted(present, "the arguments"))


def _from_file(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise UsageError(
            f"{path} is not valid TOML: {error}. "
            "Put text in quotes, and a path with backslashes in single quotes."
        ) from error
    table = {key.lower(): value for key, value in table.items()}
    providers = table.pop("providers", {})
    if not isinstance(providers, dict) or not all(isinstance(p, dict) for p in providers.values()):
        raise UsageError(f"In {path}, write each provider as a table: [providers.NAME].")
    rules = table.pop("override", [])
    if not isinstance(rules, list) or not all(isinstance(rule, dict) for rule in rules):
        raise UsageError(f"In {path}, write each rule as [[override]], or a file as overrides.")
    settings = _converted(table, str(path))
    for name, value in settings.items():
        if SPECS[name].type is PATH and "://" not in value:
            settings[name] = str(path.parent / value)
    return settings | {"providers": providers, "override": rules}


def _from_environment() -> dict[str, Any]:
    found = {
        name.removeprefix(_PREFIX): value
        for name, value in os.environ.items()
        if name.startswith(_PREFIX) and value
    }
    # Other programs may share the prefix, so only a near miss counts as a typing error.
    ours = {
        name: value
        for name, value in found.items()
        if get_close_matches(name.lower(), [*SPECS, *_OTHER_NAMES], cutoff=0.85)
    }
    return _converted(ours, f"the {_PREFIX}* variables")


def _converted(values: Mapping[str, Any], source: str) -> dict[str, Any]:
    settings = {}
    for key, value in values.items():
        name = _name_of(key, source)
        try:
            settings[name] = _convert(name, value)
        except click.BadParameter as error:
            raise UsageError(f"Wrong value for {key} in {source}: {error.message}") from error
    return settings


def _name_of(key: str, source: str) -> str:
    name = key.lower().replace("-", "_")
    name = _OTHER_NAMES.get(name, name)
    if name not in SPECS:
        close = get_close_matches(name, [*SPECS, "providers"], n=1)
        advice = f"Did you mean {close[0]}?" if close else "The names are those of the flags."
        raise UsageError(f"Unknown option {key} in {source}. {advice}")
    return name


def _convert(name: str, value: Any) -> Any:
    spec = SPECS[name]
    if isinstance(value, dict) and name in ("header", "cookie"):
        joint = ": " if name == "header" else "="
        value = [f"{key}{joint}{text}" for key, text in value.items()]
    if isinstance(value, dict) or (isinstance(value, list | tuple) and not spec.separator):
        raise click.BadParameter("it takes a single value.")
    if spec.separator:
        texts = value if isinstance(value, list | tuple) else [value]
        parts = (part.strip() for text in texts for part in re.split(spec.separator, str(text)))
        return tuple(spec.type(part) for part in dict.fromkeys(parts) if part)
    converted = spec.type(str(value))
    return os.path.expanduser(converted) if spec.type is PATH else converted  # noqa: PTH111
