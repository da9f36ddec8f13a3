"""robots.txt, as RFC 9309 and Google read it."""

import re
from functools import lru_cache

from protego import Protego

from pipelines.model.checks import Check, Reply, State
from pipelines.model.flaws import Flaw
from pipelines.urls import origin_of

MAX_BYTES = 500 * 1024

GOOGLEBOT = "Googlebot"
GOOGLEBOT_IMAGE = "Googlebot-Image"
GOOGLEBOT_VIDEO = "Googlebot-Video"

_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t]*[: \t][ \t]*([a-z_-]+)[^\n]*", re.I | re.M)


def robots_url(url: str) -> str:
    return f"{origin_of(url)}/robots.txt"


def read_robots(reply: Reply) -> Check:
    if reply.status == 429 or reply.status >= 500:
        fault = Flaw.ROBOTS_UNKNOWN.of(reply.url, f"answers {reply.status}")
        return Check(State.UNKNOWN, fault)
    if not 200 <= reply.status < 300:
        return Check(State.OK)
    body = reply.body
    if len(body) >= MAX_BYTES:
        # Half a rule would close more than the whole one.
        body = body[:MAX_BYTES].rpartition(b"\n")[0]
    return Check(State.OK, text=body.decode("utf-8-sig", errors="replace"))


class Rules:
    def __init__(self, text: str) -> None:
        # Protego matches a name by its start, so a group for `Google` would bind Googlebot and one
        # for `vid` would bind vidmap. With an end mark on each name it matches whole names only.
        text = "\n".join(text.splitlines())
        self._agents = {name.lower() for name in _AGENT_LINE.findall(text)}
        self._parsed = Protego.parse(_AGENT_LINE.sub(r"User-agent: \1/", text))
        self.sitemaps = list(self._parsed.sitemaps)

    def allows(self, url: str, agent: str) -> bool:
        return self._parsed.can_fetch(url, self._group(agent))

    def crawl_delay(self, agent: str) -> float | None:
        return self._parsed.crawl_delay(self._group(agent))

    def _group(self, agent: str) -> str:
        """`Googlebot-Image` obeys its own group, else Googlebot's, else `*`."""
        name = agent.lower()
        return f"{name if name in self._agents else name.partition('-')[0]}/"


@lru_cache(maxsize=64)
def rules_of(text: str) -> Rules:
    return Rules(text)
