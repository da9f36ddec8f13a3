"""The `[[site]]` tables of a settings file, each resolved to the options of an ordinary run."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from crawler.config.load import (
    SITE_PREFIX,
    SettingsFile,
    convert_option,
    is_local,
    option_named,
    options_of,
    read_settings,
    read_variables,
)
from crawler.config.options import AUDIT_FOLDER, WORDS, Options
from crawler.config.secrets import split_secrets
from crawler.config.target import parse_target, safe_to_show
from pipelines.errors import UsageError
from pipelines.urls import absolute

_FOR_MANY = ("crawl", "audit", "export", "submit", "history")
_SAFE_NAME = re.compile(r"[a-z\d](?:[\w.-]{0,62}[a-z\d])?", re.IGNORECASE | re.ASCII)
# The overview, and the names that Windows keeps for devices.
_TAKEN_NAME = re.compile(r"index\.html|(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
# Credentials, and files that would bring one site's pages into another's report.
_NEVER_SHARED = ("auth", "header", "cookie", "indexnow_key", "baseline", "search_console_export")
# Their findings quote a row of the overrides, which may be another site's if all share them.
_QUOTING_RULES = ("override-unmatched", "override-row-skipped")


@dataclass(frozen=True)
class Sites:
    """The sites that one command works on."""

    command: str
    # What the flags, the variables and the top of the file say.
    shared: Options
    chosen: dict[str, Options]
    # The target of every site in the file, chosen or not, without its secrets.
    targets: dict[str, str]


def load(command: str, given: Mapping[str, Any], path: str | Path | None) -> Options | Sites:
    """Give the sites that a command is for or, if it is not for `[[site]]` tables, its options."""
    file, given = read_settings(path), dict(given)
    variables = read_variables(file)
    wanted = given.pop("site", None) or (file.sites and os.environ.get("VIDMAP_SITE")) or ()
    names = re.findall(r"\S+", re.sub(WORDS, " ", _as_text(wanted)))
    shared = options_of(command, given, file, variables)
    if names and not file.sites:
        raise UsageError("--site needs a settings file with [[site]] tables.")
    if file.sites and "target" in file.settings:
        raise UsageError(f"In {file.path}, move the target at the top into a [[site]] of its own.")
    if names and shared.target:
        raise UsageError("Give either a target or --site, not both.")
    if not names and (shared.target or not file.sites or command not in _FOR_MANY):
        # This run skips the tables, which is not the same as deleting their lines.
        in_tables = (name for _, table in file.sites for name in table)
        return replace(shared, in_config_file=shared.in_config_file.union(in_tables))
    _check_names(file)
    sites = _resolve(command, given, file, variables, _chosen(file, names))
    return sites if command in _FOR_MANY else _only(sites)


def load_one(command: str, given: Mapping[str, Any], path: str | Path | None) -> Options:
    """Give the options for a process that works on a single site, as a spider does."""
    loaded = load(command, given, path)
    return _only(loaded) if isinstance(loaded, Sites) else loaded


@contextmanager
def naming_site(name: str) -> Iterator[None]:
    """Say which site a wrong setting belongs to."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"Site {name}: {error}") from error


def _as_text(names: Any) -> str:
    return " ".join(map(str, names)) if isinstance(names, list | tuple | set) else str(names)


def _only(sites: Sites) -> Options:
    if len(sites.chosen) > 1:
        raise UsageError(f"Name one site with --site, or -a site=NAME: {', '.join(sites.chosen)}.")
    return next(iter(sites.chosen.values()))


def _prefix_of(name: str) -> str:
    return f"{SITE_PREFIX}{re.sub(r'[.-]', '_', name).upper()}_"


def _check_names(file: SettingsFile) -> None:
    seen: dict[str, str] = {}
    for name, _ in file.sites:
        if not _SAFE_NAME.fullmatch(name) or _TAKEN_NAME.fullmatch(name):
            raise UsageError(
                f"In {file.path}, {name!r} is not a safe folder name. Name a site with up to 64"
                " ASCII letters and digits, and . - or _ between them."
            )
        if other := seen.get(_prefix_of(name)):
            raise UsageError(
                f"In {file.path}, the name {name} repeats {other}. Names must differ in more than"
                " case and punctuation."
            )
        seen[_prefix_of(name)] = name


def _chosen(file: SettingsFile, wanted: list[str]) -> list[str]:
    names = [name for name, _ in file.sites]
    if unknown := [name for name in wanted if name not in names]:
        raise UsageError(f"There is no site {unknown[0]}. The sites are {', '.join(names)}.")
    return [name for name in names if name in wanted or not wanted]


def _resolve(
    command: str,
    given: dict[str, Any],
    file: SettingsFile,
    variables: dict[str, Any],
    chosen: list[str],
) -> Sites:
    shared = options_of(command, given, file, variables)
    # Also with --site, or a fleet that is spread over machines would still share the file's.
    for_all = shared if len(chosen) > 1 else options_of(command, {}, file, {})
    if len(file.sites) > 1:
        _refuse_shared(for_all, chosen[0])
    own_variables, every = _own_variables(file), {}
    for name, table in file.sites:
        own_file = replace(file, settings=file.settings | table)
        flags, general = (given, variables) if name in chosen else ({}, {})
        every[name] = options_of(command, flags, own_file, general | own_variables[name])
        if not every[name].target:
            raise UsageError(f'Site {name} needs a target, such as target = "example.com".')
    every = _with_own_states(every)
    if command == "audit":
        root = Path(shared.out or AUDIT_FOLDER)
        every = {name: replace(each, out=str(root / name)) for name, each in every.items()}
        if len(every) > 1:
            every = {name: _without_quotes(each, for_all) for name, each in every.items()}
    writes = ("out", "merge_into") if command in ("crawl", "export") else ()
    for option in (*writes, "state"):
        _refuse_same_place(option, every, chosen)
    targets = {name: safe_to_show(str(each.target)) for name, each in every.items()}
    return Sites(command, shared, {name: every[name] for name in chosen}, targets)


def _without_quotes(own: Options, for_all: Options) -> Options:
    """Keep the rows of overrides that all sites share out of this site's report."""
    pairs = ((own.overrides, for_all.overrides), (own.override, for_all.override))
    is_shared = any(ours and ours == common for ours, common in pairs)
    return replace(own, ignore=(*own.ignore, *_QUOTING_RULES)) if is_shared else own


def _refuse_shared(shared: Options, example: str) -> None:
    names = [name for name in _NEVER_SHARED if getattr(shared, name)]
    urls = (absolute(each, "https://example.com/") for each in shared.sitemap)
    has_secret = any(split_secrets(url)[1] for url in filter(None, urls))
    # Only a path on the site means something different for each.
    is_one_list = any(
        not each.startswith("/") or each.startswith("//") or is_local(each)
        for each in shared.sitemap
    )
    if has_secret or is_one_list:
        names.append("sitemap")
    if names:
        raise UsageError(
            f"{names[0]} belongs to one site, but is given for all. Move it into that [[site]], or"
            f" into a variable such as {_prefix_of(example)}{names[0].upper()}."
        )


def _own_variables(file: SettingsFile) -> dict[str, dict[str, Any]]:
    found: dict[str, dict[str, Any]] = {name: {} for name, _ in file.sites}
    for variable, value in os.environ.items():
        if not (variable.startswith(SITE_PREFIX) and value):
            continue
        meanings = [
            (name, option)
            for name in found
            if variable.startswith(prefix := _prefix_of(name))
            and (option := option_named(variable.removeprefix(prefix)))
        ]
        if len(meanings) != 1:
            raise UsageError(
                f"{variable} does not name one site and one option, as"
                f" {_prefix_of(file.sites[0][0])}AUTH does. The sites are {', '.join(found)}."
            )
        name, option = meanings[0]
        found[name][option] = convert_option(option, value, variable)
    return found


def _with_own_states(every: dict[str, Options]) -> dict[str, Options]:
    """Sites on one host each get a state. The first keeps the one that it had while alone."""
    usual = {}
    for name, options in every.items():
        # Another machine's site may be a build folder that is not here.
        with suppress(UsageError):
            if not options.state:
                usual[name] = parse_target(options.target).state_file()
    users = Counter(usual.values())
    own = {name: path.with_stem(f"{path.stem}@{name}") for name, path in usual.items()}
    heirs = {path: name for name, path in reversed(usual.items()) if not own[name].exists()}
    return every | {
        name: replace(every[name], state=str(own[name]))
        for name, path in usual.items()
        if own[name].exists() or (users[path] > 1 and not (path.exists() and heirs[path] == name))
    }


def _refuse_same_place(option: str, every: dict[str, Options], chosen: list[str]) -> None:
    owners: dict[str, str] = {}
    for name, options in every.items():
        if not (place := getattr(options, option) or ("." if option == "out" else None)):
            continue
        path = place.removeprefix("file://")
        place = safe_to_show(path).rstrip("/") if "://" in path else str(Path(path).resolve())
        other = owners.setdefault(place, name)
        if other != name and (name in chosen or other in chosen):
            raise UsageError(
                f"The sites {other} and {name} would both write to {place}. Give each [[site]] its"
                f" own {option}."
            )
