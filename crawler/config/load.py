"""Options from flags, `VIDMAP_*` variables and `vidmap.toml`, and the URLs that they start from."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import click

from crawler.config.options import PATH, SPECS, Options, Spec
from crawler.config.secrets import UrlSecret, split_provider_secrets, split_secrets
from crawler.config.target import Target, safe_to_show
from pipelines.errors import UsageError
from pipelines.urls import absolute

DEFAULT_FILE = Path("vidmap.toml")
_PREFIX = "VIDMAP_"
SITE_PREFIX = f"{_PREFIX}SITE_"
# Settings that are tables, each with its shape and the advice for another shape.
_TABLES: dict[str, tuple[type, str]] = {
    "providers": (dict, "write each provider as a table: [providers.NAME]"),
    "override": (list, "write each rule as [[override]], or a file as overrides"),
    "selector": (list, "write each rule as [[selector]]"),
}
_SELECTOR_HEADER = re.compile(r"^[ \t]*\[\[ *selector *\]\]", re.IGNORECASE | re.MULTILINE)
_SITE_SELECTOR_HEADER = re.compile(
    r"^[ \t]*\[\[ *site *\. *selector *\]\]", re.IGNORECASE | re.MULTILINE
)
_OTHER_NAMES = {
    "url": "target",
    "from": "from_",
    "output": "out",
    "formats": "format",
    "headers": "header",
    "cookies": "cookie",
    "sitemaps": "sitemap",
}


@dataclass(frozen=True)
class SettingsFile:
    # None if there is no file.
    path: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    # The name and the settings of each `[[site]]`.
    sites: list[tuple[str, dict[str, Any]]] = field(default_factory=list)


def load_options(command: str, given: Mapping[str, Any], file: str | Path | None = None) -> Options:
    """`given` holds flags or spider arguments. Options of other commands keep their defaults."""
    settings = read_settings(file)
    return options_of(command, given, settings, read_variables(settings))


def read_settings(file: str | Path | None) -> SettingsFile:
    named = file or os.environ.get(f"{_PREFIX}CONFIG")
    path = Path(named).expanduser() if named else DEFAULT_FILE
    return _from_file(path) if named or path.exists() else SettingsFile()


def options_of(
    command: str, given: Mapping[str, Any], file: SettingsFile, variables: dict[str, Any]
) -> Options:
    """Put the arguments over the variables, and those over the file's settings."""
    config_file, in_file = file.path, file.settings
    settings = in_file | variables
    if command in ("audit", "demo", "history"):
        # The folder that is configured for the sitemap is not where a report may land.
        settings.pop("out", None)
    settings = {name: value for name, value in settings.items() if _applies(name, command)}
    present = {name: value for name, value in given.items() if value not in (None, ())}
    tables = {name: present.pop(name) for name in _TABLES if name in present}
    arguments = _converted(present, "the arguments")
    if foreign := [name for name in arguments if not _applies(name, command)]:
        raise UsageError(f"{foreign[0]} is not an option of {command}.")
    arguments |= _checked_tables(tables, "the arguments")
    sources = {name: "" if name in variables else config_file or "" for name in settings}
    settings |= arguments
    settings["providers"], secrets = split_provider_secrets(settings.get("providers", {}))
    return Options(
        **settings,
        url_secrets=secrets,
        sources=sources | dict.fromkeys(arguments, ""),
        config_file=config_file,
        in_config_file=frozenset(in_file),
    )


def convert_option(name: str, value: object, source: str) -> Any:
    """An option's value, from the text or number that `source` gives."""
    return _converted({name: value}, source)[name]


def option_named(key: str) -> str | None:
    """The option that a key or a variable means, if any."""
    name = key.lower().replace("-", "_")
    name = _OTHER_NAMES.get(name, name)
    return name if name in SPECS else None


def _applies(name: str, command: str) -> bool:
    return name not in SPECS or command in (SPECS[name].commands or {command})


def _from_file(path: Path) -> SettingsFile:
    try:
        text = path.read_text("utf-8-sig")
        table = tomllib.loads(text)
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
    members = table.pop("site", [])
    if not isinstance(members, list) or not all(isinstance(each, dict) for each in members):
        raise UsageError(f"In {path}, write each site as [[site]], or a single one as target.")
    settings = _from_table(table, path, str(path), _SELECTOR_HEADER.finditer(text))
    sites, headers = [], _SITE_SELECTOR_HEADER.finditer(text)
    for member in members:
        own = {key.lower(): value for key, value in member.items()}
        if not isinstance(name := own.pop("name", None), str):
            raise UsageError(f'In {path}, give each [[site]] a name, such as name = "shop".')
        sites.append((name, _from_table(own, path, f"the site {name!r} of {path}", headers)))
    return SettingsFile(str(path.resolve()), settings, sites)


def _from_table(
    table: dict[str, Any], path: Path, source: str, headers: Iterator[re.Match[str]]
) -> dict[str, Any]:
    """`headers` gives the place of each `[[selector]]` of the table."""
    tables = _checked_tables({name: table.pop(name) for name in _TABLES if name in table}, source)
    for rule, header in zip(tables.get("selector", ()), headers, strict=False):
        # tomllib keeps no positions, and a message about a selector should give its line.
        rule["line"] = _lines_of(list(rule), header)
    settings = _converted(table, source)
    for name, value in settings.items():
        if SPECS[name].type is PATH and SPECS[name].separator:
            settings[name] = tuple(str(path.parent / each) for each in value)
        elif SPECS[name].type is PATH and "://" not in value:
            settings[name] = str(path.parent / value)
    return settings | tables


def _checked_tables(tables: dict[str, Any], source: str) -> dict[str, Any]:
    for name, value in tables.items():
        shape, advice = _TABLES[name]
        members = value.values() if isinstance(value, dict) else value
        if not isinstance(value, shape) or not all(isinstance(each, dict) for each in members):
            raise UsageError(f"In {source}, {advice}.")
    return tables


def read_variables(file: SettingsFile) -> dict[str, Any]:
    """The variables that are not one site's own."""
    found = {
        name.removeprefix(_PREFIX): value
        for name, value in os.environ.items()
        if name.startswith(_PREFIX) and value and not (file.sites and name.startswith(SITE_PREFIX))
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
    if not (name := option_named(key)):
        close = get_close_matches(key.lower().replace("-", "_"), [*SPECS, *_TABLES], n=1)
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
        if name == "forget":
            parts = (part.lstrip("-").replace("_", "-").lower() for part in parts)
        return tuple(_one(spec, part) for part in dict.fromkeys(parts) if part)
    if isinstance(value, timedelta):
        value = f"{value.total_seconds():f}"
    return _one(spec, str(value))


def _one(spec: Spec, text: str) -> Any:
    converted = spec.type(text)
    return os.path.expanduser(converted) if spec.type is PATH else converted  # noqa: PTH111


def _lines_of(keys: list[str], header: re.Match[str]) -> dict[str, int]:
    """The line of each key of a table, and under the empty name that of its header."""
    text, ends = header.string, {"": header.end()}
    for key in keys:
        setting = re.compile(rf"""^[ \t"']*{re.escape(key)}[ \t"']*=""", re.MULTILINE)
        ends[key] = (setting.search(text, header.end()) or header).end()
    return {key: text.count("\n", 0, end) + 1 for key, end in ends.items()}


def without_url_secrets(options: Options, target: Target) -> tuple[Options, Target]:
    """Move the secrets of the start URL and of each `--sitemap` into `options.url_secrets`."""
    secret = None
    if target.url:
        url, secret = split_secrets(target.url)
        target = replace(target, url=url)
    sitemaps = [_split_sitemap(each, target.url or options.public_url) for each in options.sitemap]
    options = replace(
        options,
        target=str(target),
        sitemap=tuple(plain for plain, _ in sitemaps),
        url_secrets=tuple(
            filter(None, (*options.url_secrets, secret, *(found for _, found in sitemaps)))
        ),
    )
    return options, target


def _split_sitemap(given: str, site: str | None) -> tuple[str, UrlSecret | None]:
    if is_local(given):
        return given, None
    # A sitemap may be named by its path on the site.
    is_path = given.startswith("/") and not given.startswith("//")
    if not (is_path or ("://" in given and absolute(given))):
        raise UsageError(f"The sitemap {safe_to_show(given)} is neither a file nor a URL.")
    plain, secret = split_secrets((is_path and absolute(given, site)) or given, "sitemap")
    return (plain, secret) if secret else (given, None)


def is_local(sitemap: str) -> bool:
    """Tell whether `--sitemap` names a file or an unzipped download, and not a URL."""
    return "://" not in sitemap and sitemap != "/" and Path(sitemap).exists()
