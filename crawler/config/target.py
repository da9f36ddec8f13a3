"""What the user pointed vidmap at, as people type it."""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pipelines.errors import UsageError
from pipelines.urls import absolute, bare_host, host_of, without_query

_HOST_NAME = re.compile(r"(?:[^./]+(?:\.[^./]+)+\.?|localhost|\[.*\]|.*:\d+)")
# Up to the last @, because a password may hold any character.
_CREDENTIALS = re.compile(r"^(\s*\w+://)?.*@", re.DOTALL)
_FILE_NAME = re.compile(r"[^/]+\.(?:xml|gz|txt|rss|x?html?)", re.IGNORECASE)


def web_address(text: str) -> str | None:
    """Read `text` as a URL. One without a scheme gets https."""
    text = text.strip()
    if "://" in text:
        return absolute(text)
    url = None if text.startswith((".", "/", "~")) else absolute(f"https://{text}")
    return url if url and _HOST_NAME.fullmatch(host_of(url)) else None


@dataclass(frozen=True)
class Target:
    # Exactly one of these two is set.
    url: str | None = None
    path: Path | None = None
    # The user gave no scheme, so https is a guess.
    bare: bool = False
    # From `user:password@` in the URL.
    auth: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.url or str(self.path)

    def state_file(self) -> Path:
        if self.url:
            name = bare_host(self.url)
        else:
            folder = Path(str(self)).resolve()
            name = f"{folder.name}-{hashlib.sha256(bytes(folder)).hexdigest()[:10]}"
        return state_folder() / (re.sub(r"[^\w.-]", "_", name) + ".sqlite")


def safe_to_show(text: str) -> str:
    """Leave out the password and the query of what was meant as a URL."""
    return without_query(_CREDENTIALS.sub(r"\1", text) if ":" in text else text)


def state_folder() -> Path:
    from platformdirs import user_state_path

    return user_state_path("vidmap")


def parse_target(text: str | None, wants_file: bool = False) -> Target:
    if not text:
        raise UsageError("Name a site or a build folder, such as example.com.")
    path = Path(text).expanduser()
    url = web_address(text)
    if "://" not in text and path.exists():
        return Target(path=path)
    if wants_file and _FILE_NAME.fullmatch(text):
        url = None
    if not url:
        shown = safe_to_show(text)
        raise UsageError(f"{shown!r} is not an http(s) address, and no such file or folder exists.")
    bare = "://" not in text
    userinfo = urlsplit(f"//{text}" if bare else text).netloc.rpartition("@")[0]
    return Target(url, bare=bare, auth=unquote(userinfo) or None)
