"""Read the objects, arrays and calls in JSON or JavaScript, without running the code."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from crawler.extract.document.tree import MAX_JSON_DEPTH, LimitError
from crawler.extract.syntaxes.placeholders import setting_name

_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_TOKEN = re.compile(
    # In `a ? b : c`, the word before the colon is not a key.
    rf"""(\?\s?)?({_STRING}|[\w$.]++)(?(1)|(?:\s*+(:|=(?![=>])))?)|([{{\[(])|([}}\])])|(,|;)"""
    # Comments are passed over, and so is a quote that nothing closes, with its line.
    r"""|//[^\n]*+|/\*.*?(?:\*/|$)|["'][^\n]*+""",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
QUOTES = "\"'`"
_MAX_PATH = 300
_MAX_SETTINGS = 400
_SHORTEST_NAME = 3


@dataclass(eq=False)
class ScriptScope:
    """What lies between two brackets."""

    # The key, variable or function that it belongs to. An array's members share the array's.
    label: str
    bracket: str = ""
    parent: "ScriptScope | None" = None
    # Where in the code it opens.
    start: int = 0
    # Keys with their strings, numbers and words, as written.
    values: list[tuple[str, str]] = field(default_factory=list)

    @cached_property
    def written(self) -> dict[str, str]:
        """The first value of each setting, quotes and all."""
        keyed = [pair for pair in self.values if pair[0]][:_MAX_SETTINGS]
        if not keyed and self.bracket in ("[", "(") and len(self.values) <= 2:
            # As in `playVimeo("1")`, or `vimeoId: [0, "1"]` where a framework tags its values.
            keyed = [(self.label, token) for _, token in self.values if token[0] in QUOTES]
        return {setting_name(key): token for key, token in reversed(keyed)}

    @cached_property
    def settings(self) -> dict[str, str]:
        return {name: unquoted(token) for name, token in self.written.items()}

    def ancestry(self) -> Iterator["ScriptScope"]:
        """The scope itself, and then each one around it."""
        scope: ScriptScope | None = self
        while scope:
            yield scope
            scope = scope.parent

    @property
    def path(self) -> str:
        """The labels that lead to it, from the outside in."""
        return " ".join(reversed([scope.label for scope in self.ancestry()]))[-_MAX_PATH:]


def scopes_in(code: str) -> Iterator[ScriptScope]:
    """Each scope as soon as it is complete, so inner ones come before the one that holds them."""
    current = ScriptScope("")
    key = word = ""
    depth = 0
    for match in _TOKEN.finditer(code):
        _, token, assigns, opening, closing, separator = match.groups()
        if assigns:
            key, word = token.strip(QUOTES), ""
        elif token:
            # Past the first settings, only a string that may be a URL or markup is of use.
            is_text = token[0] in QUOTES and ("." in token or len(token) > 30)
            if is_text or len(current.values) < _MAX_SETTINGS:
                current.values.append((key, token))
            # A chained call, as in `player("id").setup(`, keeps the first name.
            word = f"{word}{token}"[-60:] if token[0] == "." else token[:60]
        elif opening:
            if (depth := depth + 1) > MAX_JSON_DEPTH and code.lstrip()[:1] in "[{":
                raise LimitError("levels of JSON", MAX_JSON_DEPTH)
            inherited = current.label if current.bracket in ("[", "(") else ""
            label = f"{key} {word}".strip() if opening == "(" else key or inherited
            parent: ScriptScope | None = current
            if depth > MAX_JSON_DEPTH:
                # A regular expression's brackets have put the count out, so start afresh.
                yield from current.ancestry()
                parent, depth = None, 0
            current = ScriptScope(label[-80:], opening, parent, match.end())
            key = word = ""
        elif closing and current.parent:
            key, word = "", current.label if closing == ")" else ""
            yield current
            current, depth = current.parent, depth - 1
        elif separator:
            key = word = ""
    yield from current.ancestry()


def follow_variables(scopes: list[ScriptScope]) -> list[ScriptScope]:
    """Put a variable's one value where it is used, and name an object after the call it goes to."""
    given: defaultdict[str, set[str]] = defaultdict(set)
    for scope in scopes:
        for key, token in scope.values:
            if token != key:
                given[key].add(token)
    objects = {scope.label: scope for scope in scopes if scope.bracket == "{"}
    for scope in scopes:
        for place, (key, token) in enumerate(scope.values):
            # Minified code uses one short name for many things.
            if len(token) < _SHORTEST_NAME or token[0] in QUOTES:
                continue
            if scope.bracket == "(" and (passed := objects.pop(token, None)):
                passed.label = f"{scope.label} {token}"
            elif key.lower().endswith("id") and len(tokens := given.get(token, ())) == 1:
                scope.values[place] = key, min(tokens)
    return scopes


def unquoted(token: str) -> str:
    """The text of a string literal. Any other token stays as it is."""
    if token[0] not in QUOTES:
        return token
    if "\\" not in token:
        return token[1:-1]
    try:
        text: str = json.loads(token, strict=False)
    except ValueError:
        text = _ESCAPE.sub(_character, token[1:-1])
    return text.encode(errors="ignore").decode()


def _character(escape: re.Match[str]) -> str:
    code = escape[1] or escape[2]
    return chr(int(code, 16)) if code else " " if escape[3] in "nrt" else escape[3]
