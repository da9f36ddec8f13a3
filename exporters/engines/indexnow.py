"""The IndexNow protocol: which pages to announce, and the messages that announce them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import msgspec

from pipelines.checks.responses import json_object
from pipelines.errors import UsageError
from pipelines.model.answers import FetchResult
from pipelines.model.fault import Cause
from pipelines.urls import host_of
from pipelines.values.plain_text import plain

SHARED_ENDPOINT = "https://api.indexnow.org/indexnow"
MAX_URLS = 10_000
# With 202, the service has yet to fetch the key file.
ACCEPTED = (200, 202)
_LONGEST_QUOTE = 300
_REFUSALS = {
    400: "It found the request malformed.",
    403: "It could not confirm the key. Check that no firewall keeps it from the key file.",
    422: "It found that the URLs do not belong to the host, or that the key is malformed.",
    429: "It has had too many requests, so try again later.",
}


@dataclass
class PageChanges:
    added: list[str]
    changed: list[str]
    removed: list[str]

    def batches(self) -> Iterator[list[str]]:
        urls = self.added + self.changed + self.removed
        return (urls[start : start + MAX_URLS] for start in range(0, len(urls), MAX_URLS))


def page_changes(sent: Mapping[str, str], listed: Mapping[str, str]) -> PageChanges:
    """Compare two mappings from a page's URL to the digest of its entry."""
    return PageChanges(
        added=[url for url in listed if url not in sent],
        changed=[url for url, digest in listed.items() if sent.get(url, digest) != digest],
        removed=[url for url in sent if url not in listed],
    )


def key_file_name(key: str) -> str:
    """Check the key, and name its file. The error does not quote the key, which is a secret."""
    if not re.fullmatch(r"[A-Za-z0-9-]{8,128}", key):
        raise UsageError("An IndexNow key is 8 to 128 letters, digits or hyphens.")
    return f"{key}.txt"


def key_file(key: str | None) -> dict[str, bytes]:
    """Give the file that proves the key, by name, or nothing if there is no key."""
    return {key_file_name(key): key.encode()} if key else {}


def message(urls: list[str], key: str, key_url: str) -> bytes:
    return msgspec.json.encode(
        {"host": host_of(key_url), "key": key, "keyLocation": key_url, "urlList": urls}
    )


def refusal(response: FetchResult) -> str:
    """Say why a request was not accepted, in the service's own words where it gives any."""
    said = json_object(response.body)
    words = plain(said.get("message") or said.get("errorCode"), _LONGEST_QUOTE)
    if said.get("errorCode") == "SiteVerificationNotCompleted":
        step = (
            "It is still verifying the key, as it does with a new one. Try again in some minutes."
        )
    elif response.cause is Cause.PROXY_REFUSED or response.status == 407:
        step = "Check the proxy's rules and credentials."
    else:
        usual = "Try again later." if response.transient else "Check the endpoint."
        step = _REFUSALS.get(response.status, usual)
    return f"met {response.problem}{f' ({words})' if words else ''}. {step}"
