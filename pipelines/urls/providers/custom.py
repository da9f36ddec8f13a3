"""The `[providers.NAME]` tables of vidmap.toml."""

import dataclasses
import difflib
import re
from collections.abc import Iterable, Mapping
from typing import Any

from pipelines.errors import UsageError
from pipelines.urls.providers.provider import FIELD, SHAPES, Provider

_BUILT_IN_ONLY = ("name", "refusals", "hides_protected", "placeholder", "script", "words")
_KEYS = [field.name for field in dataclasses.fields(Provider) if field.name not in _BUILT_IN_ONLY]
_LISTS = {"hosts", "keep", "watch", *SHAPES}
_FLAGS = {"mixed", "one_player", "white_label"}
_ALWAYS_KNOWN = {"host", "origin", "site", "url"}


def customised(name: str, table: Mapping[str, Any], known: Mapping[str, Provider]) -> Provider:
    """The built-in provider of that name with the table's changes, or else a new provider."""
    where = f"[providers.{name}]"
    if not isinstance(table, Mapping):
        raise UsageError(f"{where} must be a table of keys such as hosts, embeds and oembed.")
    changes = {key: _value(where, key, value) for key, value in table.items()}
    provider = dataclasses.replace(known.get(name) or Provider(name, keep=None), **changes)
    if not any(getattr(provider, shape) for shape in SHAPES):
        raise UsageError(
            f"{where} is not a built-in provider and has no embeds pattern. "
            + (_suggestion(name, known) or "Add hosts and embeds.")
        )
    if name not in known and (provider.pages or provider.loaders) and not provider.player:
        raise UsageError(f"{where} has pages or loaders, so it needs a player template.")
    _check_templates(where, provider, _groups(where, provider))
    return provider


def _suggestion(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f"Did you mean {close[0]}?" if close else ""


def _value(where: str, key: str, value: Any) -> Any:
    if key not in _KEYS:
        hint = _suggestion(key, _KEYS) or f"The keys are {', '.join(_KEYS)}."
        raise UsageError(f"{where} has an unknown key, {key}. {hint}")
    if key in _LISTS:
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list | tuple) or not all(isinstance(one, str) for one in items):
            raise UsageError(f"{where} {key} must be a string or a list of strings.")
        return tuple(map(_domain, items) if key == "hosts" else items)
    if not isinstance(value, bool if key in _FLAGS else str):
        raise UsageError(f"{where} {key} must be {'true or false' if key in _FLAGS else 'text'}.")
    return value


def _domain(host: str) -> str:
    return re.sub(r"^(?:\w+://)?(?:\*\.)?|(?::\d+)?(?:/.*)?$", "", host.strip().lower())


def _groups(where: str, provider: Provider) -> set[str]:
    groups: set[str] = set()
    for shape in SHAPES:
        for pattern in getattr(provider, shape):
            try:
                named = re.compile(pattern).groupindex
            except re.error as error:
                raise UsageError(
                    f"{where} {shape}: {pattern} is not a regular expression ({error})."
                ) from None
            if "id" not in named and shape != "playlists":
                raise UsageError(f"{where} {shape}: {pattern} needs a group (?P<id>...).")
            groups.update(named)
    return groups


def _check_templates(where: str, provider: Provider, groups: set[str]) -> None:
    keys = ("identity", "player", "thumbnail", "oembed")
    templates = [(key, getattr(provider, key) or "") for key in keys]
    for key, template in templates + [("watch", template) for template in provider.watch]:
        if template and key != "identity" and not re.match(r"https?://.|\{origin\}", template):
            raise UsageError(f"{where} {key} must start with http:// or https://.")
        for field, _ in FIELD.findall(template):
            if field not in groups | _ALWAYS_KNOWN:
                hint = _suggestion(field, groups | _ALWAYS_KNOWN)
                raise UsageError(f"{where} {key}: no pattern captures {{{field}}}. {hint}".strip())
