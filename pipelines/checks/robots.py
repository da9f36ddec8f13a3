"""Read robots.txt as RFC 9309 and Google's own parser do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from ahocorasick_rs import AhoCorasick, Implementation

from pipelines.model.answers import Check, FetchResult, State
from pipelines.model.fault import Fault
from pipelines.urls import origin_of, path_and_query, plain_escapes

MAX_BYTES = 500 * 1024

GOOGLEBOT = "Googlebot"
GOOGLEBOT_IMAGE = "Googlebot-Image"
GOOGLEBOT_VIDEO = "Googlebot-Video"
# Google uses a thumbnail only if both may fetch it.
THUMBNAIL_AGENTS = (GOOGLEBOT_IMAGE, GOOGLEBOT)

# Like Google, this accepts common misspellings and a missing colon.
_DIRECTIVE = re.compile(
    r"[ \t]*+(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)|(?P<sitemap>site-?map)"
    r"|(?P<disallow>diss?all?ow|diasllow|disallaw)|(?P<delay>crawl[- ]delay))"
    r"s?(?:[ \t]*+:|[ \t])",
    re.IGNORECASE,
)
_AGENT_NAME = re.compile(r"\*(?!\S)|[a-z_-]*")
_SECONDS = re.compile(r"\d*\.?\d+(?:e\+?\d+)?", re.ASCII | re.IGNORECASE)
_INDEX_PAGE = re.compile(r"/index\.html?$")
# These stand for the two ends of a path, so that a pattern is only a row of literal pieces.
_START, _END = "^", "$"


def robots_url(url: str) -> str:
    return f"{origin_of(url)}/robots.txt"


def read_robots(response: FetchResult) -> Check:
    if response.status == 429 or response.status >= 500:
        fault = Fault("robots-unknown", response.url, f"answers {response.status}")
        return Check(State.UNKNOWN, fault)
    if not 200 <= response.status < 300:
        return Check(State.OK)
    body = response.body
    if len(body) >= MAX_BYTES:
        # Half a rule would close more than the whole one.
        body = body[:MAX_BYTES].rpartition(b"\n")[0]
    return Check(State.OK, text=body.decode("utf-8-sig", errors="replace"))


class Rules:
    def __init__(self, text: str) -> None:
        self._directives = list(_directives(text))
        self._agents = {value for name, value in self._directives if name == "agent"}
        self._indexes: dict[str, _RuleIndex] = {}
        self.sitemaps = [value for name, value in self._directives if name == "sitemap" and value]

    def allows(self, url: str, agent: str) -> bool:
        if agent not in self._indexes:
            self._indexes[agent] = _RuleIndex(set(self._rules_for(agent)))
        return self._indexes[agent].allows(url)

    def crawl_delay(self, agent: str) -> float | None:
        delays = [value for name, value in self._group(agent) if name == "delay"]
        return next((float(each) for each in reversed(delays) if _SECONDS.fullmatch(each)), None)

    def _rules_for(self, agent: str) -> Iterator["_PathRule"]:
        for name, pattern in self._group(agent):
            if name != "delay" and pattern:
                yield _path_rule(pattern, allows=name == "allow")
            # Google takes leave to fetch a folder's index page as leave to fetch the folder.
            if name == "allow" and _INDEX_PAGE.search(pattern):
                yield _path_rule(_INDEX_PAGE.sub("/$", pattern), allows=True)

    def _group(self, agent: str) -> Iterator[tuple[str, str]]:
        """Yield an agent's directives. `Googlebot-Image` falls back to Googlebot's, then to `*`."""
        own, family = agent.lower(), agent.lower().partition("-")[0]
        obeyed = next((each for each in (own, family) if each in self._agents), "*")
        # Google does not know Crawl-delay, so the agents before and after one form a single group.
        ignored = ("sitemap", "delay") if family == GOOGLEBOT.lower() else ("sitemap",)
        applies = after_agent = False
        for name, value in self._directives:
            if name in ignored:
                continue
            if name == "agent":
                applies = value == obeyed or (applies and after_agent)
            elif applies:
                yield name, value
            after_agent = name == "agent"


@lru_cache(maxsize=64)
def rules_of(text: str) -> Rules:
    return Rules(text)


def _directives(text: str) -> Iterator[tuple[str, str]]:
    for line in re.split(r"[\r\n]", text):
        if (found := _DIRECTIVE.match(line)) and (name := found.lastgroup):
            value = line[found.end() :].partition("#")[0].strip()
            yield name, _AGENT_NAME.findall(value.lower())[0] if name == "agent" else value


class _PathRule(NamedTuple):
    """Of the rules that match, the greatest wins: the longest, and at a tie the one that allows."""

    length: int
    allows: bool
    # The literal text between the wildcards.
    pieces: tuple[str, ...]

    def matches(self, path: str) -> bool:
        position = 0
        for piece in self.pieces:
            if (position := path.find(piece, position)) < 0:
                return False
            position += len(piece)
        return True


def _path_rule(pattern: str, allows: bool) -> _PathRule:
    spelled = "*".join(map(_spelled, pattern.removesuffix("$").split("*")))
    anchored = _START + spelled + (_END if pattern.endswith("$") else "")
    return _PathRule(len(anchored), allows, tuple(filter(None, anchored.split("*"))))


def _spelled(text: str) -> str:
    """Escape paths and patterns alike. No `*`, `^` or `$` is left bare."""
    return quote(plain_escapes(text), safe="%/?&=:;,@+!()", errors="replace")


class _RuleIndex:
    """Files each rule under its rarest piece, so that a URL meets only rules that may match it."""

    def __init__(self, rules: set[_PathRule]) -> None:
        uses = Counter(piece for rule in rules for piece in rule.pieces)
        by_piece = defaultdict(list)
        for rule in rules:
            by_piece[min(rule.pieces, key=lambda piece: (uses[piece], -len(piece)))].append(rule)
        self._rules = list(by_piece.values())
        self._pieces = AhoCorasick(list(by_piece), implementation=Implementation.ContiguousNFA)

    def allows(self, url: str) -> bool:
        if not self._rules:
            return True
        path = _START + _spelled(path_and_query(url)) + _END
        found = {each[0] for each in self._pieces.find_matches_as_indexes(path, overlapping=True)}
        matching = [rule for each in found for rule in self._rules[each] if rule.matches(path)]
        return not matching or max(matching).allows
