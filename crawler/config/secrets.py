"""Passwords and tokens that the user typed as part of a URL.

They are taken out of the URL at once, and only the code that sends a request puts them back.
Nothing else sees them, so they cannot reach the state, the log or an output.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote, unquote, urlsplit

from pipelines.urls import absolute, bare_host, query_of, without_query

_SECRET_NAME = re.compile(
    r"token|secret|bypass|passw|passcode|credential|signature|protection|nonce"
    r"|(?:^|[^a-z])(?:(?:api|access|auth|preview|private|share)?key|auth(?:orization)?|jwt|pass|pwd?"
    r"|sig|access|share|otp|invite)(?:$|[^a-z])|^(?:k|code|preview)$"
)
_NAMES_A_PAGE = re.compile(r"(?:^|[^a-z])(?:[gu]?u?id|v|p|q|video|slug|page|list|utm_\w+)$|id$")
_RANDOM_VALUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w-]*[A-Za-z\d]{16}[\w%.=-]*")
_OEMBED_PARAMETER = re.compile(r"(?:format|scheme|(?:max)?(?:width|height))=")
_SWITCHES = ("", "0", "1", "true", "false", "yes", "no")
_AMPERSAND = rb"(?:&amp;|&#0*38;|\\u0026|&)"


@dataclass(frozen=True)
class UrlSecret:
    # The URL that it came with, without any secret.
    url: str
    # user:password
    auth: str | None = field(default=None, repr=False)
    # Each as written: name=value.
    parameters: tuple[str, ...] = field(default=(), repr=False)
    # The option that it came with. It is sent only with the requests that this option is for.
    option: Literal["target", "sitemap", "providers"] = "target"

    @property
    def names(self) -> list[str]:
        names = [each.partition("=")[0] for each in self.parameters]
        return [*names, "password"] if self.auth else names

    def applies_to(self, url: str, is_sitemap: bool) -> bool:
        is_downgrade = url.startswith("http:") and self.url.startswith("https:")
        if self.option == "providers":
            # An endpoint may have fields, such as `{origin}`.
            pieces = map(re.escape, re.split(r"\{[^{}]*\}", without_query(self.url)))
            return re.fullmatch(".*".join(pieces), without_query(url)) is not None
        is_wanted = is_sitemap or self.option == "target"
        return is_wanted and bare_host(url) == bare_host(self.url) and not is_downgrade

    def added_to(self, url: str) -> str:
        present = {part.partition("=")[0] for part in query_of(url).split("&")}
        missing = [each for each in self.parameters if each.partition("=")[0] not in present]
        return f"{url}{'&' if '?' in url else '?'}{'&'.join(missing)}" if missing else url

    def removed_from(self, text: bytes) -> bytes:
        """Take the parameters out of the URLs in a response, since sites repeat them in links."""
        for parameter in self.parameters:
            pair = re.escape(parameter.encode()) + rb"(?![\w%-])"
            text = re.sub(rb"\?" + pair + _AMPERSAND, b"?", text)
            text = re.sub(rb"(?:\?|" + _AMPERSAND + rb")" + pair, b"", text)
            # Share links and login redirects carry the whole URL, percent-encoded.
            encoded = re.escape(quote(parameter, safe="").encode())
            text = re.sub(rb"%3[Ff]" + encoded + b"%26", b"%3F", text)
            text = re.sub(rb"%(?:3[Ff]|26)" + encoded + rb"(?![\w-])", b"", text)
        return text


def split_secrets(
    text: str, option: Literal["target", "sitemap"] = "target"
) -> tuple[str, UrlSecret | None]:
    """Give a URL without its password and secret parameters, and those."""
    if not (url := absolute(text)):
        return text, None
    parts = list(filter(None, query_of(url).split("&")))
    secret = tuple(filter(_is_secret, parts))
    auth = unquote(urlsplit(text).netloc.rpartition("@")[0]) or None
    if not (secret or auth):
        return text, None
    query = "&".join(part for part in parts if part not in secret)
    plain = f"{without_query(url)}?{query}" if query else without_query(url)
    return plain, UrlSecret(plain, auth, secret, option)


def split_provider_secrets(
    providers: Mapping[str, dict[str, Any]],
) -> tuple[dict[str, dict[str, Any]], tuple[UrlSecret, ...]]:
    """Take the password, and every parameter that oEmbed does not define, out of each endpoint."""
    plain, secrets = dict(providers), []
    for name, table in providers.items():
        if not isinstance(endpoint := table.get("oembed"), str):
            continue
        url, _, query = endpoint.partition("?")
        login = re.search(r"(?<=://)([^/]*)@", url)
        parts = list(filter(None, query.split("&")))
        kept = [part for part in parts if _OEMBED_PARAMETER.match(part) or "{" in part]
        if login or kept != parts:
            url = (url.replace(login[0], "", 1) if login else url) + f"?{'&'.join(kept)}" * bool(
                kept
            )
            plain[name] = table | {"oembed": url}
            parameters = tuple(part for part in parts if part not in kept)
            secrets.append(
                UrlSecret(url, unquote(login[1]) if login else None, parameters, "providers")
            )
    return plain, tuple(secrets)


def _is_secret(parameter: str) -> bool:
    name, _, value = parameter.partition("=")
    name = unquote(name).lower()
    if value.lower() in _SWITCHES:
        return False
    is_random = _RANDOM_VALUE.fullmatch(value) and not _NAMES_A_PAGE.search(name)
    return bool(_SECRET_NAME.search(name) or is_random)
