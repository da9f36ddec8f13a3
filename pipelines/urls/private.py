"""Tell, without a look-up, whether only a private network can reach a URL."""

from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from pipelines.urls import origin_of

_PRIVATE_DOMAINS = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home.arpa")


def has_private_host(url: str) -> bool:
    """Whether the host is a private IP address, or a name that public DNS cannot have."""
    return _is_private(origin_of(url))


@lru_cache(maxsize=256)
def _is_private(origin: str) -> bool:
    name = (urlsplit(origin).hostname or "").rstrip(".")
    try:
        return not ip_address(name).is_global
    except ValueError:
        return "." not in name or name.endswith(_PRIVATE_DOMAINS)
