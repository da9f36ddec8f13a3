"""Read lists of countries and of platforms."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import NamedTuple

from pipelines.model.video import Restriction

_PLATFORMS = {"web": "web", "desktop": "web", "mobile": "mobile", "tv": "tv", "television": "tv"}
_EVERYWHERE = re.compile(r"\*|all(?: countries)?|any|ww|world ?(?:wide)?|global|everywhere", re.I)
_AND = re.compile(r" ?[&+] ?|(?:^| )and ", re.I)
# Everyday names that ISO 3166 does not list.
_EVERYDAY = {
    **{"uk": "GB", "greatbritain": "GB", "britain": "GB", "russia": "RU", "turkey": "TR"},
    **{"holland": "NL", "korea": "KR", "uae": "AE", "ivorycoast": "CI", "palestine": "PS"},
    **{"vatican": "VA", "brunei": "BN", "macau": "MO", "kosovo": "XK", "xk": "XK"},
}


class Listed(NamedTuple):
    """The members of a list that were understood, in order, and those that were not."""

    known: list[str]
    unknown: list[str]


def countries(values: Iterable[object]) -> Listed:
    """Give alpha-2 codes for codes of two or three letters and for English names."""
    names = [name for value in values for name in _country_names(str(value))]
    if any(_EVERYWHERE.fullmatch(name) for name in names):
        return Listed([], [])
    return _look_up(names, _country_codes() if names else {})


def platforms(values: Iterable[object]) -> Listed:
    names = [name for value in values for name in re.findall(r"[^\s,;|/+&]+", str(value))]
    return _look_up([name for name in names if name != "and"], _PLATFORMS)


def restriction(allowed: list[str], denied: list[str]) -> Restriction | None:
    """Make the one list that a sitemap takes. Given both, allow what is not also denied."""
    if allowed:
        remaining = [code for code in allowed if code not in denied]
        return Restriction("allow", remaining) if remaining else None
    return Restriction("deny", denied) if denied else None


def _look_up(names: list[str], table: dict[str, str]) -> Listed:
    known = dict.fromkeys(table[_key(name)] for name in names if _key(name) in table)
    return Listed(list(known), [name for name in names if _key(name) not in table])


def _country_names(text: str) -> list[str]:
    parts = [part.strip(" \t\r\"'[]") for part in re.split(r"[,;|/\n]", text)]
    pending = [part for part in reversed(parts) if part]
    names: list[str] = []
    while pending:
        name = pending.pop()
        # "Korea, Republic of" is one name.
        if pending and len(name) > 3 and _key(name + pending[-1]) in _country_codes():
            name += f", {pending.pop()}"
        codes = re.fullmatch(r"[A-Z]{2,3}(?:\s+[A-Z]{2,3})+|[a-z]{2}(?:\s+[a-z]{2})+", name)
        # "UK & Ireland" is two names, and "Trinidad and Tobago" is one.
        if not codes and _key(name) not in _country_codes() and (joined := _joined_names(name)):
            pending += reversed(joined)
        else:
            names += name.split() if codes else [name]
    return names


def _joined_names(text: str) -> list[str]:
    """Split a text at the first "and" that follows a country's whole name."""
    for joint in islice(_AND.finditer(text), 3):
        if not joint.start() or _key(text[: joint.start()]) in _country_codes():
            return list(filter(None, (text[: joint.start()], text[joint.end() :])))
    return []


def _key(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.lower().removeprefix("the ").replace("&", "and"))
    return "".join(filter(str.isalnum, letters))


@cache
def _country_codes() -> dict[str, str]:
    import pycountry

    return _EVERYDAY | {
        _key(name): country.alpha_2
        for country in pycountry.countries
        for field in ("alpha_2", "alpha_3", "name", "common_name", "official_name")
        if (name := dict(country).get(field))
    }
