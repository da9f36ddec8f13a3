"""Send the secrets that came with the user's URLs, and keep them out of the response."""

import gzip
import io
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import replace

from w3lib.http import basic_auth_header

from crawler.config.secrets import UrlSecret
from crawler.net.messages import FetchRequest, FetchResult
from exporters.xmlio.reading import GZIP_MAGIC, SitemapError, open_unzipped

# Sends a request to the given URL, and reports the result under the request's own.
Download = Callable[[FetchRequest, str], Awaitable[FetchResult]]


async def fetch_with_secrets(
    request: FetchRequest, secrets: Iterable[UrlSecret], download: Download
) -> FetchResult:
    url, is_sitemap = request.url, request.keep_gzip
    # The secret that came with this very URL goes first, and so wins over another of its name.
    ranked = sorted(secrets, key=lambda secret: secret.url != request.url)
    sent = [secret for secret in ranked if secret.applies_to(url, is_sitemap)]
    for secret in sent:
        url = secret.added_to(url)
    if auth := next((secret.auth for secret in sent if secret.auth), None):
        user, _, password = auth.partition(":")
        header = {"Authorization": basic_auth_header(user, password, "utf-8").decode()}
        request = replace(request, headers=request.headers | header)
    response = await download(request, url)
    for secret in sent:
        response.headers = {
            name: secret.removed_from(value.encode()).decode()
            for name, value in response.headers.items()
        }
        if not request.head_only:
            response.body = _without(secret, response.body)
    return response


def _without(secret: UrlSecret, body: bytes) -> bytes:
    if not body.startswith(GZIP_MAGIC):
        return secret.removed_from(body)
    with suppress(SitemapError):
        return gzip.compress(secret.removed_from(open_unzipped(io.BytesIO(body)).read()), 1)
    return body
