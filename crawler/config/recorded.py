"""The settings that shape a published file, as its record holds them.

A crawl never takes a setting from a record: it is only refused if it lacks one. An export takes
those of the crawl that it writes again.
"""

import hashlib
import json
import os
import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from click import format_filename

from crawler.config.load import is_local
from crawler.config.options import SPECS, Options
from pipelines.errors import RefusedError, UsageError
from pipelines.model.file_records import FileRecord, PageSource, Setup
from pipelines.urls import without_query

# These change what a crawl sees, and so name its store of pages.
SEEING = (
    "public_url", "staging", "render", "wait_for", "user_agent", "sitemap", "providers",
    "selector", "include", "exclude",
)  # fmt: skip
# All the recorded settings: those above, and those that affect only the output.
_SHAPING = (
    *SEEING,
    "overrides",
    "override",
    "output_url",
    "feed_title",
    "gzip",
    "watch_pages",
    "watch_template",
    "seek_param",
    "timezone",
)
# A record has these without their values. Even a user agent can be a firewall's password.
_UNRECORDED = ("auth", "cookie", "header", "target_secret", "sitemap_secret", "user_agent")
# Each of their values keeps something out of a file, so an export adds its own to the crawl's.
_ADDED_UP = ("exclude", "overrides")
_HOW_TO_GIVE = {
    "target_secret": "a secret in the start URL",
    "sitemap_secret": "a secret in the URL of --sitemap",
}
_DEFAULTS = Options()


def settings_of(options: Options) -> dict[str, Any]:
    """Give the shaping options that are set, as plain data that holds in any working folder."""
    settings = {name: getattr(options, name) for name in _SHAPING if _is_set(options, name)}
    for name in settings.keys() & {"overrides", "sitemap"}:
        settings[name] = [
            str(Path(each).absolute()) if name == "overrides" or is_local(each) else each
            for each in settings[name]
        ]
    if options.watch_template:
        settings["watch_template"] = str(Path(options.watch_template).absolute())
    plain: dict[str, Any] = json.loads(json.dumps(msgspec.to_builtins(settings)))
    return plain


def setup_of(
    options: Options, store: str, source: PageSource, credentials: Iterable[str], state: Path
) -> Setup:
    """`credentials` are the names of the options that gave any."""
    files = {name: file for name, file in options.sources.items() if file}
    settings = without_secret_values(settings_of(options)) | dict.fromkeys(credentials, True)
    return Setup(settings, files, store, source, str(state.absolute().parent))


def without_secret_values(settings: dict[str, Any]) -> dict[str, Any]:
    if sitemaps := settings.get("sitemap"):
        settings = settings | {"sitemap": list(map(without_query, sitemaps))}
    return {name: name in _UNRECORDED or value for name, value in settings.items()}


def store_hash(settings: Mapping[str, Any], **viewpoint: object) -> str:
    """Name a store of pages. `viewpoint` has what else decides which pages a run sees."""
    seen = {name: settings[name] for name in SEEING if settings.get(name)}
    seen |= {name: sorted(seen[name]) for name in seen.keys() & {"include", "exclude"}}
    # Moving a rule in the settings file changes nothing.
    seen["selector"] = [rule | {"line": None} for rule in seen.get("selector", ())]
    parts = seen | {name: value for name, value in viewpoint.items() if value}
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]


def refuse_missing(records: Iterable[FileRecord], setup: Setup, options: Options) -> None:
    """Refuse a run that would publish a file without a setting that has shaped it."""
    for record in records:
        if not (earlier := record.setup):
            continue
        # Between two exports, compare only the settings given to the exports themselves.
        had, has = (
            (earlier.own, setup.own)
            if earlier.own is not None and setup.own is not None
            else (earlier.settings, setup.settings)
        )
        missing = [
            name
            for name in had
            if name in earlier.settings
            and (
                _lacks_a_value(name, had[name], has[name], earlier, options)
                if name in has
                else not (_is_given(options, name) or _is_dropped(options, name, earlier))
            )
        ]
        if missing:
            flags = ", ".join(_as_flag(name, earlier) for name in missing)
            it, names = "them" if missing[1:] else "it", ",".join(map(_forget_name, missing))
            lacks = "lacks in part" if set(missing) & set(has) else "lacks"
            raise RefusedError(
                f"{format_filename(record.names[0])} was last published with {flags}, which this"
                f" run {lacks}. Nothing was replaced.\nPass {it} again or, to publish without {it},"
                f" pass --forget {names}."
            )


def _lacks_a_value(name: str, had: Any, has: Any, earlier: Setup, options: Options) -> bool:
    """Tell whether a run's flags leave out one of several exclusions or overrides files."""
    is_flag = _is_given(options, name) and not options.sources.get(name)
    if name not in _ADDED_UP or not is_flag or _forget_name(name) in options.forget:
        return False
    hides_settings_file = name in earlier.sources and name in options.in_config_file
    return {*has} < {*had} or (hides_settings_file and not {*had} <= {*has})


def with_crawl_settings(options: Options, crawl: Setup, state: Path) -> tuple[Options, Setup]:
    """Put a command's own settings on top of those of the crawl whose pages it reads."""
    own = without_secret_values(settings_of(options))
    taken = {
        name: value
        for name, value in crawl.settings.items()
        if not _is_given(options, name)
        and (name in _UNRECORDED or not _is_dropped(options, name, crawl))
    }
    if "overrides" in taken:
        taken["overrides"] = [_relocated(each, crawl, state) for each in taken["overrides"]]
    sources = {name: crawl.sources.get(name, "") for name in taken} | options.sources
    for name in _ADDED_UP:
        if name in own and not sources.get(name) and name not in options.forget:
            theirs = crawl.settings.get(name, ())
            if name == "overrides":
                paths = (_relocated(each, crawl, state) for each in theirs)
                theirs = [each for each in paths if Path(each).exists()]
            taken[name] = [*(each for each in theirs if each not in own[name]), *own[name]]
    values: dict[str, Any] = {
        name: tuple(value) if isinstance(getattr(_DEFAULTS, name), tuple) else value
        for name, value in taken.items()
        if name not in _UNRECORDED
    }
    options = replace(options, **values, sources=sources)
    setup = setup_of(options, crawl.store, crawl.source, taken.keys() & _UNRECORDED, state)
    setup.own = own
    return options, setup


def check_forget(options: Options) -> None:
    known = dict.fromkeys(map(_forget_name, (*_SHAPING, *_UNRECORDED)))
    if "crawl" in options.forget:
        raise UsageError("There is no --forget crawl. Name the crawl to export with --from.")
    if unknown := [name for name in options.forget if name not in known]:
        raise UsageError(f"--forget does not know {unknown[0]}. It takes {', '.join(known)}.")


def _forget_name(name: str) -> str:
    return name.removesuffix("_secret").replace("_", "-")


def _is_set(options: Options, name: str) -> bool:
    return bool(getattr(options, name, None) != getattr(_DEFAULTS, name, None))


def _is_given(options: Options, name: str) -> bool:
    """Tell whether the user has said anything about an option, even only its default."""
    return name in options.sources or _is_set(options, name)


def _is_dropped(options: Options, name: str, earlier: Setup) -> bool:
    """Tell whether the user has given up an option: with --forget, or by deleting its line."""
    if _forget_name(name) in options.forget:
        return True
    file = earlier.sources.get(name.removesuffix("_secret"))
    if not (file and options.config_file) or name in options.in_config_file:
        return False
    # The line counts as deleted only if this run read the same file, or that file is gone.
    return file == options.config_file or not Path(file).exists()


def _relocated(path: str, earlier: Setup, state: Path) -> str:
    """Find a file that has moved together with the state, as in a new checkout."""
    with suppress(ValueError):
        moved = state.absolute().parent / os.path.relpath(path, earlier.state_folder)
        if earlier.state_folder and moved.exists():
            return os.path.normpath(moved)
    return path


def _as_flag(name: str, setup: Setup) -> str:
    """Spell a setting as the user gave it."""
    value, flag = setup.settings[name], f"--{name.replace('_', '-')}"
    if name not in SPECS:
        words = _HOW_TO_GIVE.get(name, f"the {name} tables")
    elif value is True:
        words = flag
    else:
        values = value if isinstance(value, list) else [value]
        words = " ".join(f"{flag} {shlex.quote(each)}" for each in values)
    return f"{words} (from {file})" if (file := setup.sources.get(name)) else words
